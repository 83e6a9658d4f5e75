#!/bin/sh
# accord-hook 2: keeps a hook of the earlier core.hooksPath running.
common=${0%/*}/..
@PLACE@
[ -f "$previous" ] && [ -x "$previous" ] || exit 0
exec "$previous" "$@"
