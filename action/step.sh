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

# Tells one source from another. A tag may move, and later commits keep its version number.
source_id() {
	files=$(find Cargo.toml Cargo.lock crates hooks templates -type f)
	sums=$(printf '%s\n' "$files" | LC_ALL=C sort | tr '\n' '\0' | xargs -0 git hash-object --no-filters)
	echo "$sums" | git hash-object --stdin
}

# Installs the program that was released from this very source. Fails if there is none.
download() {
	case ${RUNNER_OS:-}-${RUNNER_ARCH:-} in
	Linux-X64) archive=accord-x86_64-unknown-linux-musl.tar.gz ;;
	Linux-ARM64) archive=accord-aarch64-unknown-linux-musl.tar.gz ;;
	macOS-X64) archive=accord-x86_64-apple-darwin.tar.gz ;;
	macOS-ARM64) archive=accord-aarch64-apple-darwin.tar.gz ;;
	Windows-X64) archive=accord-x86_64-pc-windows-msvc.zip ;;
	*) return 1 ;;
	esac
	version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
	release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
	[ "$(curl -fsL --retry 3 "$release/source.txt")" = "$1" ] || return 1

	{ mkdir -p "$root/bin" && cd "$root"; } || fail "cannot write to $root"
	curl -fsSL --retry 3 -o "$archive" "$release/$archive" ||
		fail "cannot download $release/$archive; run the job again"
	wanted=${INPUT_SHA256:-$(curl -fsSL --retry 3 "$release/$archive.sha256")}
	found=$(sha256sum <"$archive" 2>/dev/null || shasum -a 256 <"$archive")
	[ -n "$found" ] && [ "${found%% *}" = "$(echo "${wanted%% *}" | tr A-F a-f)" ] ||
		fail "$archive does not have the checksum that it should, so it is not used; check the release and the input sha256"
	case $archive in
	*.zip) unzip -qjo "$archive" -d bin ;;
	*) tar -xzf "$archive" -C bin --strip-components=1 ;;
	esac || fail "cannot unpack $archive"
}

case $1 in
source)
	cd "$GITHUB_ACTION_PATH"
	source_id
	;;
locate)
	printf 'root=%s\nreports=%s\n' "$root" "$reports" >>"$GITHUB_OUTPUT"
	if command -v accord >/dev/null; then exit 0; fi
	cd "$GITHUB_ACTION_PATH"
	source=$(source_id)
	if download "$source"; then
		printf '%s\n' "$root/bin" >>"$GITHUB_PATH"
	elif [ -n "${INPUT_SHA256:-}" ]; then
		fail "the input sha256 is set, but no release was found for this revision and system; use the commit of a release"
	else
		# The cache key of a build, which also needs its libc.
		echo "source=$source${ImageOS:-}" >>"$GITHUB_OUTPUT"
	fi
	;;
install)
	if ! "$root/bin/accord" --version 2>/dev/null; then
		command -v cargo >/dev/null || fail "this revision of accord has no release; use one that has, or install Rust 1.95 or later in an earlier step"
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
