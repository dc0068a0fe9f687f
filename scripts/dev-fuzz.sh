# shellcheck shell=bash disable=SC2154
# fuzz [SECONDS] [TARGET...]  fuzz each parser: briefly and seeded, or for this long and at random
seconds=
[[ ${1:-} != [0-9]* ]] || { seconds=$1 && shift; }

install_packages build fuzz
build fuzz -DCMAKE_C_COMPILER=clang -DHF_FUZZ=ON -DHF_SANITIZE=address,undefined
cd "$root" || exit
(($#)) || set -- tests/fuzz/*.c
export UBSAN_OPTIONS=print_stacktrace=1

failed=0
for target in "$@"; do
  target=$(basename "$target" .c)
  work=build/fuzz/work/$target
  if [[ $seconds ]]; then # goes on from what earlier runs learnt
    learnt=$work/learnt budget=(-max_total_time="$seconds")
  else
    learnt=$work/seeded budget=(-seed=1 -runs=5000)
    rm -rf "$learnt"
  fi
  mkdir -p "$learnt"
  folders=("$learnt")
  [[ ! -d corpus/fuzz/$target ]] || folders+=("corpus/fuzz/$target")
  if "build/fuzz/fuzz_$target" "${budget[@]}" -timeout=20 -artifact_prefix="$work/" \
    "${folders[@]}" >"$work/log" 2>&1; then
    echo "$target: $(tail -n 1 "$work/log")"
  else
    grep -v '^#[0-9]' "$work/log" | tail -n 80 >&2
    echo "$target: FAILED. Fix it, and keep the input in corpus/fuzz/$target/." >&2
    failed=1
  fi
done
exit "$failed"
