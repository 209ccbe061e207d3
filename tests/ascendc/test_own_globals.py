"""An author's global may have the name of something in the language, or of a built-in."""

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


EACH_KIND = """
#define BLOCK_CUBE 1
#define CeilDiv(a, b) 2
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
constexpr int kEarlier = 3 * DEFAULT_BLK_STRIDE;
struct Limits { static constexpr int TWO = 4; };
constexpr int TWO = 3;
constexpr int DEFAULT_BLK_STRIDE = 5;
static const float PI(6.0F);
extern const int HALF_FACTOR = 7;
typedef uint64_t float16_t;
int Mean = 4, Sign = 5;
enum Activation { Gelu = 10, Silu };
namespace vmax { constexpr int kValue = 12; }
struct mad { int value = 13; };
__aicore__ inline int GetUBSizeInBytes() { return 14; }
template <int n> __global__ __aicore__ void entry() {
  if (GetBlockIdx() != 0) return;
  printf("%d %d %d %d %d %g ", BLOCK_CUBE, CeilDiv(8, 1), kEarlier, Limits::TWO, n, PI);
  printf("%d %d %d %d ", int(sizeof(float16_t)), Mean + Sign, int(Gelu), int(Silu));
  printf("%d %d %d ", vmax::kValue, mad().value, GetUBSizeInBytes());
  printf("%d blocks ", int(GetBlockNum()));
}
int factor_elsewhere();
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  entry<DEFAULT_BLK_STRIDE><<<TWO, nullptr, nullptr>>>();
  aclrtSynchronizeDevice();
  printf("%d", factor_elsewhere());
}
"""

ELSEWHERE = "extern const int HALF_FACTOR; int factor_elsewhere() { return HALF_FACTOR; }"


def test_each_kind_of_global_wins_and_keeps_its_name(sdk, tmp_path):
    (tmp_path / "main.cpp").write_text(EACH_KIND)
    (tmp_path / "other.cpp").write_text(ELSEWHERE)
    printed = output_of(sdk.foothill("run", "main.cpp", "other.cpp", cwd=tmp_path))
    assert printed == "1 2 3 4 5 6 8 9 10 11 12 13 14 3 blocks 7"
