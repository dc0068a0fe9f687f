# shellcheck shell=bash disable=SC2154
# test [asan|tsan] [FILE...]  run the usual tests, or the named ones; optionally under a sanitizer
name=release sanitizers=
case ${1:-} in
  asan) name=asan sanitizers=address,undefined && shift ;;
  tsan) name=tsan sanitizers=thread && shift ;;
esac

install_packages build test
install_node_modules
install_nodes
build "$name" -DHF_TESTS=ON -DHF_WERROR=ON -DHF_SANITIZE="$sanitizers"

# A sanitizer's report must not pass for "exit status 1: a finding".
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=exitcode=99
export HEAPFLAME=$root/build/$name/heapflame HEAPFLAME_SANITIZER=$sanitizers

(($#)) || set -- "$root"/tests/unit/*.c "$root"/tests/{cli,browser}/*.test.mjs
unit_tests='' node_tests=()
for file in "$@"; do
  case $file in
    *.c) unit_tests+="|$(basename "$file" .c)" ;;
    *) node_tests+=("$file") ;;
  esac
done
[[ -z $unit_tests ]] ||
  (cd "$root/build/$name" && ctest --output-on-failure -j "$(nproc)" -R "^(${unit_tests#|})$")
((${#node_tests[@]} == 0)) || run_node_tests "${node_tests[@]}"
