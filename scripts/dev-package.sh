# shellcheck shell=bash disable=SC2154
# package [test]              write the packages and the viewer into dist/; optionally install and try each
install_packages build package
command -v npm >/dev/null || install_packages node

native_notices() {
  local packages=(lib{yajl,jemalloc,zstd,xxhash,pcre2,sqlite3,c6}-dev zlib1g-dev)
  cat NOTICES
  package_notices "${packages[@]/%/:$(dpkg --print-architecture)}"
  printf '\n======== LGPL-2.1\n\n'
  cat /usr/share/common-licenses/LGPL-2.1
}

cd "$root" || exit
umask 022
folder=build/package
rm -rf dist "$folder"/{npm,*.deb}
mkdir dist

./dev wasm -DHF_WERROR=ON
cp build/wasm/heapflame-viewer.html dist
build package -DHF_STATIC=OFF -DHF_WERROR=ON -DHF_VIEWER="$root/dist/heapflame-viewer.html"
(cd "$folder" && cpack >cpack.log)
mv "$folder"/*.deb dist

build package -DHF_STATIC=ON # only links again
cmake --install "$folder" --strip --prefix "$folder/npm" >/dev/null
version=$("$folder/heapflame" --version)
cp "$folder/npm/bin/heapflame" "dist/${version/ /-}-linux-$(uname -m)"
cp LICENSE dist
native_notices >dist/NOTICES

node packaging/npm/assemble.js "$folder/npm" "$folder/npm/bin/heapflame" build/wasm
rm -r "$folder"/npm/{share/doc,share/heapflame,bin/heapflame}
cat dist/NOTICES build/wasm/NOTICES >"$folder/npm/NOTICES"
npm pack --loglevel=error --pack-destination dist "./$folder/npm" >/dev/null
ls dist/heapflame*

[[ ${1:-} == test ]] || exit 0
install_packages test windows
install_node_modules
install_nodes
export HEAPFLAME=$root/$folder/heapflame HEAPFLAME_VIEWER=$root/dist/heapflame-viewer.html
export WINDOWS_NODE=$root/build/windows-node
if [[ ! -f $WINDOWS_NODE/node.exe ]]; then
  command -v micromamba >/dev/null || { echo "the tests get Windows' Node with micromamba: install that" >&2 && exit 1; }
  quietly micromamba create -y -p "$WINDOWS_NODE" -c conda-forge --platform win-64 --no-deps nodejs=22
fi
run_node_tests tests/{package,viewer}/*.test.mjs
