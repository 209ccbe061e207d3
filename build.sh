#!/usr/bin/env bash
# A thin front to the CMake presets. Each command first installs what it needs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
source scripts/packages.sh
source scripts/python_environment.sh

usage() {
  cat <<'END'
Usage: bash build.sh [COMMAND] [ARGS]

  (none)          Build the SDK in build/sdk
  demo            Run the five operators and print their inputs and results
  test [ARGS]     Run the tests. With ARGS, which go to pytest, those on torch_npu are left out
  test-npu [ARGS] Run the tests on torch_npu with its task queue off, on, and in checking mode;
                  ARGS go to pytest, such as -k llama
  bench [ARGS]    Time the operators beside PyTorch; see `bench --help`
  bench models    Time whole models on torch_npu beside PyTorch's CPU; see `bench models --help`
  clients [ARGS]  Run pretrained models on torch_npu, then build llama.cpp on the SDK and test it.
                  `clients pytorch` runs only the first; `clients --help` is about the second
  package         Make a wheel, a source distribution, a Debian package and a tarball
  bench-checking  Measure the time and memory that checking mode costs
  lint [PATH...]  Run clang-format, ruff, mypy and shellcheck, and clang-tidy on the
                  sources below the paths, by default on all
  test-asan       Run the tests under AddressSanitizer and UBSan
  test-tsan       Run the runtime's tests under ThreadSanitizer
  test-aarch64    Cross-compile, and run the tests under qemu-user
  sweep           Run the long tests, such as every float32 through Cast
  soak            Make a million launches from 8 threads, and watch the memory
  fuzz [SECONDS [TARGET...]]
                  Run the libFuzzer targets, by default each for 600 seconds
END
}

