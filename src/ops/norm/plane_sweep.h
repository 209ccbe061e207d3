// The loop of the batch norms and the group norm. A plane is the elements of a tensor [N, C, ...]
// that share their terms: a channel, or one sample's channel. A sweep sums each plane, lets its
// caller turn the sums into terms, and then writes the results while the planes are in the cache.
#pragma once

#include <optional>

#include "runtime/task.h"

namespace foothill {

// Some neighbouring planes. Each array has an entry for each, which means nothing until it is set.
struct PlaneStates {
  int64_t first;  // The first one's number.
  int64_t count;
  double* mean;
  double* rstd;
  double* plain;
  double* products;
  // The result is (x - mean) * slope + shift, plus dy * gain if there is a dy.
  double* slope;
  double* shift;
  double* gain;
};

enum class PlaneSumming {
  kNothing,
  // Gives each plane its group's `mean`. The first of each group gets as `products` the sum of the
  // squared distances from it.
  kMoments,
  kGradients,  // From `mean` and `rstd`, gives the sums of dy and of dy * (x - mean).
};

// The tensors have one shape.
struct PlaneSweep {
  // Is given some whole groups of planes. Threads call it side by side, and a sweep of gradients
  // may do so twice for a plane.
  using Visit = FunctionRef<void(const PlaneStates&)>;

  PlaneSumming summing;
  Operand x;
  std::optional<Operand> dy = {};
  std::optional<Operand> out = {};
  bool by_sample = false;  // Then the planes are numbered as [N, C].
  int64_t group = 1;       // How many neighbouring planes are settled together.
  bool in_double = false;  // It also computes in double if one of the tensors is DOUBLE.

  double nanoseconds() const;
  // `prepare` gives new states what is known before the sums, and `settle` gives them their terms.
  // The states stay with one thread where they can, since sharing them costs as much as a small
  // plane does. An empty tensor's planes must be those of its channels, and their sums are 0.
  void run(const Task& task, Visit prepare, Visit settle) const;
};

}  // namespace foothill
