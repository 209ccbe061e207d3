// For each allocation, its uses by tasks that the host does not know to be done. Use it under
// checks_mutex().
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/function_ref.h"
#include "runtime/submission.h"

namespace foothill::check {

// One operand of one task.
struct Visit {
  std::shared_ptr<Submission> task;
  const OperandUse* operand;

  // Whether its touches are all known.
  bool is_settled() const { return !operand->is_only_bound() || task->has_finished; }
};

class AccessHistory {
 public:
  // A stream's visits must come in its order.
  void add(Visit visit);
  void forget(uint64_t allocation) { lanes_.erase(allocation); }
  // Lets go of what the host knows to be done, which may hold much memory.
  void forget_what_is_done();

  // Visits those that `later` does not come after, or all if it is null. Each stream's latest is
  // first.
  void for_each_unordered(uint64_t allocation, const Submission* later,
                          FunctionRef<void(const Visit&)> use);

 private:
  // One stream's visits.
  struct Lane {
    std::shared_ptr<Progress> stream;
    std::deque<Visit> visits;
    size_t added = 0;  // Since the repeats were last dropped.
    size_t kept = 0;

    void drop_done();
    void drop_repeats();
  };

  std::unordered_map<uint64_t, std::vector<Lane>> lanes_;
  // Allocations with visits that announce their touches.
  std::unordered_set<uint64_t> with_lists_;
};

AccessHistory& access_history();

}  // namespace foothill::check
