
# Git starts this hook many times for each command, so leave at once wherever possible.
[ "$1" = prepared ] || has_previous || exit 0
read_input
run_previous "$@"
[ "$1" = prepared ] || exit 0

while read -r old new ref; do
	may_be_protected "$ref" || continue
	if has_accord; then
		printf '%s' "$input" | "$accord" hook "$hook" "$@"
		exit
	fi
	# `git gc` reports a deletion and a creation that change nothing.
	case $new in *[!0]*) ;; *) continue ;; esac
	[ "$new" = "$(git rev-parse -q --verify "$ref")" ] ||
		refuse_unjudged "$ref" "" "after a fast-forward, \`git read-tree -mu $new HEAD\` puts your files back"
done <<END
$input
END
exit 0
