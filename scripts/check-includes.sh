#!/usr/bin/env bash
# Checks that each folder includes only the folders that it may, and that no folders form a cycle.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A may_include=(
  [base]=''
  [alloc]='base'
  [js]='base'
  [sourcemap]='base alloc js'
  [heapsnap]='base alloc js sourcemap'
  [direct]='base alloc js sourcemap heapsnap'
  [gate]='base alloc heapsnap'
  [redact]='base heapsnap'
  [render]='base alloc'
  [answers]='base alloc js sourcemap heapsnap direct gate redact render'
  [system]='base'
  [inspector]='base system'
  [record]='base alloc js sourcemap heapsnap direct render answers system inspector'
  [live]='base alloc js sourcemap heapsnap direct render answers system inspector record'
  [mcp]='base alloc heapsnap render answers'
  [cli]='base alloc heapsnap gate render answers system record live mcp'
)

status=0 uses=
while read -r file header; do
  from=${file%%/*} to=${header%%/*}
  if [[ $from != "$to" && " ${may_include[$from]} " != *" $to "* ]]; then
    echo "$file includes $header, but $from/ may not include $to/" >&2
    status=1
  fi
  if [[ $header == js/tokens.h && $from != js ]]; then
    echo "$file includes $header, but only js/ reads JavaScript token by token" >&2
    status=1
  fi
  # A folder's own files serve its subfolders and tie them together, so only those are compared.
  [[ $file != */*/* || $header != */*/* ]] || uses+="${file%/*} ${header%/*}"$'\n'
done < <(git grep --untracked -E '^#include ".*/.*"' -- "${!may_include[@]}" |
  sed -E 's/:#include "(.*)".*/ \1/')

tsort <<<"$uses" >/dev/null || status=1
exit "$status"
