#include "../../../testing.h"
#include "../../op_kernel/softshrink_tiling_data.h"
#include "foothill/context_builder.h"

namespace {

void CheckHost(ge::DataType dtype, uint64_t mode) {
  foothill::ContextBuilder builder("Softshrink");
  builder.Input("x", {5, 6, 7}, dtype);

  const foothill::TilingResult tiling = builder.RunTiling();
  EXPECT(tiling.tiling_key == mode);
  EXPECT(tiling.Data<SoftshrinkTilingData>().lambd == 0.5F);

  const foothill::InferenceResult inferred = builder.RunInference();
  EXPECT(inferred.shapes[0] == gert::Shape({5, 6, 7}));
  EXPECT(inferred.dtypes[0] == dtype);
}

}  // namespace

int main() try {
  CheckHost(ge::DT_FLOAT, 0);
  CheckHost(ge::DT_FLOAT16, 1);
  CheckHost(ge::DT_BF16, 2);
  return check::ExitStatus();
} catch (const std::exception& error) {
  std::puts(error.what());
  return EXIT_FAILURE;
}
