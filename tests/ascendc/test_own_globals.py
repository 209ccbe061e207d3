"""An author's global may have the name of one of the compiler's built-ins."""

from support.sdk import output_of

PROGRAM = """
#include "kernel_operator.h"
#include "tikicpulib.h"
constexpr int VALUE_INDEX = 7;
namespace { enum { ONLY_VALUE = 8 }; }
static int vmax = 3;
int vmin[2];
float* vexp = nullptr;
extern "C" __global__ __aicore__ void vadd() {
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, 256);
  const auto tensor = buffer.Get<int32_t>();
  vector_dup(tensor.GetPhyAddr(), vmax + vmin[1], 1, 1, 1, 8, 8);
  AscendC::PipeBarrier<PIPE_ALL>();
  AscendC::printf("%d %d %d", VALUE_INDEX, int(ONLY_VALUE), tensor.GetValue(63));
}
int main() { ICPU_RUN_KF(vadd, 1); }
"""


def test_the_authors_globals_win_and_other_built_ins_stay(sdk, tmp_path):
    (tmp_path / "main.cpp").write_text(PROGRAM)
    assert output_of(sdk.foothill("run", "main.cpp", cwd=tmp_path)) == "7 8 3"
