# An editor starts git with neither the virtual environment nor node on PATH.
accord_find() (
	for file in .venv/bin/accord venv/bin/accord .venv/Scripts/accord.exe venv/Scripts/accord.exe \
		node_modules/@cargo-accord/*/bin/accord* \
		node_modules/.pnpm/@cargo-accord*/node_modules/@cargo-accord/*/bin/accord* \
		*/.venv/bin/accord */node_modules/@cargo-accord/*/bin/accord*; do
		# One that git tracks, or finds behind a link, may have come with the change.
		[ -x "$file" ] && [ -n "$(git ls-files --others -- ":(literal)$file")" ] || continue
		# The packages for other systems may be installed too.
		"./$file" --version >/dev/null 2>&1 || continue
		echo "./$file"
		exit
	done
	command -v accord
)
