// The numbers that a real type holds. A long double holds every integer and every float exactly.
#pragma once

#include "base/dtype.h"

namespace foothill {

class NumberLine {
 public:
  explicit NumberLine(aclDataType dtype);

  long double least() const { return least_; }
  long double most() const { return most_; }
  // It holds every whole number from 0 to this.
  long double last_consecutive() const;

  // The nearest of its numbers in that direction, for a value within its range.
  long double rounded_down(long double value) const;
  long double rounded_up(long double value) const { return -rounded_down(-value); }

 private:
  long double least_;
  long double most_;
  int digits_ = 64;
  int least_step_exponent_ = 0;
};

}  // namespace foothill
