
# core.hooksPath leads here. The hook that git would run without accord is in the earlier folder.
settings=${0%/*}/settings

# Asking git takes longer than all the rest, so its answer is kept until a config file changes.
recall_earlier() {
	case ${0##*/} in pre-commit* | pre-push* | pre-receive*) return 1 ;; esac
	for file in "$common/config" "${GIT_CONFIG_GLOBAL:-$HOME/.gitconfig}" \
		"${XDG_CONFIG_HOME:-$HOME/.config}/git/config"; do
		[ ! -e "$file" ] || [ "$settings/earlier" -nt "$file" ] || return
	done
	IFS= read -r earlier <"$settings/earlier"
}

if ! recall_earlier; then
	earlier=
	while IFS= read -r line; do
		case $line in *accord-hooks-path) ;; *) earlier=$line ;; esac
	done <<END
$(git config --type=path --get-all core.hooksPath)
END
	printf '%s\n' "$earlier" 2>/dev/null >"$settings/earlier"
fi
previous=${earlier:-$common/hooks}/@HOOK@

# Linked work trees reach this folder by its full path, which a move outdates.
IFS= read -r place 2>/dev/null <"$settings/place" && [ "$place" -ef "$common" ] ||
	"$common/accord/bin/accord" hook moved </dev/null 2>/dev/null
