# shellcheck shell=bash disable=SC2154
# run ARGS...                 build heapflame and run it
install_packages build
build release
exec "$root/build/release/heapflame" "$@"