build() {
  local preset=$1
  shift
  cmake --preset "$preset" --log-level=WARNING "$@" >/dev/null
  cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

build_sdk() {
  need_packages "${BUILD_PACKAGES[@]}"
  build release "$@"
  cmake --install build/release --prefix "$PWD/build/sdk" >/dev/null
}

prepare_tests() {
  need_packages "${BUILD_PACKAGES[@]}" libgtest-dev "$@"
  need_python_environment
}

build_for_tests() {
  prepare_tests "${TEST_PACKAGES[@]}"
  build_sdk -DFOOTHILL_BUILD_TESTS=ON
}

# The user's own settings must not change what the tests see.
without_settings() {
  env -u FOOTHILL_SOC -u FOOTHILL_THREADS -u FOOTHILL_DEVICES -u FOOTHILL_MEMORY -u FOOTHILL_SIMD \
    -u FOOTHILL_CHECK -u FOOTHILL_CHECKS_OFF -u FOOTHILL_SUPPRESS -u FOOTHILL_REPORT \
    -u FOOTHILL_TRACE -u FOOTHILL_FAIL -u ASCEND_CUSTOM_OPP_PATH "$@"
}

# One worker runs all the tests of a file, so that its fixtures and projects are built once. Files
# are handed out in order, because those that take longest have few tests. The workers must collect
# tests in the same order, hence the seed, and OpenMP's idle threads must leave them the cores.
run_pytest() {
  PYTHONHASHSEED=${PYTHONHASHSEED:-0} OMP_WAIT_POLICY=passive "$PYTHON" -m pytest -q \
    --numprocesses auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder "$@"
}

# torch_npu loads on any `import torch`, so it has an environment apart from the other tests'. That
# is also apart from the user's own, whose packages stay as they are.
npu_python() {
  without_settings env -u ASCEND_RT_VISIBLE_DEVICES XDG_CACHE_HOME="$NPU_TEST_CACHE" \
    PIP_ROOT_USER_ACTION=ignore OMP_WAIT_POLICY=passive build/sdk/bin/foothill python "$@"
}

prepare_npu_tests() {
  npu_python -m pip install --quiet --requirement tests/npu/requirements.txt
}

# Tests that start programs of their own choose the mode themselves, so they run only once.
test_on_torch_npu() {
  local pytest=(-m pytest -q tests/npu --numprocesses auto --maxprocesses 8)
  prepare_npu_tests
  echo "With torch_npu's task queue off:"
  TASK_QUEUE_ENABLE=0 npu_python "${pytest[@]}" "$@"
  echo "With the queue on:"
  TASK_QUEUE_ENABLE=1 npu_python "${pytest[@]}" --ignore tests/npu/programs "$@"
  echo "In checking mode:"
  npu_python --check "${pytest[@]}" --ignore tests/npu/programs "$@"
}

# Runs the C++ tests of a preset, and the operators' Python tests on that build.
test_preset() {
  local preset=$1 emulator=${2:-}
  build "$preset"
  without_settings ctest --test-dir "build/$preset" --output-on-failure --parallel "$(nproc)"
  FOOTHILL_TEST_RUNNER="$emulator build/$preset/tests/call_runner" run_pytest tests/ops
}

command=${1:-sdk}
[ $# -eq 0 ] || shift
case $command in
  test | test-npu | bench | clients | fuzz | sweep | lint) ;;
  *) [ $# -eq 0 ] || command=unknown ;;
esac

case $command in
  sdk)
    build_sdk
    echo "The SDK is in build/sdk. Use it with: source build/sdk/set_env.sh"
    ;;
  demo)
    build_sdk
    echo
    build/sdk/bin/foothill run examples/five_operators.cpp
    ;;
  test)
    build_for_tests
    [ $# -gt 0 ] || prepare_npu_tests
    without_settings ctest --test-dir build/release --output-on-failure --parallel "$(nproc)"
    run_pytest "$@"
    [ $# -gt 0 ] || test_on_torch_npu
    ;;
  test-npu)
    build_sdk
    test_on_torch_npu "$@"
    ;;
  sweep)
    build_for_tests
    run_pytest -m sweep "$@"
    ;;
  soak)
    need_packages "${BUILD_PACKAGES[@]}" libgtest-dev
    build release -DFOOTHILL_BUILD_TESTS=ON
    for checking in off on; do
      echo "With checking $checking:"
      without_settings FOOTHILL_CHECK=$checking build/release/tests/hardening soak 1000000
    done
    ;;
  fuzz)
    prepare_tests clang-14 libclang-rt-14-dev libomp-14-dev
    build fuzz
    without_settings PYTHON="$PYTHON" bash scripts/fuzz.sh "$@"
    ;;
  bench)
    if [ "${1:-}" = models ]; then
      build_sdk
      prepare_npu_tests
      XDG_CACHE_HOME=$NPU_TEST_CACHE build/sdk/bin/foothill python bench/whole_models.py "${@:2}"
    else
      prepare_tests
      build_sdk -DFOOTHILL_BUILD_TESTS=ON
      PYTHONPATH=build/sdk/python:examples:tests:tools "$PYTHON" bench/run.py "$@"
    fi
    ;;
  clients)
    build_sdk
    if [ $# -eq 0 ] || [ "$*" = pytorch ]; then test_on_torch_npu -m pretrained; fi
    if [ "$*" != pytorch ]; then
      prepare_tests
      "$PYTHON" -B clients/llama_cpp/main.py "$@"
    fi
    ;;
  package)
    need_packages "${BUILD_PACKAGES[@]}" "${PACKAGING_PACKAGES[@]}"
    build_sdk
    bash scripts/package.sh build/packages
    ;;
  bench-checking)
    need_packages "${BUILD_PACKAGES[@]}" libgtest-dev
    build release -DFOOTHILL_BUILD_TESTS=ON
    build/release/bench/bench_checking
    ;;
  lint)
    prepare_tests "${LINT_PACKAGES[@]}"
    build_sdk
    PYTHON=$PYTHON bash scripts/lint.sh "$@"
    ;;
  test-asan)
    prepare_tests
    # g++ 12's LeakSanitizer can misjudge a loaded library's thread-local block, and then crashes.
    ASAN_OPTIONS=intercept_tls_get_addr=0:${ASAN_OPTIONS:-} test_preset asan
    ;;
  test-tsan)
    need_packages "${BUILD_PACKAGES[@]}" libgtest-dev
    build tsan
    # ThreadSanitizer's fixed layout does not fit the address randomisation of newer kernels.
    fixed_addresses=(setarch --addr-no-randomize)
    "${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()
    without_settings "${fixed_addresses[@]}" ctest --test-dir build/tsan --output-on-failure \
      --parallel "$(nproc)" -L runtime
    ;;
  test-aarch64)
    prepare_tests g++-aarch64-linux-gnu qemu-user
    test_preset aarch64 "qemu-aarch64 -L /usr/aarch64-linux-gnu"
    ;;
  help | --help | -h) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
