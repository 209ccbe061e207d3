// What a kernel asks of its launch, and tells it.
#include "ascendc/core/cluster.h"

namespace foothill::kernel {

using namespace ascendc;

int64_t query(Query what) {
  const Core& core = enter("a query of the core");
  const Layout& layout = core.cluster.layout();
  switch (what) {
    case Query::kBlockIndex:
      return layout.index_of(core.number);
    case Query::kBlockCount:
      return core.cluster.launch.block_dim;
    case Query::kSubIndex:
      return core.is_cube() ? 0 : core.number % layout.per_block();
    default:
      return core.is_cube() ? 1 : layout.vectors;
  }
}

void declare_task_type(KernelMetaType type, bool is_default) {
  Core& core = enter(is_default ? "KERNEL_TASK_TYPE_DEFAULT" : "KERNEL_TASK_TYPE");
  if (core.cluster.set_task_type(type,
                                 is_default ? LayoutReason::kKernel : LayoutReason::kTilingKey))
    return;
  core.stop(Check::kBadArgument, [] {
    return "Foothill learns the task type when the first core gets here: put this at the top of "
           "the entry";
  });
}

uint64_t tiling_key() { return enter("the tiling key").cluster.launch.tiling_key; }

bool tiling_key_is(uint64_t key) {
  Core& core = enter("TILING_KEY_IS");
  const bool matches = core.cluster.launch.tiling_key == key;
  core.cluster.note_tiling_key_test(core.call, matches);
  return matches;
}

uint8_t* user_workspace(uint8_t* workspace) {
  return static_cast<uint8_t*>(enter("GetUserWorkspace").cluster.global.user_workspace(workspace));
}

void set_system_workspace(uint8_t* workspace) {
  enter("SetSysWorkspace").cluster.global.user_workspace(workspace);
}

// Matmul needs no memory here, so this only has to be an address that is not null.
uint8_t* system_workspace() {
  static const GuardedMapping& nothing = *new GuardedMapping(0);
  return reinterpret_cast<uint8_t*>(nothing.data());
}

void fail_assertion(const char* condition) {
  enter("").stop(Check::kAssertion,
                 [&] { return text("this assertion fails: {}", trim(condition)); });
}

}  // namespace foothill::kernel
