# shellcheck shell=bash disable=SC2154
# docs                        write docs/commands.md from the table of commands
install_packages build
build release
"$root/build/release/heapflame-manual" markdown "$root/docs/commands.md"
