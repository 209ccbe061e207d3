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
