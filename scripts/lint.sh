#!/usr/bin/env bash
# Run by `bash build.sh lint [PATH...]`, which sets PYTHON. The paths narrow only clang-tidy's part,
# since the rest takes seconds.
set -euo pipefail

paths=()
for path in "${@:-.}"; do paths+=("$(realpath --canonicalize-existing -- "$path")"); done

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

# Sets `sources` to those of the null-separated files on standard input that lie below the paths.
# It fails if there is none.
select_sources() {
  local file path root
  root=$(pwd -P)
  sources=()
  while IFS= read -r -d '' file; do
    for path in "${paths[@]}"; do
      if [[ $root/${file#./}/ == "$path"/* ]]; then sources+=("$file"); fi
    done
  done
  [ ${#sources[@]} -gt 0 ]
}

# Checks `sources` with the compilation database in the folder $1. Other arguments are options.
# A finding does not end the script, so that one run shows them all.
status=0
tidy() {
  "$PYTHON" -B tools/run_clang_tidy.py "$1" "${sources[@]}" "${@:2}" \
    --extra-arg=-isystem"$PWD/build/lint/openmp" || status=1
}

echo "clang-tidy"
cmake --preset lint --log-level=WARNING >/dev/null
mkdir -p build/lint/openmp
cp "$(clang++-14 -print-file-name=include/omp.h)" build/lint/openmp
if select_sources < <(files_named '*.cc' '*.cpp' |
  grep -zEv '^./(examples/(kernels|operators)|tests/projects)/'); then
  tidy build/lint --precompile src/base/precompiled.h --compile-alone build/lint/unity_sources.txt
fi

if select_sources < <(find examples/kernels -name '*.cpp' -print0); then
  cmake -S examples/kernels -B build/lint/kernels -G Ninja -DCMAKE_PREFIX_PATH="$PWD/build/sdk" \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
  cmake --build build/lint/kernels --target kernels >/dev/null
  tidy build/lint/kernels --header-filter=/examples/ --extra-arg=-std=gnu++17
fi

# An operator project's flags and generated headers come from building it.
tidy_project() {
  build/sdk/bin/foothill build-op "$@" --output build/lint/projects >/dev/null
  tidy build/lint/projects --header-filter='/(examples|tests)/'
}

# Files that a project's build must pass over hold only an #error.
for project in examples/operators/*/op_host tests/projects/*/op_host; do
  project=${project%/op_host}
  if select_sources < <(find "$project" -path '*/op_kernel/arch35/*.cpp' -print0); then
    tidy_project "$project" --soc ascend950
  fi
  select_sources < <(find "$project" -name '*.cpp' ! -path '*/op_kernel/arch35/*' \
    ! -exec grep -q '^#error' {} \; -print0) || continue
  case $project in
    */cast) flags=(--dtypes "float,int8") ;;
    */impostor) flags=(-D WRONG_ANSWER=1) ;;
    *) flags=() ;;
  esac
  tidy_project "$project" "${flags[@]}"
done
exit $status
