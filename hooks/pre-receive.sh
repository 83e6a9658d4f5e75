gate() {
	read_input
	run_previous "$@"
	! is_judged_elsewhere || return 0
	if has_accord; then
		judge
		return
	fi
	while read -r old new ref; do
		[ -n "$ref" ] || continue
		ref=$(git symbolic-ref -q "$ref" || echo "$ref")
		! may_be_protected "$ref" || refuse_unjudged "$ref" " --server"
	done <<END
$input
END
}
