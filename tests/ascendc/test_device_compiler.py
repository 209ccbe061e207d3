"""What compiles here and would not for a device is reported at its line, and still runs."""

import re

import pytest

# A line with a comment must get the report that the comment matches, and every other line none.
SOURCE = r"""#include <array>
#include <cstdio>
#include <vector>

#include "kernel_operator.h"
#include "tikicpulib.h"
using namespace AscendC;

struct Sizes {
  uint32_t rows;
  int32_t columns;
};
inline int unmarked(int x) { return x + 1; }
constexpr int constant(int x) { return x + 2; }
__aicore__ inline float same(float x) { return x; }
__aicore__ inline float widen(uint32_t count) {
  return (float)count;  // unsigned
}
float same(uint64_t count) { return static_cast<float>(count) + std::exp(0.5 * count); }

template <class T>
class Work {
 public:
  __aicore__ explicit Work(uint64_t count) {
    scale = (T)count;  // unsigned
  }
  T scale;
  __aicore__ void casts(const Sizes* sizes, uint8_t small, int whole, float* out) {
    float sum = (float)sizes->rows;  // unsigned
    sum += 1.0F / static_cast<float>(sizes->rows + 1);  // unsigned
    out[0] = float(small);  // unsigned
    out[1] = same((T)sizes->rows);  // unsigned
    sum += sizes->rows + 0.0F;
    sum += (float)whole * sizes->rows;
    sum += (float)(int)small + static_cast<float>(static_cast<int64_t>(sizes->rows));
    sum += (float)sizes->columns + (float)kRows;
    out[2] = sum * 0.1 + widen(small) + declared_marked();
  }
  __aicore__ int declared_marked();
  static constexpr uint32_t kRows = 3;
};
template <class T>
int Work<T>::declared_marked() { return 1; }

__aicore__ inline void others(const Sizes* sizes, half h, float* out) {
  half square = h * h;  // half
  square += h;  // half
  out[3] = float(square) * float(h);
  out[4] = min(sizes->rows, sizes->columns);  // min of unsigned int and int
  out[5] = max(sizes->columns, 2);
  if (sizes->columns < 0) {
    const double wide = out[3];  // double
    out[6] = wide;
    std::vector<int> list(3);  // std::vector
    out[7] = std::exp(out[3]);  // std::exp
    out[8] = unmarked(sizes->columns);  // unmarked is not declared __aicore__
  }
  std::array<int, 2> pair{};
  out[9] = constant(sizes->columns) + pair[0] + [&] { return sqrt(out[3]); }();
#ifdef ASCENDC_CPU_DEBUG
  out[10] = std::exp(out[3]) + unmarked(3);
#endif
}

extern "C" __global__ __aicore__ void entry(GM_ADDR address) {
  const Sizes sizes = {4, 5};
  auto* out = reinterpret_cast<__gm__ float*>(address);
  Work<float>(sizes.rows).casts(&sizes, 2, 3, out);
  others(&sizes, 2.0F, out);
}

int main() {
  auto* out = static_cast<float*>(GmAlloc(64));
  ICPU_RUN_KF(entry, 1, reinterpret_cast<uint8_t*>(out));
  const half host = half(out[0]) * half(out[1]);
  std::printf("%g %g\n", float(host), out[3] + same(uint64_t{0}));
}
"""
EXPECTED = {
    number: line.split("// ")[1]
    for number, line in enumerate(SOURCE.splitlines(), 1)
    if "// " in line
}
REPORT = r"^foothill: (\w+): kernel.cpp:(\d+): (.*) \[device-compiler\]$"


@pytest.fixture(scope="module")
def run(sdk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("device compiler")
    (folder / "kernel.cpp").write_text(SOURCE)
    return lambda *flags, **more: sdk.foothill("run", *flags, "kernel.cpp", cwd=folder, **more)


def test_each_construct_is_reported_at_its_line_also_from_the_cache(run):
    for _ in range(2):
        result = run()
        assert (result.returncode, result.stdout) == (0, "8 13\n")
        reports = re.findall(REPORT, result.stderr, re.M)
        assert sorted(int(line) for _, line, _ in reports) == sorted(EXPECTED), result.stderr
        for severity, line, message in reports:
            assert severity == "warning"
            assert EXPECTED[int(line)] in message


def test_the_rule_can_be_made_strict_or_switched_off(run):
    strict = run("--strict=device-compiler")
    assert {severity for severity, *_ in re.findall(REPORT, strict.stderr, re.M)} == {"error"}
    assert strict.returncode == 1
    assert run(FOOTHILL_CHECKS_OFF="device-compiler").stderr == ""


def test_nothing_is_known_of_the_950s_compiler(run):
    result = run("--soc", "Ascend950PR_9589")
    assert (result.returncode, result.stderr) == (0, "")
