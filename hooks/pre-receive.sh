
read_input
run_previous "$@"
if has_accord; then
	printf '%s' "$input" | "$accord" hook "$hook"
	exit
fi

while read -r old new ref; do
	[ -n "$ref" ] || continue
	ref=$(git symbolic-ref -q "$ref" || echo "$ref")
	! may_be_protected "$ref" || refuse_unjudged "$ref" " --server"
done <<END
$input
END
exit 0
