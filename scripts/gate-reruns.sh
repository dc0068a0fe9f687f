#!/usr/bin/env bash
# Reruns unchanged programs against one baseline each, and counts the false failures of `check`.
# Usage: scripts/gate-reruns.sh [PROGRAM:KIND...]. NODE, HEAPFLAME and RUNS may be set.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
heapflame=${HEAPFLAME:-$root/build/release/heapflame} node=${NODE:-node} runs=${RUNS:-20}
(($#)) || set -- {healthy-express,express-inflight}:snapshot \
  healthy-{bounded-cache,weak-cache,jit-warmup}:snapshot healthy-bounded-cache:profile
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/snapshot.json" <<'JSON'
{"limits": [{"holder": "*", "max_growth": "100kB"}, {"file": "*", "max_growth": "100kB"},
            {"package": "*", "max_growth": "100kB"}, {"class": "*", "max_growth": "100kB"}]}
JSON
echo '{"limits": [{"site": "*", "max_growth": "100kB"}]}' >"$work/profile.json"

# record PROGRAM KIND: leaves the recording in $work/run.
record() {
  local flags=() file=3.heapsnapshot
  if [[ $2 == profile ]]; then
    file=run.heapprofile
    flags=(--heap-prof --heap-prof-interval 16384 --heap-prof-dir "$work" --heap-prof-name "$file")
  fi
  FIXED=1 "$node" "${flags[@]}" "$root/corpus/leaks/$1.js" "$work" >/dev/null
  mv "$work/$file" "$work/run"
}

# failed LIMIT...: prints 1 or 0. Any other outcome of `check` ends the script.
failed() {
  local status=0
  "$heapflame" check "$work/run" --baseline "$work/baseline.json" "$@" >"$work/answer" 2>&1 ||
    status=$?
  ((status == 0)) || cat "$work/answer" >&2
  ((status < 2)) && echo "$status"
}

printf '%-22s %-9s %5s %5s %5s %9s\n' program kind runs 5% 1% each-item
for pair in "$@"; do
  program=${pair%:*} kind=${pair#*:} loose=0 tight=0 items=0
  record "$program" "$kind"
  "$heapflame" baseline "$work/run" -o "$work/baseline.json"
  for ((i = 0; i < runs; i++)); do
    record "$program" "$kind"
    loose=$((loose + $(failed --max-growth 5%)))
    tight=$((tight + $(failed --max-growth 1%)))
    items=$((items + $(failed --budgets "$work/$kind.json")))
  done
  printf '%-22s %-9s %5d %5d %5d %9d\n' "$program" "$kind" "$runs" "$loose" "$tight" "$items"
done
