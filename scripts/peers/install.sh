#!/usr/bin/env bash
# install.sh [--all]: installs Chrome DevTools' heap engine into build/peers, unless it is current.
# --all adds what only the benchmark needs: heap-snapshot (Rust) and node24/bin/node. That part needs
# micromamba.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
folder=$here/../../build/peers
stamp=$(cat "$0" "$here"/package.json "$here"/*.mjs | cksum)
case ${1:-} in
  '') part=engine npm_option=--omit=dev ;;
  --all) part=all npm_option=--include=dev ;;
  *) echo "usage: $0 [--all]" >&2 && exit 2 ;;
esac

# The prebuilt Rust analyzer needs glibc 2.39; on an older system, it runs on conda-forge's.
wrap_rust_analyzer() {
  local binary libraries loader=
  binary=$PWD/node_modules/@heap-snapshot/$(node -p 'process.platform + "-" + process.arch')/heap-snapshot
  if ! "$binary" --help >/dev/null 2>&1; then
    micromamba create -q -y -p "$PWD/glibc" -c conda-forge sysroot_linux-64=2.39 >/dev/null
    libraries=$PWD/glibc/x86_64-conda-linux-gnu/sysroot/lib64
    loader="'$libraries/ld-linux-x86-64.so.2' --library-path '$libraries:/usr/lib/x86_64-linux-gnu'"
  fi
  printf '#!/bin/sh\nexec %s %s "$@"\n' "$loader" "'$binary'" >heap-snapshot
  chmod +x heap-snapshot
}

mkdir -p "$folder"
cd "$folder"
exec 9>.lock && flock 9 # test files run side by side
grep -sqxF -e "$part $stamp" -e "all $stamp" .stamp && exit 0

install -m 644 "$here"/package.json "$here"/*.mjs .
npm install "$npm_option" --ignore-scripts --no-audit --no-fund --loglevel=error >&2
node bundle-devtools.mjs
if [[ $part == all ]]; then
  wrap_rust_analyzer
  # Node 20 takes many minutes to snapshot a process that has loaded a very large script.
  [[ -x node24/bin/node ]] || micromamba create -q -y -p "$PWD/node24" -c conda-forge nodejs=24 >/dev/null
fi
echo "$part $stamp" >.stamp
