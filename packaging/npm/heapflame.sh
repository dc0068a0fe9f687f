#!/bin/sh
# The command of an npm install from source. It becomes the program that build.js made.
binary=$(dirname "$(readlink -f "$0")")/../../build/npm/heapflame
if [ ! -x "$binary" ]; then
  echo "heapflame: it was not built, because npm did not run its prepare script" >&2
  echo "  Install it again without --ignore-scripts, or install heapflame-VERSION.tgz." >&2
  exit 2
fi
exec "$binary" "$@"
