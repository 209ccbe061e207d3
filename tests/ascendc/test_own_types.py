"""An author's type may have one of the language's names."""

from support.sdk import output_of

KERNELS = """
#include "lib/matmul_intf.h"
#include "tikicpulib.h"
using namespace AscendC;
struct alignas(8) RmsNormTiling { int rows; };
enum class LayoutMode : int { kRows = 2 };
typedef struct { int left; } PadParams;
template <class T> class RmsNorm {
 public:
  explicit RmsNorm(const RmsNormTiling& tiling);
  T rows;
};
template <class T> RmsNorm<T>::RmsNorm(const RmsNormTiling& tiling) : rows(tiling.rows) {}
namespace AscendC { struct TopK { int k = 4; }; }
// The library's own symbols name the language's RoundMode, so that one must keep its name.
struct RoundMode {};
__global__ __aicore__ void entry(int rows) {
  printf("%d %d %d %d", RmsNorm<int>({rows}).rows, int(LayoutMode::kRows), PadParams{3}.left,
         TopK().k);
  printf(" %d", ScalarCast<float, int32_t, decltype(fhk::MatmulState::float_rounding)(1)>(4.75F));
}
void launch(const RmsNormTiling& tiling) { ICPU_RUN_KF(entry, 1, tiling.rows); }
"""

MAIN = """
struct alignas(8) RmsNormTiling { int rows; };
void launch(const RmsNormTiling& tiling);
int main() { launch({1}); }
"""


def test_the_authors_types_win_and_keep_their_names_for_the_linker(sdk, tmp_path):
    (tmp_path / "kernels.cpp").write_text(KERNELS)
    (tmp_path / "main.cpp").write_text(MAIN)
    assert output_of(sdk.foothill("run", "kernels.cpp", "main.cpp", cwd=tmp_path)) == "1 2 3 4 5"


IN_NAMESPACES = """
#include "tikicpulib.h"
#include "kernel_operator.h"
using namespace AscendC;
namespace mine {
struct ShapeInfo { int n; };
class Transpose { public: int n = 2; };
enum class DataFormat { kMine = 3 };
enum Step { Duplicate = 40 };
}
namespace other { struct QuantParams { int n = 4; }; struct MeanParams { int n = 5; }; }
// Before the directive, this is the language's.
__aicore__ inline int filled() {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 32);
  Duplicate(buffer.Get<int>(), 6, 8);
  return buffer.Get<int>().GetValue(7);
}
using namespace mine;
using other::QuantParams;
struct Longer : public DataCopyParams {};
struct Wider : Longer, DataCopyExtParams {};
__global__ __aicore__ void entry() {
  using namespace other;
  printf("%d %d %d ", ShapeInfo{1}.n, Transpose().n, int(DataFormat::kMine));
  printf("%d %d %d ", QuantParams().n, MeanParams().n, filled());
  const uint32_t sizes[] = {7};
  GlobalTensor<float> tensor;
  tensor.SetShapeInfo(AscendC::ShapeInfo(1, sizes, AscendC::DataFormat::ND));
  printf("%d", GetShapeSize(tensor.GetShapeInfo()));
}
int main() { ICPU_RUN_KF(entry, 1); }
"""


def test_types_in_the_authors_namespaces_win_where_they_are_seen(sdk, tmp_path):
    (tmp_path / "main.cpp").write_text(IN_NAMESPACES)
    assert output_of(sdk.foothill("run", "main.cpp", cwd=tmp_path)) == "1 2 3 4 5 6 7"


BOTH_IN_USE = """
#include "tikicpulib.h"
#include "kernel_operator.h"
namespace device {
using namespace AscendC;
__aicore__ inline void twice(const LocalTensor<int>& x) { Muls(x, x, 2, 8); }
}
struct Steps { int Muls = 1; };
enum Operation { Add = 2, Muls, Max, GM, VECCALC };
struct Duplicate { int n = 3; };
namespace lang = AscendC;
namespace imported {
using AscendC::Max;
__aicore__ inline void keep(const lang::LocalTensor<int>& x) { Max(x, x, x, 8); }
}
__global__ __aicore__ void entry() {
  AscendC::TPipe pipe;
  AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 32);
  const auto x = buffer.Get<int>();
  lang::Duplicate(x, 1, 8);
  AscendC::Add(x, x, x, 8);
  device::twice(x);
  imported::keep(x);
  AscendC::printf("%d %d %d %d", Steps().Muls, int(Add), Duplicate().n, x.GetValue(0));
}
int main() { ICPU_RUN_KF(entry, 1); }
"""


def test_the_languages_names_stay_in_reach_beside_the_authors(sdk, tmp_path):
    (tmp_path / "main.cpp").write_text(BOTH_IN_USE)
    assert output_of(sdk.foothill("run", "main.cpp", cwd=tmp_path)) == "1 2 3 4"
