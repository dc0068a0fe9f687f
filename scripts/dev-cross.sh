# shellcheck shell=bash disable=SC2154
# cross                       build for aarch64, and run the unit tests under qemu-user
install_packages build cross

# Unpacks Debian's arm64 libraries under build/, so that the system's own packages stay as they are.
unpack_sysroot() {
  local sysroot=$root/build/sysroot package
  [[ $(cat "$sysroot/contents" 2>/dev/null) != "$*" ]] || return 0
  rm -rf "$sysroot"
  mkdir -p "$sysroot"/{lists/partial,files}
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$sysroot/lists"
    -o Dir::State::Status=/dev/null -o Dir::Cache="$sysroot")
  "${apt[@]}" update
  (cd "$sysroot" && "${apt[@]}" download "$@")
  for package in "$sysroot"/*.deb; do
    dpkg-deb --extract "$package" "$sysroot/files"
  done
  # zlib is in /lib, and its link in /usr/lib is absolute.
  local libraries=$sysroot/files/usr/lib/aarch64-linux-gnu
  [[ ! -d $sysroot/files/lib ]] || cp -a "$sysroot"/files/lib/aarch64-linux-gnu/. "$libraries"
  ln -sf libz.so.1 "$libraries/libz.so"
  echo "$*" >"$sysroot/contents"
}

unpack_sysroot libyajl{-dev,2} libjemalloc{-dev,2} zlib1g{-dev,} libzstd{-dev,1} libxxhash{-dev,0} \
  libpcre2{-dev,-8-0} libsqlite3{-dev,-0} libcmocka{-dev,0}
build aarch64 -DCMAKE_TOOLCHAIN_FILE="$root/cmake/aarch64.cmake" -DHF_TESTS=ON -DHF_WERROR=ON
export HEAPFLAME_SANITIZER=qemu # tests that fork a lot do less under a slow tool
cd "$root/build/aarch64" && ctest --output-on-failure -j "$(nproc)"
