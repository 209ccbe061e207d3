// The foreach operators whose scalars lie in a tensor. Only the running task can read those, so it
// plans the work for their values.
#include <algorithm>
#include <functional>

#include "loops/scalars.h"
#include "loops/variants.h"
#include "ops/arithmetic/plans.h"
#include "ops/clamp/plans.h"
#include "ops/foreach/plans.h"
#include "ops/foreach/round_off.h"
#include "ops/power/plans.h"
#include "runtime/task.h"

namespace foothill {
namespace {

// `scalars` has one axis. Planning with ones checks the other arguments at once, and gives the
// cost.
Work with_values_of(const Operand& scalars, std::function<Work(const ScalarList&)> plan) {
  Work work = plan(ScalarList(scalars.count(), converted(scalar_of(1.0), scalars.dtype)));
  work.run = [scalars, plan = std::move(plan)](const Task& task) {
    const int64_t bytes = bytes_of(scalars.dtype);
    const std::byte* first = task.data(scalars.slot) + scalars.offset * bytes;
    ScalarList values(scalars.count(), Scalar{scalars.dtype});
    for (int64_t i = 0; i < scalars.count(); ++i) {
      std::copy_n(first + i * scalars.byte_stride(0), bytes, values[i].bytes.begin());
    }
    plan(values).run(task);
  };
  return work;
}

// Its one element, once for each place in the lists.
Operand repeated(Operand scalar, size_t places) {
  if (scalar.count() != 1) {
    refuse("{} has shape {}, but must have one element", scalar.name, list_text(scalar.shape()));
  }
  scalar.rank = 1;
  scalar.dims[0] = static_cast<int64_t>(places);
  scalar.strides[0] = 0;
  return scalar;
}

Operand one_for_each(const Operand& scalars, size_t places) {
  require_shape(scalars, std::array{static_cast<int64_t>(places)}, "the length of the lists");
  return scalars;
}

std::vector<Operand> kept(OperandList list) { return {list.begin(), list.end()}; }

std::vector<Operand> kept(const OutputList& list) {
  std::vector<Operand> members;
  members.reserve(list.size());
  for (size_t i = 0; i < list.size(); ++i) members.push_back(list[i].given());
  return members;
}

using PlanOfOne = Work (*)(const Operand&, const Scalar&, Output);
using PlanOfTwo = Work (*)(const Operand&, const Operand&, const Scalar&, Output);
using PlanOfThree = Work (*)(const Operand&, const Operand&, const Operand&, const Scalar&, Output);

Work over_one_list(OperandList x, const Operand& scalar, const OutputList& out, PlanOfOne plan) {
  return with_values_of(
      repeated(scalar, x.size()), [x = kept(x), out = kept(out), plan](const ScalarList& values) {
        return for_each_member({{"x", x.size()}, {"out", out.size()}},
                               [&](size_t i) { return plan(x[i], values[i], out[i]); });
      });
}

Work over_two_lists(OperandList x1, OperandList x2, const Operand& scalar, const OutputList& out,
                    PlanOfTwo plan) {
  return with_values_of(repeated(scalar, x1.size()), [x1 = kept(x1), x2 = kept(x2), out = kept(out),
                                                      plan](const ScalarList& values) {
    return for_each_member({{"x1", x1.size()}, {"x2", x2.size()}, {"out", out.size()}},
                           [&](size_t i) { return plan(x1[i], x2[i], values[i], out[i]); });
  });
}

Work over_three_lists(OperandList x1, OperandList x2, OperandList x3, const Operand& scalars,
                      const OutputList& out, PlanOfThree plan) {
  return with_values_of(scalars, [x1 = kept(x1), x2 = kept(x2), x3 = kept(x3), out = kept(out),
                                  plan](const ScalarList& values) {
    return for_each_member(
        {{"x1", x1.size()}, {"x2", x2.size()}, {"x3", x3.size()}, {"out", out.size()}},
        [&](size_t i) { return plan(x1[i], x2[i], x3[i], values[i], out[i]); });
  });
}

}  // namespace

Work plan_foreach_add_scalar(OperandList x, const Operand& scalar, const OutputList& out) {
  return over_one_list(x, scalar, out, [](const Operand& self, const Scalar& value, Output result) {
    return plan_add(self, value, scalar_of(int64_t{1}), result);
  });
}

Work plan_foreach_sub_scalar(OperandList x, const Operand& scalar, const OutputList& out) {
  return over_one_list(x, scalar, out, [](const Operand& self, const Scalar& value, Output result) {
    return plan_sub(self, value, scalar_of(int64_t{1}), result);
  });
}

Work plan_foreach_mul_scalar(OperandList x, const Operand& scalar, const OutputList& out) {
  return over_one_list(x, scalar, out, [](const Operand& self, const Scalar& value, Output result) {
    return plan_mul(self, value, result);
  });
}

Work plan_foreach_div_scalar(OperandList x, const Operand& scalar, const OutputList& out) {
  return over_one_list(x, scalar, out, [](const Operand& self, const Scalar& value, Output result) {
    return plan_div(self, value, result);
  });
}

Work plan_foreach_pow_scalar(OperandList x, const Operand& scalar, const OutputList& out) {
  return over_one_list(x, scalar, out, plan_pow_tensor_scalar);
}

Work plan_foreach_maximum_scalar(OperandList x, const Operand& scalar, const OutputList& out) {
  return over_one_list(x, scalar, out, plan_clamp_min);
}

Work plan_foreach_minimum_scalar(OperandList x, const Operand& scalar, const OutputList& out) {
  return over_one_list(x, scalar, out, plan_clamp_max);
}

Work plan_foreach_round_off_number(OperandList x, const Operand& round_mode,
                                   const OutputList& out) {
  return over_one_list(x, round_mode, out, round_off);
}

Work plan_foreach_add_list(OperandList x1, OperandList x2, const Operand& alpha,
                           const OutputList& out) {
  return over_two_lists(x1, x2, alpha, out,
                        [](const Operand& self, const Operand& other, const Scalar& value,
                           Output result) { return plan_add(self, other, value, result); });
}

Work plan_foreach_sub_list(OperandList x1, OperandList x2, const Operand& alpha,
                           const OutputList& out) {
  return over_two_lists(x1, x2, alpha, out,
                        [](const Operand& self, const Operand& other, const Scalar& value,
                           Output result) { return plan_sub(self, other, value, result); });
}

Work plan_foreach_addcmul_scalar(OperandList x1, OperandList x2, OperandList x3,
                                 const Operand& scalar, const OutputList& out) {
  return over_three_lists(x1, x2, x3, repeated(scalar, x1.size()), out, plan_addcmul);
}

Work plan_foreach_addcmul_scalar_list(OperandList x1, OperandList x2, OperandList x3,
                                      const Operand& scalars, const OutputList& out) {
  return over_three_lists(x1, x2, x3, one_for_each(scalars, x1.size()), out, plan_addcmul);
}

Work plan_foreach_addcdiv_scalar(OperandList x1, OperandList x2, OperandList x3,
                                 const Operand& scalar, const OutputList& out) {
  return over_three_lists(x1, x2, x3, repeated(scalar, x1.size()), out, plan_addcdiv);
}

Work plan_foreach_addcdiv_scalar_list(OperandList x1, OperandList x2, OperandList x3,
                                      const Operand& scalars, const OutputList& out) {
  return over_three_lists(x1, x2, x3, one_for_each(scalars, x1.size()), out, plan_addcdiv);
}

}  // namespace foothill
