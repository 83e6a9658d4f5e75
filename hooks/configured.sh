accord_hook() {
	[ @HOOK@ != reference-transaction ] || [ "$1" = prepared ] || return 0
	accord_common=${GIT_DIR:-.git}
	[ -d "$accord_common/accord-hooks" ] || accord_common=$accord_common/../..
	[ -d "$accord_common/accord-hooks" ] || accord_common=$(git rev-parse --git-common-dir)
	[ ! -f "$accord_common/accord-hooks/@HOOK@" ] || . "$accord_common/accord-hooks/@HOOK@"
}
accord_hook
