#!/bin/sh
# accord-hook 1: keeps a hook of the earlier core.hooksPath running.
previous=@PREVIOUS@
[ -f "$previous" ] && [ -x "$previous" ] || exit 0
exec "$previous" "$@"
