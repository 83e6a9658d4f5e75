# Reads the ID of a process group, and kills that group when a second line comes or the input ends,
# which means that accord has died. After a line the group has two seconds to end by itself.
# If accord has died, the file $1 is then removed, and $2 is put in its place if it exists, and
# $ACCORD_KEPT_FILE gets its text back.
read -r groups || exit

# A line for each: its ID, its parent and its group. Small containers have no ps.
processes() {
	ps -A -o pid= -o ppid= -o pgid= || sed 's/ (.*) .//' /proc/[0-9]*/stat
}

# Agent CLIs give each command a group of its own, so descendants' groups are taken in too.
widen() {
	groups="$groups $(processes | awk -v known="$groups" '
		{ parent[$1] = $2; group[$1] = $3 }
		END {
			count = split(known, list, " ")
			for (i = 1; i <= count; i++) ours[list[i]] = 1
			do {
				grew = 0
				for (pid in group)
					if (!(group[pid] in ours) && parent[pid] in group && group[parent[pid]] in ours) {
						ours[group[pid]] = grew = 1
						printf "%s ", group[pid]
					}
			} while (grew)
		}')"
}

# Fails if no group is left.
signal() {
	status=1
	for group in $groups; do [ "$group" -gt 1 ] && kill -s "$1" -- "-$group" && status=0; done
	return $status
}

read -r _ && patience=40 || patience=
# Before any signal: once a parent has died, nothing leads to its children.
widen
if [ "$patience" ]; then
	signal TERM
	while [ $((patience -= 1)) -ge 0 ] && signal 0; do sleep 0.05; done
fi
signal STOP && widen
signal KILL
if [ "$ACCORD_KEPT_FILE" ] && [ -z "$patience" ]; then
	if [ -L "$ACCORD_KEPT_FILE" ] || ! printf %s "$ACCORD_KEPT_TEXT" | cmp -s - "$ACCORD_KEPT_FILE"; then
		rm -rf -- "$ACCORD_KEPT_FILE" && printf %s "$ACCORD_KEPT_TEXT" >"$ACCORD_KEPT_FILE"
	fi
fi
if [ $# = 2 ] && [ -z "$patience" ]; then
	rm -f -- "$1"
	if [ -e "$2" ] || [ -L "$2" ]; then mv -- "$2" "$1"; fi
fi
