#!/bin/sh
# accord-hook 1: written by `accord hooks install`, removed by `accord hooks uninstall`.
# It uses shell builtins and git only, and runs a copy of accord kept in the git directory.
hook=@HOOK@
previous=@PREVIOUS@

locate() {
	[ -n "$state" ] || state=@STATE@
	accord=$state/bin/accord
}

has_accord() {
	locate
	[ -x "$accord" ] && [ -s "$accord" ]
}

# The variable stops a stray copy of this file from calling itself without end.
has_previous() {
	[ -f "$previous" ] && [ -x "$previous" ] && [ "$ACCORD_CHAINED" != "$PWD:$previous" ]
}

read_input() {
	while IFS= read -r line || [ -n "$line" ]; do
		input="$input$line
"
	done
}

run_previous() {
	if has_previous; then
		printf '%s' "$input" | ACCORD_CHAINED=$PWD:$previous "$previous" "$@" || exit
	fi
}

# A quick filter that may say yes too often; accord itself decides.
may_be_protected() {
	case $1 in refs/heads/*) ;; *) return 1 ;; esac
	for pattern in @PROTECTED@; do
		case ${1#refs/heads/} in $pattern) return 0 ;; esac
	done
	locate
	[ -r "$state/protected" ] || return 1
	while IFS= read -r pattern; do
		case ${1#refs/heads/} in $pattern) return 0 ;; esac
	done <"$state/protected"
	return 1
}

# A bypass that has no reason, or cannot be logged, is none.
log_skip() (
	set -f
	branch=${1#refs/heads/}
	set -- $ACCORD_SKIP
	[ $# -gt 0 ] || exit 1
	[ -d "$state" ] || mkdir "$state"
	printf '%s\t%s\t%s\t%s\t%s\n' - "$hook" "$branch" "${new:--}" "$*" >>"$state/skipped.log"
)

# With no binary nothing can be judged, so a protected branch stays where it is.
refuse_unjudged() {
	if [ "$hook" != pre-receive ] && log_skip "$1"; then
		echo "accord: ${1#refs/heads/} was not judged, because ACCORD_SKIP is set; this is logged" >&2
		return
	fi
	printf 'accord: cannot judge %s, because %s is missing\n' "${1#refs/heads/}" "$accord" >&2
	echo "help: run \`accord hooks install$2\`, or \`accord hooks uninstall\` to do without the gate" >&2
	[ -z "$3" ] || echo "help: $3" >&2
	exit 1
}

state= input= new=
