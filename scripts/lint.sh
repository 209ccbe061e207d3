#!/usr/bin/env bash
# Run by `bash build.sh lint`, which sets PYTHON.
set -euo pipefail

files_named() {
  local pattern names=()
  for pattern in "$@"; do names+=(-o -name "$pattern"); done
  find . \( -path ./build -o -name '.?*' \) -prune -o \( -false "${names[@]}" \) -print0
}

echo "clang-format"
files_named '*.h' '*.cc' '*.cpp' | xargs -0 clang-format-14 --dry-run --Werror
echo "ruff"
"$PYTHON" -m ruff check --quiet
"$PYTHON" -m ruff format --quiet --diff
echo "mypy"
"$PYTHON" -m mypy --no-error-summary
echo "shellcheck"
files_named '*.sh' | xargs -0 shellcheck --external-sources .ci/run

echo "clang-tidy"
cmake -S . -B build/lint -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-14 \
  -DFOOTHILL_BUILD_TESTS=ON -DFOOTHILL_ALL_SIMD_TARGETS=OFF >/dev/null
files_named '*.cc' '*.cpp' |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy-14 -p build/lint --quiet --extra-arg=-fno-caret-diagnostics
