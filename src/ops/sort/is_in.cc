// Membership, where one side is a scalar. `assumeUnique` only promises that there are no repeats,
// and a comparison with one number has no use for that promise.
#include "opbase/steps.h"
#include "ops/comparison/plans.h"
#include "ops/reduce/plans.h"
#include "ops/sort/plans.h"

namespace foothill {

Work plan_is_in_tensor_scalar(const Operand& element, const Scalar& test_element,
                              bool /*assume_unique*/, bool invert, Output out) {
  return invert ? plan_ne_tensor(element, test_element, out)
                : plan_eq_tensor(element, test_element, out);
}

Work plan_is_in_scalar_tensor(const Scalar& element, const Operand& test_elements,
                              bool assume_unique, bool invert, Output out) {
  Steps steps;
  const Operand answers = steps.temporary(test_elements.shape(), ACL_BOOL);
  steps.add(plan_is_in_tensor_scalar(test_elements, element, assume_unique, invert, answers));
  steps.add(invert ? plan_all(answers, {}, false, out) : plan_any(answers, {}, false, out));
  return steps.finish();
}

}  // namespace foothill
