
# Git does not find this file itself: its config, or a hook manager, leads here. Of all the ways to
# the gate, one judges: a script in git's hooks folder, else the config, else the manager.
runs_gate() {
	[ -x "$1" ] && { read -r _ && read -r mark && read -r _ && read -r line; } <"$1" || return
	case $mark in "# accord-hook "*) [ "$line" = "hook=$hook" ] ;; *) return 1 ;; esac
}

is_pre_commit() {
	[ -x "$1" ] && while read -r line; do
		case $line in *hook-impl*) return 0 ;; esac
	done <"$1"
	return 1
}

if [ -n "$accord_common" ]; then
	common=$accord_common previous=
	is_judged_elsewhere() {
		file=$(git rev-parse --git-path "hooks/$hook")
		runs_gate "$file" || { runs_gate "$file.legacy" && is_pre_commit "$file"; }
	}
elif [ "$ACCORD_JUDGES" = "$PWD:$hook" ]; then
	exit 0
else
	previous=$common/hooks.pre-accord/$hook
	is_judged_elsewhere() {
		[ -f "$common/accord-hooks/config" ] || return
		while IFS= read -r line; do
			[ "$line" != "accord-$hook" ] || return 0
		done <<END
$(git hook list "$hook" 2>/dev/null)
END
		return 1
	}
fi
