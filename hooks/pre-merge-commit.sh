gate() {
	run_previous "$@"
	! is_judged_elsewhere || return 0
	if has_accord; then
		"$accord" hook "$hook"
		return
	fi
	ref=$(git symbolic-ref -q HEAD)
	! may_be_protected "$ref" || refuse_unjudged "$ref" "" "\`git merge --abort\` undoes the merge"
}
