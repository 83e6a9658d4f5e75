# Reads the ID of a process group, then perhaps a line that asks for TERM. When the input ends,
# because accord has closed it or has died, the group is killed.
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

signal() {
	for group in $groups; do [ "$group" -gt 1 ] && kill -s "$1" -- "-$group"; done
}

if read -r _; then
	widen
	signal TERM
	read -r _
fi
signal STOP
widen
signal KILL
