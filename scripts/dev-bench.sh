# shellcheck shell=bash disable=SC2154
# bench [--large] [--huge]    time heapflame against its peers; also on 1.2 GB files, or on 4 GiB
install_packages build bench
command -v npm >/dev/null || install_packages node
build release
"$root/dev" wasm
"$root/scripts/peers/install.sh" --all
exec node "$root/tests/bench/bench.mjs" "$@"
