// Work that is made of other work, on the same task. None of it runs in place, so the task first
// copies an input that an output lies on.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "base/export.h"
#include "runtime/plan.h"

namespace foothill {

// Steps that run in the order in which they are added, over the caller's tensors and temporaries.
class FOOTHILL_API Steps {
 public:
  // A contiguous tensor for the steps that are added from now on. It starts with any values.
  Operand temporary(std::span<const int64_t> shape, aclDataType dtype);
  // No later step uses it, so a later temporary may have its memory.
  void release(const Operand& temporary);

  // A temporary with no view. Returns its slot.
  int temporary_bytes(int64_t bytes);
  void grow(int slot, int64_t bytes);

  void add(Work step) { steps_.push_back(std::move(step)); }

  // The memory that the temporaries need together.
  int64_t bytes() const;

  // Each run takes that memory from the pool. The object is spent.
  Work finish();
  // As finish, but the memory is the operand in `workspace_slot`.
  Work finish_in(int workspace_slot);

 private:
  struct Temporary {
    int slot;
    int64_t bytes;
    size_t first_step;
    size_t end_step = std::numeric_limits<size_t>::max();
    int64_t offset = 0;
  };

  Temporary& in_slot(int slot);
  std::vector<Temporary> laid_out() const;

  std::vector<Work> steps_;
  std::vector<Temporary> temporaries_;
};

// Steps that need no temporary.
FOOTHILL_API Work in_turn(std::vector<Work> steps);

// For steps that may be too many to keep. Each is planned when its turn comes, and must not fail.
FOOTHILL_API Work in_turn(int64_t count, double nanoseconds,
                          std::function<Work(int64_t)> plan_step);

// For work on views that are not the call's own, such as a slice of an input.
inline Work not_in_place(Work work) {
  work.in_place = false;
  return work;
}

// With offset 0. Fails for a shape that no tensor can have.
FOOTHILL_API View contiguous_view(std::span<const int64_t> shape, aclDataType dtype,
                                  aclFormat format = ACL_FORMAT_ND);

}  // namespace foothill
