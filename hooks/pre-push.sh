gate() {
	read_input
	run_previous "$@"
	! is_judged_elsewhere || return 0
	if has_accord; then
		judge "$@"
		return
	fi
	# The local ref may have spaces in it, so count the fields from the right.
	while IFS= read -r line; do
		line=${line% *}
		! may_be_protected "${line##* }" || refuse_unjudged "${line##* }"
	done <<END
$input
END
}
