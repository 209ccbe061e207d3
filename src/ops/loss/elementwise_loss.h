// The losses that have one term for each element of some tensors, which broadcast.
#pragma once

#include <initializer_list>

#include "loops/elementwise/formula.h"

namespace foothill {

// The terms that `formula` makes of the inputs, or their mean or sum.
Work plan_loss(const Formula& formula, std::initializer_list<Input> inputs, int64_t reduction,
               Output out);

// The shape of such a loss's terms, and what the gradient of each is multiplied by.
class LossGradient {
 public:
  // `inputs` are the loss's tensors. Null stands for one that is absent.
  LossGradient(const Operand& grad_output, std::initializer_list<const Operand*> inputs,
               int64_t reduction);

  // One over the number of terms for a mean, and otherwise 1.
  Scalar share() const { return scalar_of(share_); }

  // The gradient of `variable`. A given output has the shape of the terms, or else that of
  // `variable`, and then gets the sum over the terms that share an element.
  Work plan(const Formula& formula, std::initializer_list<Input> inputs, const Operand& variable,
            Output out) const;

 private:
  View terms_;
  double share_ = 1;
};

}  // namespace foothill
