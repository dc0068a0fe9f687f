# shellcheck shell=bash disable=SC2154
# wasm [CMAKE_OPTION...]      build heapflame.wasm and heapflame-viewer.html in build/wasm
install_packages wasm
command -v node >/dev/null || install_packages node
toolchain=(-DCMAKE_TOOLCHAIN_FILE="$root/cmake/wasm32.cmake")
if command -v ccache >/dev/null; then toolchain+=(-DCMAKE_C_COMPILER_LAUNCHER=ccache); fi

# unpack_sources FOLDER PACKAGE...: uses the machine's own archives, but lists of its own.
unpack_sources() {
  local folder=$1 package release
  mkdir -p "$folder"/apt/{lists/partial,parts}
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' "Release: $release" |
    sort -u >"$folder/apt/sources.list"
  local apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$folder/apt/lists"
    -o Dir::Cache="$folder/apt" -o Dir::Etc::SourceList="$folder/apt/sources.list"
    -o Dir::Etc::SourceParts="$folder/apt/parts")
  "${apt[@]}" update
  (cd "$folder/apt" && "${apt[@]}" source --download-only "${@:2}")
  for package in "${@:2}"; do
    dpkg-source --extract "$folder/apt/$package"_*.dsc "$folder/$package"
  done
}

# build_libraries PREFIX. Their copyright files stay beside them, for the notices of a package.
build_libraries() {
  local work=${1%/*}/unfinished package packages=(yajl zlib libzstd xxhash pcre2 sqlite3)
  rm -rf "$work"
  unpack_sources "$work" "${packages[@]}"
  cmake -S "$root/wasm/libraries" -B "$work/build" -G Ninja "${toolchain[@]}" -DSOURCES="$work"
  cmake --build "$work/build"
  cmake --install "$work/build" --prefix "$work/installed"
  for package in "${packages[@]}"; do
    printf '\n======== %s\n\n' "$(sed -E '1!d; s/ \((.*)\).*/ \1/' "$work/$package/debian/changelog")"
    cat "$work/$package/debian/copyright"
  done >"$work/installed/NOTICES"
  mv "$work/installed" "$1"
  rm -rf "$work"
}

# They are built once for each compiler and recipe, and shared by every checkout.
recipe=$({ clang --version && cat "$root"/{cmake/wasm32.cmake,wasm/libraries/CMakeLists.txt}; } | sha256sum)
libraries=${XDG_CACHE_HOME:-$HOME/.cache}/heapflame/wasm-libraries-${recipe:0:12}
mkdir -p "${libraries%/*}"
(
  flock 9
  [[ ! -d $libraries ]] || exit 0
  echo "building the libraries for WebAssembly, once, into $libraries" >&2
  trap '(($? == 0)) || tail -n 40 "$libraries.log" >&3' EXIT
  build_libraries "$libraries" >"$libraries.log" 2>&1
) 9>"${libraries%/*}/lock" 3>&2

grep -qsF "=$libraries" "$root/build/wasm/CMakeCache.txt" || rm -rf "$root/build/wasm"
build wasm "${toolchain[@]}" -DCMAKE_FIND_ROOT_PATH="$libraries" "$@"
cd "$root/build/wasm" || exit
{ cat "$libraries/NOTICES" && package_notices wasi-libc "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev-wasm32"; } >NOTICES
node "$root/viewer/build.js" heapflame.wasm heapflame-viewer.html NOTICES
