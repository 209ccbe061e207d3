// Which kinds of core a kernel runs on.
#include "ascendc/core/cluster.h"
#include "ascendc/language/entry.h"

namespace foothill::kernel {

using namespace ascendc;

void no_cube_build() {}

bool enter_entry(const Entry& entry) {
  const Core* core = core_of_this_thread();
  if (core == nullptr) return false;
  core->cluster.enter(entry);
  return entry.has_cube_build && core->is_cube();
}

void enter_vector_build() {
  const Core* core = core_of_this_thread();
  if (core == nullptr || !core->is_cube()) return;
  enter("").warn(Check::kBadArgument, [] {
    return std::string(
        "a cube core runs this function as it was built for vector cores, since it is called from "
        "another file\ndefine it in a header, or in the entry's file");
  });
}

// In a program that was built by hand, this is the first that is known of such work.
void note_cube_work() {
  enter("a cube call").cluster.set_task_type(KERNEL_TYPE_MIX_AIC_1_2, LayoutReason::kCubeCall);
}

void note_vector_work() {}

}  // namespace foothill::kernel
