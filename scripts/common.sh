# shellcheck shell=bash disable=SC2154
# What the dev-*.sh scripts share. ./dev sets $root and sources both.

# install_packages LIST...: installs the missing Debian packages of scripts/packages/LIST.txt.
install_packages() {
  command -v apt-get >/dev/null || return 0 # elsewhere, CMake says what is missing
  local list package missing=() sudo=()
  for list in "$@"; do
    while read -r package _; do
      [[ -z $package || $package == '#'* ]] && continue
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
        missing+=("$package")
    done <"$root/scripts/packages/$list.txt"
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq </dev/null >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" </dev/null >/dev/null
}

# Installs scripts/packages/package.json into node_modules at the root, where every script finds it.
install_node_modules() {
  command -v npm >/dev/null || install_packages node
  local lists=$root/scripts/packages modules=$root/node_modules
  [[ -x $modules/.bin/tsc && $modules/.package-lock.json -nt $lists/package-lock.json ]] && return
  (cd "$lists" && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
  rm -rf "$modules"
  mv "$lists/node_modules" "$modules"
}

# Installs the Node versions that the tests run on, before any test has to wait for them.
install_nodes() {
  node "$root/tests/support/nodes.mjs"
}

# package_notices PACKAGE...: from the very packages that are linked, so that they cannot go stale.
package_notices() {
  local package
  for package in "$@"; do
    dpkg-query -W -f '\n======== ${Package} ${Version}\n\n' "$package"
    cat "/usr/share/doc/${package%:*}/copyright"
  done
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
  local log
  log=$("$@" 2>&1) || { echo "$log" >&2 && return 1; }
}

# configure NAME [CMAKE_OPTION...]: prepares build/NAME.
configure() {
  quietly cmake -S "$root" -B "$root/build/$1" -G Ninja "${@:2}"
}

# build NAME [CMAKE_OPTION...]: builds in build/NAME.
build() {
  configure "$@" && quietly cmake --build "$root/build/$1"
}

# run_node_tests FILE...: one more than there are cores, since some mostly wait.
# A skip that tests/support/skips.mjs does not expect fails.
run_node_tests() {
  node --test --test-concurrency="$(($(nproc) + 1))" --test-reporter=spec --test-reporter-destination=stdout \
    --test-reporter="$root/tests/support/skips.mjs" --test-reporter-destination=stderr "$@"
}
