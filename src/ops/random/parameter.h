// A distribution's parameter: one number, or a tensor that is broadcast to the result.
#pragma once

#include <algorithm>
#include <memory>

#include "loops/elementwise/broadcast.h"
#include "ops/random/stretches.h"

namespace foothill {

class DistributionParameter {
 public:
  explicit DistributionParameter(double number) : number_(number) {}
  DistributionParameter(const Operand& tensor, const Operand& result)
      : rows_(std::make_shared<Rows>(in_order(broadcast_to(tensor, result), ACL_DOUBLE))) {}

  // Its value for each element.
  const double* read(const Stretch& stretch, Stretch::Area area) const {
    if (rows_) return stretch.read<double>(*rows_, area);
    auto* copies = stretch.scratch().area<double>(area);
    std::fill_n(copies, stretch.count(), number_);
    return copies;
  }

 private:
  double number_ = 0;
  std::shared_ptr<const Rows> rows_;
};

}  // namespace foothill
