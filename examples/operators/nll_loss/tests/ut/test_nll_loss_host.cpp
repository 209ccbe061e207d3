#include "../../../testing.h"
#include "../../op_kernel/nll_loss_tiling_data.h"
#include "foothill/context_builder.h"

namespace {

foothill::TilingResult Tile(int64_t rows, int64_t classes, int64_t ignoreIndex = -100) {
  return foothill::ContextBuilder("NllLoss")
      .Input("x", {rows, classes}, ge::DT_FLOAT)
      .Input("target", {rows}, ge::DT_INT64)
      .Attr("ignore_index", ignoreIndex)
      .CoreNum(40)
      .RunTiling();
}

void TheVectorPathStartsAt128RowsACore() {
  EXPECT(Tile(127, 5).block_dim == 1 && Tile(127, 5).tiling_key == NLL_LOSS_SCALAR);
  EXPECT(Tile(128, 5).block_dim == 1 && Tile(128, 5).tiling_key == NLL_LOSS_VECTOR);
  EXPECT(Tile(40 * 127, 100).block_dim == 40);
  EXPECT(Tile(40 * 127, 100).tiling_key == NLL_LOSS_SCALAR);
  EXPECT(Tile(40 * 127 + 1, 100).tiling_key == NLL_LOSS_VECTOR);
}

void TheScalarPathTakesWhatVectorsCannot() {
  EXPECT(Tile(10000, 700).tiling_key == NLL_LOSS_VECTOR);
  EXPECT(Tile(10000, 800).tiling_key == NLL_LOSS_SCALAR);  // 64 rows are more than 192 KiB.
  EXPECT(Tile(10000, 5, INT32_MAX).tiling_key == NLL_LOSS_SCALAR);
  EXPECT(Tile(10000, 5, INT32_MIN).tiling_key == NLL_LOSS_SCALAR);
}

void TheWorkspaceHasTwoSumsForEachCore() {
  EXPECT(Tile(10000, 100).workspace_sizes[0] == (16 << 20) + 40 * 2 * sizeof(float));
}

}  // namespace

int main() {
  TheVectorPathStartsAt128RowsACore();
  TheScalarPathTakesWhatVectorsCannot();
  TheWorkspaceHasTwoSumsForEachCore();
  return check::ExitStatus();
}
