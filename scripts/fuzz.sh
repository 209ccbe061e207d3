#!/usr/bin/env bash
# Run by `bash build.sh fuzz [SECONDS [TARGET...]]`. Each corpus grows in build/fuzz/corpus. An input
# that fails is written to tests/fuzz/inputs, where the ordinary tests replay it.
set -euo pipefail

seconds=${1:-600}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(tests/fuzz/inputs/*)
[[ $seconds =~ ^[1-9][0-9]*$ ]] || { echo "SECONDS is $seconds, but must be a positive number" >&2; exit 2; }

# Takes the target, and any further flags and folders for libFuzzer.
fuzz() {
  local target=$1 kept=tests/fuzz/inputs/$1
  shift
  mkdir -p "build/fuzz/corpus/$target"
  echo "Fuzzing $target for $seconds s${FOOTHILL_CHECK:+, with checking $FOOTHILL_CHECK}"
  build/fuzz/tests/fuzz "--target=$target" -max_total_time="$seconds" -max_len=1024 -timeout=20 \
    -verbosity=0 -print_funcs=0 -print_final_stats=1 -close_fd_mask=2 -artifact_prefix="$kept/" \
    "build/fuzz/corpus/$target" "$kept" "$@"
}

for target in "${targets[@]##*/}"; do
  [ -d "tests/fuzz/inputs/$target" ] || { echo "There is no target $target: see tests/fuzz/inputs" >&2; exit 2; }
  if [ "$target" = calls ]; then
    rm -rf build/fuzz/samples
    PYTHONPATH=tests:tools "$PYTHON" -B tests/fuzz/sample_calls.py build/fuzz/samples
    for checking in off all; do
      FOOTHILL_CHECK=$checking fuzz calls -max_len=32768 build/fuzz/samples
    done
  else
    fuzz "$target"
  fi
done
