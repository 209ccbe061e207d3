#include "ops/loss/elementwise_loss.h"

#include <algorithm>
#include <vector>

#include "loops/elementwise/broadcast.h"
#include "loops/promotion.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/loss/reduction.h"

namespace foothill {
namespace {

std::vector<const Operand*> tensors_among(std::initializer_list<Input> inputs) {
  std::vector<const Operand*> tensors;
  for (const Input& input : inputs) {
    if (input.tensor() != nullptr) tensors.push_back(input.tensor());
  }
  return tensors;
}

}  // namespace

Work plan_loss(const Formula& formula, std::initializer_list<Input> inputs, int64_t reduction,
               Output out) {
  if (reduction_from(reduction) == Reduction::kNone) return map(formula, inputs, {out});
  const aclDataType dtype = promoted(inputs);
  const View all = broadcast_shape(tensors_among(inputs));
  const auto reduce = reduction_from(reduction) == Reduction::kMean ? mean_along : sum_along;
  Steps steps;
  const Operand terms = steps.temporary(all.shape(), computing_type(dtype));
  steps.add(map(formula, inputs, {terms}));
  steps.add(reduce(terms, Axes::kAll, reduced_output(out, terms, Axes::kAll, false, dtype)));
  return steps.finish();
}

LossGradient::LossGradient(const Operand& grad_output, std::initializer_list<const Operand*> inputs,
                           int64_t reduction) {
  std::vector<const Operand*> tensors(inputs);
  std::erase(tensors, nullptr);
  if (reduction_from(reduction) == Reduction::kMean) {
    const View loss_terms = broadcast_shape(tensors);
    for (const int64_t length : loss_terms.shape()) share_ /= static_cast<double>(length);
  }
  tensors.push_back(&grad_output);
  terms_ = broadcast_shape(tensors);
}

Work LossGradient::plan(const Formula& formula, std::initializer_list<Input> inputs,
                        const Operand& variable, Output out) const {
  const Operand& result = out.given_or(variable.shape(), variable.dtype);
  if (std::ranges::equal(result.shape(), terms_.shape())) return map(formula, inputs, {result});
  require_same_shape(result, variable);
  Steps steps;
  const Operand terms = steps.temporary(terms_.shape(), computing_type(result.dtype));
  steps.add(map(formula, inputs, {terms}));
  steps.add(sum_along(terms, repeated_axes(terms, variable), result));
  return steps.finish();
}

}  // namespace foothill
