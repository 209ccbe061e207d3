#include "ascendc/ascend950/vector_functions.h"

namespace foothill::ascendc {

VectorFunctions& vector_functions_of(Core& core) {
  if (core.vector_functions != nullptr) return *core.vector_functions;
  const Chip& chip = *core.cluster.launch.chip;
  if (chip.family != ChipFamily::k950) {
    core.stop(Check::kUnsupportedType, [&] {
      return text("only Ascend 950 has vector functions, but the kernel runs on {}", chip.name);
    });
  }
  core.vector_functions = std::make_shared<VectorFunctions>();
  return *core.vector_functions;
}

}  // namespace foothill::ascendc

namespace foothill::kernel {

using namespace ascendc;

void begin_vector_function() { ++vector_functions_of(enter("__VEC_SCOPE__")).depth; }

void end_vector_function() {
  VectorFunctions& state = vector_functions_of(enter("__VEC_SCOPE__"));
  if (--state.depth == 0) state.unsettled.clear();
}

}  // namespace foothill::kernel
