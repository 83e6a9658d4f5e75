
has_previous || ! has_accord || exec "$accord" hook "$hook" -- "$@"
read_input
run_previous "$@"
if has_accord; then
	printf '%s' "$input" | "$accord" hook "$hook" -- "$@"
	exit
fi

# The local ref may have spaces in it, so count the fields from the right.
while IFS= read -r line; do
	line=${line% *}
	! may_be_protected "${line##* }" || refuse_unjudged "${line##* }"
done <<END
$input
END
exit 0
