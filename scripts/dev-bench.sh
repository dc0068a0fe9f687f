# shellcheck shell=bash disable=SC2154
# bench [--large] [--huge]    time heapflame against its peers; also at 1 GB, or on 4 GiB; --only files, shapes, ways or live
install_packages build bench
install_node_modules
build release
[[ " $* " =~ " --only "(live|shapes)" " ]] || "$root/dev" wasm
"$root/scripts/peers/install.sh" --all
exec node "$root/tests/bench/bench.mjs" "$@"
