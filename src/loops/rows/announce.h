#pragma once

#include "runtime/task.h"

namespace foothill {

// For an indexed operand whose use depends on an attribute: tells the observers that all of it is
// used in that way.
inline Work announce_whole(const Operand& operand, Usage use) {
  return {.run = [operand, use](const Task& task) {
    if (!any_observer() || operand.count() == 0) return;
    operand.for_each_run([&](ByteRange bytes) { task.announce(operand.slot, bytes, use); });
  }};
}

}  // namespace foothill
