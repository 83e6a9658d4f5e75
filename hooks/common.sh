#!/bin/sh
# accord-hook 2: written by `accord hooks install`, removed by `accord hooks uninstall`.
# It uses shell builtins and git only, and runs a copy of accord kept in the git directory.
hook=@HOOK@
common=${0%/*}/..
previous=${0%/*}.pre-accord/$hook
is_judged_elsewhere() { return 1; }
@PLACE@
state=$common/accord
accord=$state/bin/accord@EXE@
input= new=

has_accord() {
	[ -x "$accord" ] && [ -s "$accord" ]
}

judge() {
	"$accord" hook "$hook" -- "$@" <<END
${input%?}
END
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

# ACCORD_JUDGES tells a hook manager's call of accord that this script will judge.
run_previous() {
	has_previous || return 0
	printf '%s' "$input" |
		ACCORD_CHAINED=$PWD:$previous ACCORD_JUDGES=$PWD:$hook "$previous" "$@" || exit
}

# A quick filter that may say yes too often; accord itself decides.
may_be_protected() {
	case $1 in refs/heads/*) ;; *) return 1 ;; esac
	for pattern in @PROTECTED@; do
		case ${1#refs/heads/} in $pattern) return 0 ;; esac
	done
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

@GATE@
gate "$@" || exit
[ -z "$input" ] || exec <<END
${input%?}
END
