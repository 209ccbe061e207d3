// The numbers of a planned call that a chip's limits are stated in. Each is NaN where the call has
// no such thing: the argument is null, or has no such axis or entry. They are doubles, so that
// arithmetic on them cannot overflow.
#pragma once

#include "base/export.h"
#include "opbase/binder.h"

namespace foothill {

// Arrays that come from Python have no format.
enum class FormatTags { kGiven, kAbsent };

class FOOTHILL_API CallFacts {
 public:
  CallFacts(const Binder& given, FormatTags tags) : given_(given), tags_(tags) {}

  // A tensor, the members of a list, or nothing.
  OperandList tensors(int parameter) const;

  double number(int parameter) const;

  // Of a tensor. A negative axis counts from the end.
  double dtype(int parameter) const;
  double format(int parameter) const;
  double rank(int parameter) const;
  double shape(int parameter, int axis) const;
  double longest_axis(int parameter) const;
  double elements(int parameter) const;
  double strided(int parameter) const;

  // Of a list of tensors.
  double length(int parameter) const;

  // Of an array of integers. A single entry stands for every axis.
  double entry(int parameter, int place) const;
  double greatest(int parameter) const;
  double entries_above_one(int parameter) const;

 private:
  const Binder& given_;
  FormatTags tags_;
};

}  // namespace foothill
