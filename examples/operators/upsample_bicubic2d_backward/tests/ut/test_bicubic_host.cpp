#include "../../../testing.h"
#include "foothill/context_builder.h"

namespace {

foothill::TilingResult Tile(const gert::Shape& target, bool deterministic) {
  return foothill::ContextBuilder("UpsampleBicubic2dGrad")
      .Input("grad_output", {2, 3, 20, 30}, ge::DT_FLOAT)
      .Output("grad_input", target, ge::DT_FLOAT)
      .Attr("align_corners", false)
      .Attr("step_h", 0.5F)
      .Attr("step_w", 0.5F)
      .Soc("Ascend910B3")
      .Deterministic(deterministic)
      .RunTiling();
}

}  // namespace

int main() {
  EXPECT(Tile({2, 3, 10, 15}, false).tiling_key == 10000001);
  EXPECT(Tile({2, 3, 10, 15}, true).tiling_key == 10000002);
  EXPECT(Tile({2, 3, 10, 15}, false).block_dim == 20);  // It counts cube cores.
  EXPECT(Tile({2, 4, 10, 15}, false).status == ge::GRAPH_FAILED);
  return check::ExitStatus();
}
