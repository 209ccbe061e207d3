"""A kernel that declares no task type runs on the cores for which it has work."""

import pytest

from support.sdk import output_of

# No work is ever done: the type follows from the code alone.
WORK = """#include <cstdio>
#include "tikicpulib.h"
using namespace AscendC;
static volatile bool never = false;
struct Cube {
  __noinline__ __aicore__ void Process() {
    if (never) Mmad(LocalTensor<float>(), LocalTensor<half>(), LocalTensor<half>(), MmadParams());
  }
};
struct Vector {
  __noinline__ __aicore__ void Process() {
    TBuf<> buffer;
    if (never) GetTPipePtr()->InitBuffer(buffer, 32);
  }
};
#define KERNEL(name) __global__ __aicore__ void name(GM_ADDR data)
#define RUN(...) ICPU_RUN_KF((__VA_ARGS__), 1, nullptr), std::putchar(' ')
__aicore__ char kind_of_core();
__aicore__ inline void say() { std::putchar(kind_of_core()); }
"""

KIND = """#include "kernel_operator.h"
__aicore__ char kind_of_core() { return ASCEND_IS_AIC ? 'c' : 'v'; }
"""

ONE_BUILD = """
KERNEL(vector) { say(), Vector().Process(); }
KERNEL(cube) { say(), Cube().Process(); }
KERNEL(meets) { say(), SyncAll(); }
static KERNEL(both) { say(), SyncAll<false>(), Cube().Process(), Vector().Process(); }
template <bool mixed> KERNEL(chosen) {
  say(), Vector().Process();
  if constexpr (mixed) Cube().Process();
}
KERNEL(declared) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); say(), Cube().Process(); }
int main() {
  RUN(vector), RUN(cube), RUN(both), RUN(chosen<true>), RUN(chosen<false>), RUN(declared);
  RUN(meets);
}
"""

TWO_BUILDS = """
KERNEL(nothing) { say(); }
KERNEL(cube) {
  say();
#ifdef __DAV_C220_CUBE__
  Cube().Process();
#else
  pipe_barrier(PIPE_ALL);
#endif
}
KERNEL(both) {
  say();
  if ASCEND_IS_AIC Cube().Process();
  if ASCEND_IS_AIV Vector().Process();
}
KERNEL(stores) {
  say();
  if ASCEND_IS_AIC Cube().Process();
  if (ASCEND_IS_AIV && never) GlobalTensor<float>().SetValue(0, 1);
}
KERNEL(declared) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
  std::putchar(std::integral_constant<int, g_coreType>() == AIC ? 'c' : 'v');
  if ASCEND_IS_AIC Cube().Process();
}
int main() {
  RUN(nothing), RUN(cube), RUN(both), RUN(stores), RUN(declared);
  SetKernelMode(KernelMode::AIV_MODE), RUN(both);
}
"""


@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("source", "expected"),
    [(ONE_BUILD, "v c vvc vvc v vc vvc "), (TWO_BUILDS, "v c vvc vvc vc v ")],
    ids=["one build", "two builds"],
)
def test_the_task_type_is_inferred(sdk, tmp_path, source, expected, optimisation):
    (tmp_path / "kernel.cpp").write_text(WORK + source)
    # In a file of its own, the question does not bring a second build of the kernels.
    (tmp_path / "kind.cpp").write_text(KIND)
    result = sdk.foothill("run", optimisation, "kernel.cpp", "kind.cpp", cwd=tmp_path)
    assert output_of(result) == expected
