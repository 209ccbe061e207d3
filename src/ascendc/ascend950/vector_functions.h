// What a core of the 950 keeps for its vector functions, on registers or with threads.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "ascendc/core/cluster.h"
#include "ascendc/language/ascend950/registers.h"

namespace foothill::ascendc {

class ThreadBlock;

// A buffer that threads have a pointer into, with the bytes that it had.
struct LentBuffer {
  Local whole;
  std::vector<std::byte> before;
};

struct VectorFunctions {
  int depth = 0;  // How many scopes are open.
  // What the open scope has stored since its last LocalMemBar, and from which register.
  IntervalMap<const kernel::Register*> unsettled;
  // The variables that it has given to UpdateMask, with their first values.
  std::map<uint32_t*, uint32_t> counts_before;

  int64_t squeezed_total = 0;  // The register AR.
  int64_t squeezed_next = -1;  // The bytes that Squeeze has made for a store, or -1.

  // While threads run.
  std::shared_ptr<ThreadBlock> threads;
  std::vector<LentBuffer> lent;
};

// Stops the kernel on another chip.
VectorFunctions& vector_functions_of(Core& core);

[[gnu::always_inline]] inline Core& enter_950(Callee callee) {
  Core& core = enter(callee);
  vector_functions_of(core);
  return core;
}

}  // namespace foothill::ascendc
