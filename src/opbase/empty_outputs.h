#pragma once

#include <algorithm>

#include "runtime/plan.h"

namespace foothill {

// A tensor with no elements may still have a huge axis, which no kernel should walk.
inline void drop_work_if_outputs_are_empty(Plan& plan) {
  const auto is_written = [](const Operand& operand) {
    return is_output(operand.access) && operand.count() > 0;
  };
  if (std::ranges::none_of(plan.operands, is_written))
    plan.work = {.in_place = true, .run = [](const Task&) {}};
}

}  // namespace foothill
