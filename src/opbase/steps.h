// Work that is made of other work, on the same task. No output may lie on an input of it.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "runtime/plan.h"

namespace foothill {

inline Work in_turn(std::vector<Work> steps) {
  double nanoseconds = 0;
  for (const Work& step : steps) nanoseconds += step.nanoseconds;
  return {.nanoseconds = nanoseconds, .run = [steps = std::move(steps)](const Task& task) {
            for (const Work& step : steps) step.run(task);
          }};
}

// For steps that may be too many to keep. Each is planned when its turn comes, and must not fail.
inline Work in_turn(int64_t count, double nanoseconds, std::function<Work(int64_t)> plan_step) {
  return {.nanoseconds = nanoseconds,
          .run = [count, plan = std::move(plan_step)](const Task& task) {
            for (int64_t i = 0; i < count; ++i) plan(i).run(task);
          }};
}

}  // namespace foothill
