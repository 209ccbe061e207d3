#pragma once

#include <memory>

#include "runtime/submission.h"

namespace foothill::check {

// One operand of one task.
struct Visit {
  static Visit of(const std::shared_ptr<Submission>& task, const OperandUse& operand) {
    return {task, {task, &operand}, task->position};
  }

  // Whether its touches are all known.
  bool is_settled() const { return !operand->is_only_bound() || task->has_finished; }

  std::shared_ptr<Submission> task;  // Or an earlier one, from the same place in the program.
  std::shared_ptr<const OperandUse> operand;
  uint64_t position;
};

// A visit that is kept for long. If it differs from another only in its place, as the rows of a
// cache do, it can keep just the distance and let go of its own task.
struct StoredVisit {
  static StoredVisit of(const Visit& visit) {
    return {visit.task, visit.operand.get(), 0, visit.position};
  }

  Visit visit() const;
  // Of its bound.
  ByteRange extent() const;

  // Equal for those that can share a description.
  size_t hash_of_description() const;
  // Returns whether it could. Both must be of one stream.
  bool share_description_of(const StoredVisit& other);

  std::shared_ptr<Submission> task;
  const OperandUse* operand;
  int64_t shift;  // From the operand's bytes to this visit's.
  uint64_t position;
};

// A hash and an equality. Equal visits touch the same bytes in the same way.
struct SameTouches {
  size_t operator()(const StoredVisit* stored) const;
  bool operator()(const StoredVisit* left, const StoredVisit* right) const;
};

}  // namespace foothill::check
