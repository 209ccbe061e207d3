#!/usr/bin/env bash
# Run by `bash build.sh lint`, which sets PYTHON.
set -euo pipefail

files_named() {
  local pattern names=()
  for pattern in "$@"; do names+=(-o -name "$pattern"); done
  find . \( -path ./build -o -name '.?*' \) -prune -o \( -false "${names[@]}" \) -print0
}

echo "clang-format"
files_named '*.h' '*.cc' '*.cpp' '*.asc' | xargs -0 clang-format-14 --dry-run --Werror
echo "ruff"
"$PYTHON" -m ruff check --quiet
"$PYTHON" -m ruff format --quiet --diff
echo "mypy"
"$PYTHON" -m mypy --no-error-summary
echo "shellcheck"
files_named '*.sh' | xargs -0 shellcheck --external-sources .ci/run

echo "clang-tidy"
cmake -S . -B build/lint -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-14 \
  -DFOOTHILL_BUILD_TESTS=ON -DFOOTHILL_BUILD_PYTHON=ON -DFOOTHILL_ALL_SIMD_TARGETS=OFF >/dev/null
# This version passes over system headers, which makes it four times as fast as 14.
mkdir -p build/lint/openmp
cp "$(clang++-14 -print-file-name=include/omp.h)" build/lint/openmp
tidy() {
  xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 --quiet --extra-arg=-fno-caret-diagnostics \
    --extra-arg=-isystem"$PWD/build/lint/openmp" "$@"
}
files_named '*.cc' '*.cpp' | grep -zEv '^./(examples/(kernels|operators)|tests/projects)/' |
  tidy -p build/lint

cmake -S examples/kernels -B build/lint/kernels -G Ninja -DCMAKE_PREFIX_PATH="$PWD/build/sdk" \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
cmake --build build/lint/kernels --target kernels >/dev/null
find examples/kernels -name '*.cpp' -print0 |
  tidy -p build/lint/kernels --header-filter=/examples/ --extra-arg=-std=gnu++17

# An operator project's flags and generated headers come from building it. Files that its build must
# pass over hold only an #error.
for project in examples/operators/*/op_host tests/projects/*/op_host; do
  project=${project%/op_host}
  case $project in
    */cast) flags=(--dtypes "float,int8") ;;
    */impostor) flags=(-D WRONG_ANSWER=1) ;;
    *) flags=() ;;
  esac
  build/sdk/bin/foothill build-op "$project" --output build/lint/projects "${flags[@]}" >/dev/null
  find "$project" -name '*.cpp' ! -exec grep -q '^#error' {} \; -print0 |
    tidy -p build/lint/projects --header-filter='/(examples|tests)/'
done
