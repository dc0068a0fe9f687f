# shellcheck shell=bash disable=SC2154
# lint [FILE...]              check the format, lint and types of all the code, or the named files
install_packages build test lint
install_node_modules
cd "$root" || exit
(($#)) || { mapfile -t tracked < <(git ls-files) && set -- "${tracked[@]}"; }

# only REGEX FILE...
only() {
  printf '%s\n' "${@:2}" | { grep -E "$1" || true; }
}

scripts/check-includes.sh

# This writes the commands that clang-tidy needs. It reports clang's own warnings too.
configure lint -DCMAKE_C_COMPILER=clang -DHF_TESTS=ON -DHF_WERROR=ON
only '\.[ch]$' "$@" | xargs -r clang-format --dry-run --Werror
# The files that only WebAssembly has take their flags from wasm/compile_flags.txt.
only '\.c$' "$@" | sed -E 's#^(wasm|viewer)/#-p wasm &#; t; s#^#-p build/lint #' |
  xargs -r -L 1 -P "$(nproc)" clang-tidy --quiet 2>&1 | { grep -v 'warnings\? generated' || true; }
only '\.[cm]?js$' "$@" | xargs -r node_modules/.bin/eslint --max-warnings 0
only '^(render/web|viewer)/.*\.(js|css)$' "$@" | xargs -r node_modules/.bin/prettier --check --log-level warn
only '\.sh$|^dev$|^\.ci/run$' "$@" | xargs -r shellcheck -x
node_modules/.bin/tsc --checkJs -p tsconfig.json
