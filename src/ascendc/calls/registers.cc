// Moves the vector unit's registers to and from tensors and scalars.
#include "ascendc/language/registers.h"

#include <cstring>

#include "ascendc/calls/lanes.h"
#include "ascendc/calls/short_address.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(SetCmpMask, PIPE_V);
FOOTHILL_ROW(GetCmpMask, PIPE_V);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

void load_compare_mask(Callee callee, const Local& src) {
  Core& core = enter(callee);
  if (core.skips_vector_work()) return;
  const Shadowed from = core.memory.read(
      vector_access(core, "src", src, CompareMask::kBytes, Use::kRead), CompareMask::kBytes);
  CompareMask mask = {.origin = from.origin};
  std::memcpy(mask.data, from.data, CompareMask::kBytes);
  if (from.shadow != nullptr) std::memcpy(mask.shadow, from.shadow, CompareMask::kBytes);
  core.registers.compare_mask = mask;
}

void store_compare_mask(Callee callee, const Local& dst) {
  Core& core = enter(callee);
  if (core.skips_vector_work()) return;
  const CompareMask& mask =
      require_set(core, core.registers.compare_mask, "SetCmpMask, or a Compare with no dst,");
  core.memory.write(vector_access(core, "dst", dst, CompareMask::kBytes, Use::kWrite),
                    CompareMask::kBytes, mask.shadowed());
}

Reduced latest_reduction(const char* call, bool is_sum, Element element) {
  Core& core = enter(call);
  if (core.skips_vector_work()) return {};
  const ReductionResult& latest =
      is_sum ? require_set(core, core.registers.sum, "ReduceSum")
             : require_set(core, core.registers.extreme, "ReduceMax or ReduceMin");
  if (element.bits != 0 && element.bits != latest.element.bits) {
    core.warn(Check::kBadArgument, [&] {
      return text("this reads a {}, but the latest reduction gave a {}", name_of(element.type),
                  name_of(latest.element.type));
    });
  }
  if (latest.value.is_garbage) core.note_garbage_read(latest.element, latest.value);
  return {latest.value.bits, latest.index};
}

uint64_t latest_kept(const char* call) {
  Core& core = enter(call);
  return core.skips_vector_work() ? 0 : require_set(core, core.registers.kept, "GatherMask");
}

int64_t counted_by_mask(const char* call) {
  Core& core = enter(call);
  if (!core.vector.mask_counts) return -1;
  const auto count = static_cast<int64_t>(core.vector.mask[0]);
  core.require_size("the mask, which counts elements after SetMaskCount,", count);
  return count;
}

Local at_short_address(const char* call, uint64_t address) {
  return locate_short_address(enter(call), address);
}

}  // namespace foothill::kernel
