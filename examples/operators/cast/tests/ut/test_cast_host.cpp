#include "../../../testing.h"
#include "../../op_kernel/cast_tiling_data.h"
#include "foothill/context_builder.h"

namespace {

foothill::TilingResult Tile(ge::DataType from, ge::DataType to, int64_t length = 1) {
  return foothill::ContextBuilder("Cast")
      .Input("x", {length}, from)
      .Attr("dst_type", static_cast<int64_t>(to))
      .CoreNum(40)
      .RunTiling();
}

// These are the pairs that the system test insists on.
void EachClassHasItsKey() {
  EXPECT(Tile(ge::DT_INT64, ge::DT_FLOAT).tiling_key == 1);
  EXPECT(Tile(ge::DT_INT32, ge::DT_BF16).tiling_key == 2);
  EXPECT(Tile(ge::DT_FLOAT, ge::DT_BOOL).tiling_key == 3);
  EXPECT(Tile(ge::DT_FLOAT, ge::DT_INT8).tiling_key == 4);
  EXPECT(Tile(ge::DT_INT8, ge::DT_INT32).tiling_key == 5);
  EXPECT(Tile(ge::DT_UINT8, ge::DT_INT64).tiling_key == 6);
  EXPECT(Tile(ge::DT_INT64, ge::DT_UINT8).tiling_key == 7);
  EXPECT(Tile(ge::DT_BOOL, ge::DT_INT8).tiling_key == 8);
  EXPECT(Tile(ge::DT_FLOAT, ge::DT_DOUBLE).status == ge::GRAPH_FAILED);
}

void BigCoresTakeTheBlocksThatAreLeftOver() {
  // 100 blocks of 16 halves for each core, two blocks more, and part of a third.
  const foothill::TilingResult result = Tile(ge::DT_FLOAT, ge::DT_FLOAT16, 40 * 1600 + 2 * 16 + 5);
  const auto tiling = result.Data<CastTilingData>();
  EXPECT(result.block_dim == 40);
  EXPECT(tiling.bigCores == 3 && tiling.bigCoreLength == 1616 && tiling.smallCoreLength == 1600);
}

}  // namespace

int main() try {
  EachClassHasItsKey();
  BigCoresTakeTheBlocksThatAreLeftOver();
  return check::ExitStatus();
} catch (const std::exception& error) {
  std::puts(error.what());
  return EXIT_FAILURE;
}
