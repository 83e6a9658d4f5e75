# Git sets ORIG_HEAD before a merge writes over ignored files, and after an abort has deleted them.
concerns_ignored_files() {
	has_accord || return
	[ ! -d "${GIT_DIR:-$common}/accord-ignored" ] || return 0
	read -r _ head 2>/dev/null <"${GIT_DIR:-$common}/HEAD"
	# A repository that keeps its refs in a reftable has this in the file.
	[ "$head" != refs/heads/.invalid ] || head=$(git symbolic-ref -q HEAD)
	may_be_protected "$head" || return
	case $(export -p) in *GITHEAD_*) ;; *) return 1 ;; esac
}

# Git starts this hook many times for each command, so leave at once wherever possible.
gate() {
	[ "$1" = prepared ] || has_previous || return 0
	read_input
	run_previous "$@"
	[ "$1" = prepared ] || return 0
	while read -r old new ref; do
		may_be_protected "$ref" || { [ "$ref" = ORIG_HEAD ] && concerns_ignored_files; } || continue
		! is_judged_elsewhere || return 0
		if has_accord; then
			judge "$@"
			return
		fi
		# `git gc` reports a deletion and a creation that change nothing.
		case $new in *[!0]*) ;; *) continue ;; esac
		[ "$new" = "$(git rev-parse -q --verify "$ref")" ] ||
			refuse_unjudged "$ref" "" "after a fast-forward, \`git read-tree -mu $new HEAD\` puts your files back"
	done <<END
$input
END
	return 0
}
