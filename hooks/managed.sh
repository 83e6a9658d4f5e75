# accord: begin (`accord hooks uninstall` removes these lines)
@FIND@
accord_hook=$(git rev-parse --git-common-dir)/accord-hooks/@HOOK@
accord_input=$(cat)
if [ -f "$accord_hook" ]; then
	printf '%s' "$accord_input" | sh "$accord_hook" "$@" || exit
elif accord_program=$(accord_find); then
	printf '%s' "$accord_input" | ACCORD_INSTALL=1 "$accord_program" hook @HOOK@ -- "$@" || exit
else
	echo "accord: this clone is not gated; install accord, and run \`accord hooks install\`" >&2
fi
[ -z "$accord_input" ] || exec <<END
$accord_input
END
# accord: end
