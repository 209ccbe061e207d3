// The times and epochs that anything can still be ordered after.
//
// A touch is only ever compared with those, or with ones that are yet to come. So nothing can tell
// apart the touches between two landmarks, and their records may merge.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ascendc/core/core_order.h"

namespace foothill::ascendc {

class Landmarks {
 public:
  explicit Landmarks(const Cluster& cluster);

  // Moves the touch back to just after the landmarks before it.
  void round(Touch& touch) const;

  // The steps that finding them took.
  size_t effort() const { return effort_; }

 private:
  using ByCore = std::unordered_map<int, std::vector<uint32_t>>;

  void add(const Release& release);
  void add(const std::vector<Time>* times);
  void add_epochs_of(const Core& core);

  ByCore times_;
  ByCore epochs_;
  std::unordered_set<const std::vector<Time>*> seen_;
  size_t effort_ = 0;
};

}  // namespace foothill::ascendc
