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

// A device's vector function has copies of the scalars around it, so their changes end with it.
// Some of the variables may have been its own locals. Those in the caller's frame are harmless to
// write, whatever a sanitizer says, but below that frame lies this function's.
[[gnu::no_sanitize_address]] void end_vector_function() {
  VectorFunctions& state = vector_functions_of(enter("__VEC_SCOPE__"));
  if (--state.depth > 0) return;
  const auto callers_frame = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
  for (const auto& [variable, value] : state.counts_before) {
    const uintptr_t depth = callers_frame - reinterpret_cast<uintptr_t>(variable);
    if (depth == 0 || depth > kCoreStackBytes) *variable = value;
  }
  state.counts_before.clear();
  state.unsettled.clear();
}

}  // namespace foothill::kernel
