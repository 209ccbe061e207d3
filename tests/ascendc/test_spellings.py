"""What the device's compiler takes and a host compiler does not."""

import pytest

from support.sdk import output_of

SOURCE = """
#include <unistd.h>
#include <cstdio>
#include "tikicpulib.h"
using AscendC::LocalTensor;

namespace tik2 {
__forceinline__[host, aicore] inline int One() { return 1; }
}
__noinline__ [aicore] int two() { return 2 * AscendC::One(); }
__host__ __aicore__ __inline__ int three(const int* counts, int aicore) { return counts[aicore]; }
enum class Step { Duplicate, Exp };
template <class T> struct Sub { T value; };

extern "C" __global__ __aicore__ void exp(int) {
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, 32);
  const LocalTensor<float> x = buffer.Get<float>();
  Duplicate<float>(x, two(), 8);
  AscendC::PipeBarrier<PIPE_ALL>();
  Exp<float>(x, x, 8);
  AscendC::PipeBarrier<PIPE_ALL>();
  const int counts[] = {0, 3};
  std::printf("%.2f %d %d\\n", x.GetValue(0), three(counts, 1), Sub<int>().value);
}
[aicore] void say() { std::putchar(ASCEND_IS_AIC ? 'c' : 'v'); }
extern "C" {
__global__ __vector__ void sync(int) { say(); }
}
__cube__ __global__ void cube(int) { say(); }
extern "C" __global__ __mix__(1, 2) void select(int) { say(); }
template <int n> __global__ __mix__(1, n) __aicore__ void some(int) { say(); }

int main() {
  ICPU_RUN_KF(exp, 1, 0);
  AscendC::SetKernelMode(KernelMode::MIX_MODE);
  ICPU_RUN_KF(sync, 2, 0), std::putchar(' ');
  ICPU_RUN_KF(cube, 2, 0), std::putchar(' ');
  ICPU_RUN_KF(select, 2, 0), std::putchar(' ');
  ICPU_RUN_KF(some<1>, 2, 0);
  volatile double one = 1;
  std::printf(" %.2f", exp(one));
}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_qualifiers_template_calls_and_entries_named_like_c_functions(sdk, tmp_path, compiler):
    (tmp_path / "kernel.cpp").write_text(SOURCE)
    result = sdk.foothill("run", "kernel.cpp", cwd=tmp_path, CXX=compiler)
    assert output_of(result) == "7.39 3 0\nvv cc vvcvvc vcvc 2.72"
