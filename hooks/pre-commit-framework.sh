#!/bin/sh
# The hook `accord` of .pre-commit-hooks.yaml. pre-commit shows its steps only one ref of a push, so
# this judges nothing. It installs accord's own hooks in a clone that lacks them.
[ ! -f "$(git rev-parse --git-common-dir)/accord-hooks/pre-push" ] || exit 0
[ "$(git config --type=bool accord.hooks)" != false ] || exit 0
. "$(dirname "$0")/find.sh"
if program=$(accord_find); then
	exec "$program" hooks install
fi
echo "accord: this clone is not gated; install accord, and run \`accord hooks install\`" >&2
