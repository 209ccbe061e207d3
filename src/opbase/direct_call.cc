#include "opbase/direct_call.h"

#include <algorithm>

#include "opbase/chip_refusal.h"
#include "runtime/task.h"

namespace foothill {

const Operand& DirectCall::add_tensor(int parameter, aclDataType dtype,
                                      std::span<const int64_t> shape,
                                      std::span<const int64_t> strides, void* data) {
  View view{.dtype = dtype, .rank = shape.size() > kMaxRank ? 0 : static_cast<int>(shape.size())};
  std::copy_n(shape.begin(), view.rank, view.dims.begin());
  std::copy_n(strides.begin(), view.rank, view.strides.begin());
  const Operand& operand = binder_.add_tensor(parameter, view, shape.size(), view.extent());
  set_data(operand, data);
  return operand;
}

const Operand& DirectCall::add_tensor(int parameter, const View& view, void* data) {
  return add_tensor(parameter, view.dtype, view.shape(), view.strides, data);
}

double DirectCall::plan(Binder::LayOut lay_out) {
  binder_.plan(&lay_out);
  if (const Chip* chip = binder_.rules().chip) {
    if (const auto refusal = refusal_by(*chip, binder_, FormatTags::kAbsent)) throw Error(*refusal);
  }
  return plan_.work.nanoseconds;
}

void DirectCall::run() {
  // The task does not outlive this call, so it need not own the plan.
  Task::run_step({std::shared_ptr<void>(), &plan_}, [&](int slot) { return data_[slot]; });
}

}  // namespace foothill
