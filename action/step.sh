#!/bin/sh
# The steps of action.yml. Inputs arrive as variables, and never as shell text.
set -eu

root=$RUNNER_TEMP/accord
reports=$RUNNER_TEMP/accord-reports

fail() {
	echo "::error title=accord::$1"
	exit 2
}

# is_on NAME VALUE
is_on() {
	case $2 in
	true | True | TRUE) return 0 ;;
	false | False | FALSE) return 1 ;;
	*) fail "the input $1 must be true or false" ;;
	esac
}

case $1 in
locate)
	printf 'root=%s\nreports=%s\n' "$root" "$reports" >>"$GITHUB_OUTPUT"
	if command -v accord >/dev/null; then exit 0; fi
	# The cache key: a tag may move, so it is made from the source. A binary also needs its libc.
	cd "$GITHUB_ACTION_PATH"
	files=$(find Cargo.toml Cargo.lock crates hooks templates -type f)
	sums=$(printf '%s\n' "$files" | LC_ALL=C sort | tr '\n' '\0' | xargs -0 git hash-object --no-filters)
	echo "source=$(echo "$sums" "${ImageOS:-}" | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
	;;
install)
	if ! "$root/bin/accord" --version 2>/dev/null; then
		command -v cargo >/dev/null || fail "install Rust 1.95 or later in an earlier step, or put accord on PATH"
		# From here, the judged project's toolchain file and cargo settings do not apply.
		cd "$GITHUB_ACTION_PATH"
		cargo install --locked --force --path . --bin accord --root "$root" --target-dir "$RUNNER_TEMP/accord-build"
	fi
	printf '%s\n' "$root/bin" >>"$GITHUB_PATH"
	;;
gate)
	set --
	if is_on prove "$INPUT_PROVE"; then set -- "$@" --prove; fi
	if ! is_on fetch "$INPUT_FETCH"; then set -- "$@" --no-fetch; fi
	if [ -n "$INPUT_JUNIT" ]; then set -- "$@" "--junit=$INPUT_JUNIT"; fi
	exec accord gate --ci --format github "$@" \
		--report "sarif=$reports/accord.sarif" --report "junit=$reports/accord.xml" \
		--report "html=$reports/accord.html" --report "markdown=$reports/accord.md" \
		--report "json=$reports/accord.json"
	;;
*) fail "there is no such step" ;;
esac
