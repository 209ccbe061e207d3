#include "ops/arithmetic/family.h"

#include <limits>

#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/loop.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "ops/arithmetic/plans.h"

namespace foothill {
namespace {

using enum Arithmetic;

// One formula, on operands that promote to `common`.
class Formula {
 public:
  Formula(Arithmetic formula, aclDataType common, int tensors)
      : formula_(formula),
        common_(common),
        computing_(computing_type(common)),
        pipeline_(bits_of(computing_), tensors) {
    pipeline_.add(arithmetic_kernel(formula, computing_), bits_of(computing_));
  }

  aclDataType common() const { return common_; }

  void set_attribute(int index, const Scalar& value) {
    pipeline_.attributes().set(index, code_of(value, computing_));
  }

  Work map(const Operand& self, const Operand& out) {
    require_same_shape(out, self);
    return map_elements(finished(self, out), {&self}, out);
  }

  Work map(const Operand& self, Other other, const Operand& out) {
    if (other.scalar != nullptr) {
      // As in PyTorch, FLOAT16 0.3 equals the scalar 0.3.
      const bool rounds = compares() && category_of(common_) == Category::kFloat;
      const Scalar value = rounds ? converted(*other.scalar, common_) : *other.scalar;
      set_constant_input(pipeline_, bits_of(computing_), code_of(value, computing_));
      return map(self, out);
    }
    require_broadcast_shape(out, {&self, other.tensor});
    convert_input(pipeline_, 1, other.tensor->dtype, computing_);
    const Operand first = broadcast_to(self, out);
    const Operand second = broadcast_to(*other.tensor, out);
    return map_elements(finished(self, out), {&first, &second}, out);
  }

 private:
  bool compares() const { return formula_ == kEqual || formula_ == kGreater; }

  const Pipeline& finished(const Operand& self, const Operand& out) {
    if (!compares() && category_of(out.dtype) < category_of(common_)) {
      refuse("{} has dtype {}, which cannot hold the result, a {}", out.name, name_of(out.dtype),
             name_of(common_));
    }
    convert_input(pipeline_, 0, self.dtype, computing_);
    // Floats are rounded once. Integers first wrap as their own type does.
    const aclDataType result = computing_ == ACL_INT64 ? common_ : computing_;
    append_conversion(pipeline_, computing_, result);
    append_conversion(pipeline_, result, out.dtype);
    return pipeline_;
  }

  Arithmetic formula_;
  aclDataType common_;
  aclDataType computing_;
  Pipeline pipeline_;
};

Formula formula_of_two(Arithmetic formula, const Operand& self, Other other) {
  aclDataType common = promoted(std::array<Input, 2>{
      self, other.tensor != nullptr ? Input(*other.tensor) : Input(*other.scalar)});
  if (formula == kDiv && category_of(common) != Category::kFloat) common = ACL_FLOAT;
  return {formula, common, other.tensor != nullptr ? 2 : 1};
}

Work add_with_sign(const Operand& self, Other other, const Scalar& alpha, bool subtracts,
                   const Operand& out) {
  Formula sum = formula_of_two(kAdd, self, other);
  if (subtracts && sum.common() == ACL_BOOL)
    refuse("{} is BOOL, which has no subtraction", self.name);
  const auto real = value_of<double>(alpha);
  if (category_of(sum.common()) == Category::kFloat) {
    sum.set_attribute(0, scalar_of(subtracts ? -real : real));
  } else {
    // Clients pass 1 as a FLOAT whatever the tensors are.
    const auto whole = value_of<int64_t>(alpha);
    if (static_cast<double>(whole) != real) {
      refuse("alpha is {}, but must be a whole number for {} operands", real,
             name_of(sum.common()));
    }
    sum.set_attribute(0, scalar_of<int64_t>(subtracts ? -static_cast<uint64_t>(whole) : whole));
  }
  return sum.map(self, other, out);
}

}  // namespace

Work map_number(Arithmetic formula, const Operand& self, const Operand& out) {
  return Formula(formula, self.dtype, 1).map(self, out);
}

Work map_numbers(Arithmetic formula, const Operand& self, Other other, const Operand& out) {
  return formula_of_two(formula, self, other).map(self, other, out);
}

Work add_multiple(const Operand& self, Other other, const Scalar& alpha, const Operand& out) {
  return add_with_sign(self, other, alpha, false, out);
}

Work subtract_multiple(const Operand& self, Other other, const Scalar& alpha, const Operand& out) {
  return add_with_sign(self, other, alpha, true, out);
}

Work clamp_between(const Operand& self, const Scalar* min, const Scalar* max, const Operand& out) {
  if (min == nullptr && max == nullptr) refuse("min and max are both null, but one must be given");
  aclDataType common = self.dtype;
  for (const Scalar* bound : {min, max}) {
    if (bound != nullptr)
      common = common_type(common, promoted(std::array<Input, 2>{self, *bound}));
  }
  Formula clamp(kClamp, common, 1);
  // An infinity saturates to the end of INT64.
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  clamp.set_attribute(0, min != nullptr ? *min : scalar_of(-kInfinity));
  clamp.set_attribute(1, max != nullptr ? *max : scalar_of(kInfinity));
  return clamp.map(self, out);
}

Work plan_relu(const Operand& self, const Operand& out) {
  const Scalar zero = scalar_of<int64_t>(0);
  return clamp_between(self, &zero, nullptr, out);
}

Work plan_inplace_threshold(const Operand& self_ref, const Scalar& threshold, const Scalar& value) {
  Formula formula(kThreshold, self_ref.dtype, 1);
  formula.set_attribute(0, threshold);
  formula.set_attribute(1, value);
  return formula.map(self_ref, self_ref);
}

}  // namespace foothill
