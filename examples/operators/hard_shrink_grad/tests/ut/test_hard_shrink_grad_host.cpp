#include <set>

#include "../../../testing.h"
#include "../../op_kernel/hard_shrink_grad_tiling_data.h"
#include "../../op_kernel/hard_shrink_grad_tiling_key.h"
#include "foothill/context_builder.h"

namespace {

foothill::TilingResult Tile(const gert::Shape& grad, const gert::Shape& self,
                            ge::DataType dtype = ge::DT_FLOAT, float lambd = 0.5F) {
  return foothill::ContextBuilder("HardShrinkGrad")
      .Input("grad_output", grad, dtype)
      .Input("self", self, dtype)
      .Attr("lambd", lambd)
      .CoreNum(40)
      .RunTiling();
}

void EachTypeGetsTwoBuffersAbove1024Elements() {
  std::set<uint64_t> keys;
  for (const ge::DataType dtype : {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16}) {
    for (const int64_t length : {1024, 1025}) {
      const uint64_t key = Tile({length}, {length}, dtype).tiling_key;
      EXPECT(key == GET_TPL_TILING_KEY(dtype, length == 1025 ? 1 : 0));
      keys.insert(key);
    }
  }
  EXPECT(keys.size() == 6);
}

void CoresWithNothingToDoAreNotStarted() {
  EXPECT(Tile({0}, {0}).block_dim == 1);
  EXPECT(Tile({41}, {41}).block_dim == 21);
  EXPECT(Tile({80}, {80}).block_dim == 40);
}

void ATileLeavesRoomForTheMaskAndForSelect() {
  const int64_t tile = Tile({1000000}, {1000000}).Data<HardShrinkGradTilingData>().tileLength;
  const int64_t bytes = 9 * 4 * tile + tile / 8;  // Six buffers in queues and three beside them.
  EXPECT(tile % 64 == 0);
  EXPECT(bytes > 180 * 1024 && bytes <= (192 - 8) * 1024);
}

void BadArgumentsAreRefused() {
  EXPECT(Tile({2, 3}, {2, 3}).status == ge::GRAPH_SUCCESS);
  EXPECT(Tile({2, 3}, {3, 2}).status == ge::GRAPH_FAILED);
  EXPECT(Tile({2, 3}, {2, 3}, ge::DT_FLOAT, NAN).status == ge::GRAPH_FAILED);
}

}  // namespace

int main() try {
  EachTypeGetsTwoBuffersAbove1024Elements();
  CoresWithNothingToDoAreNotStarted();
  ATileLeavesRoomForTheMaskAndForSelect();
  BadArgumentsAreRefused();
  return check::ExitStatus();
} catch (const std::exception& error) {
  std::puts(error.what());
  return EXIT_FAILURE;
}
