# accord: begin (`accord hooks uninstall` removes these lines)
accord_hook=$(git rev-parse --git-common-dir)/accord-hooks/@HOOK@
if [ -f "$accord_hook" ]; then
	accord_input=$(cat)
	printf '%s' "$accord_input" | sh "$accord_hook" "$@" || exit
	[ -z "$accord_input" ] || exec <<END
$accord_input
END
else
	echo "accord: this clone is not gated; run \`accord hooks install\`" >&2
fi
# accord: end
