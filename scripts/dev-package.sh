# shellcheck shell=bash disable=SC2154
# package [test]              write the three packages into dist/; optionally install and try each
install_packages build package
command -v npm >/dev/null || install_packages node

# Takes the notices from the very packages that are linked, so that they cannot go stale.
notices() {
  local package
  cat NOTICES
  for package in lib{yajl,jemalloc,zstd,xxhash,pcre2,sqlite3,c6}-dev zlib1g-dev; do
    dpkg-query -W -f '\n======== ${Package} ${Version}\n\n' "$package:$(dpkg --print-architecture)"
    cat "/usr/share/doc/$package/copyright"
  done
  printf '\n======== LGPL-2.1\n\n'
  cat /usr/share/common-licenses/LGPL-2.1
}

cd "$root" || exit
umask 022
folder=build/package
rm -rf dist "$folder"/{npm,*.deb}
mkdir dist

./dev wasm -DHF_WERROR=ON
build package -DHF_STATIC=OFF -DHF_WERROR=ON
(cd "$folder" && cpack >cpack.log)
mv "$folder"/*.deb dist

build package -DHF_STATIC=ON # only links again
cmake --install "$folder" --strip --prefix "$folder/npm" >/dev/null
version=$("$folder/heapflame" --version)
cp "$folder/npm/bin/heapflame" "dist/${version/ /-}-linux-$(uname -m)"
cp LICENSE dist
notices >dist/NOTICES

node packaging/npm/assemble.js "$folder/npm" "$folder/npm/bin/heapflame" build/wasm/heapflame.wasm
rm -r "$folder"/npm/{share/doc,bin/heapflame}
cp dist/NOTICES "$folder/npm"
npm pack --loglevel=error --pack-destination dist "./$folder/npm" >/dev/null
ls dist/heapflame*

[[ ${1:-} != test ]] || node --test --test-reporter=spec tests/installs.mjs
