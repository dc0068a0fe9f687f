#!/bin/bash
# bench-perf.sh [HEAPFLAME [PERF_TEXT]]: times the perf reader against `wc -w` on the same text.
# Without a file, it records Node type-checking and repeats that text to 200 MB. Needs hyperfine and jq.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
heapflame=${1:-$root/build/release/heapflame}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
text=${2:-$work/perf.txt}

if (($# < 2)); then
  echo 'export const answer: number = 42;' >"$work/a.ts"
  (cd "$work" && perf record -q -N -F 4999 -g node --perf-basic-prof --interpreted-frames-native-stack \
    "$root/node_modules/typescript/lib/tsc.js" --noEmit a.ts)
  perf script -i "$work/perf.data" >"$work/once.txt"
  rm "/tmp/perf-$(awk 'NR == 1 { print $2 }' "$work/once.txt").map"
  echo "recorded $(wc -c <"$work/once.txt") bytes"
  : >"$text"
  while (($(wc -c <"$text") < 200000000)); do cat "$work/once.txt" >>"$text"; done
fi

LC_ALL=C hyperfine -N --warmup 1 --runs 5 --style none --export-json "$work/times.json" \
  "'$heapflame' summary '$text'" "wc -w '$text'"
jq -r --argjson bytes "$(wc -c <"$text")" '.results | map(.median) as [$ours, $wc] |
  "\($bytes / 1e6 | round) MB: heapflame \($bytes / 1e6 / $ours | round) MB/s, " +
  "wc -w \($bytes / 1e6 / $wc | round) MB/s, time ratio \($ours / $wc * 100 | round / 100)"' "$work/times.json"
