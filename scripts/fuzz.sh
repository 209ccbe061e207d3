#!/usr/bin/env bash
# Run by `bash build.sh fuzz [SECONDS [TARGET...]]`. Each corpus grows in build/fuzz/corpus. An input
# that fails is written to tests/fuzz/inputs, where the ordinary tests replay it.
set -euo pipefail

seconds=${1:-600}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(tests/fuzz/inputs/*)
[[ $seconds =~ ^[1-9][0-9]*$ ]] || { echo "SECONDS is $seconds, but must be a positive number" >&2; exit 2; }

for target in "${targets[@]##*/}"; do
  kept=tests/fuzz/inputs/$target
  [ -d "$kept" ] || { echo "There is no target $target: see tests/fuzz/inputs" >&2; exit 2; }
  mkdir -p "build/fuzz/corpus/$target"
  echo "Fuzzing $target for $seconds s"
  build/fuzz/tests/fuzz "--target=$target" -max_total_time="$seconds" -max_len=1024 -timeout=20 \
    -verbosity=0 -print_funcs=0 -print_final_stats=1 -close_fd_mask=2 -artifact_prefix="$kept/" \
    "build/fuzz/corpus/$target" "$kept"
done
