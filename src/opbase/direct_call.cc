#include "opbase/direct_call.h"

#include <algorithm>
#include <cstring>

#include "base/float_mode.h"
#include "opbase/empty_outputs.h"

namespace foothill {
namespace {

template <class T>
Scalar scalar_of(aclDataType dtype, const Number& number, const char* name) {
  const T value = number_as<T>(number, name);
  Scalar scalar{dtype};
  std::memcpy(scalar.bytes.data(), &value, sizeof(value));
  return scalar;
}

// In the widest type that the parameter takes.
Scalar scalar_for(const Parameter& parameter, const Number& number) {
  if (std::holds_alternative<int64_t>(number) && parameter.dtypes.contains(ACL_INT64)) {
    return scalar_of<int64_t>(ACL_INT64, number, parameter.name);
  }
  return parameter.dtypes.contains(ACL_DOUBLE)
             ? scalar_of<double>(ACL_DOUBLE, number, parameter.name)
             : scalar_of<float>(ACL_FLOAT, number, parameter.name);
}

}  // namespace

DirectCall::DirectCall(const DirectOperator& callee, const Rules& rules)
    : callee_(callee), spec_(*callee.spec) {
  check_chip_has(spec_, rules);
  arguments_.rules = rules;
  std::fill_n(arguments_.values.begin(), spec_.parameters.size(), nullptr);
  plan_.name = spec_.name;
  // The arguments point into this vector, so it must not move.
  plan_.operands.reserve(spec_.parameters.size());
}

void DirectCall::set_tensor(int parameter, aclDataType dtype, std::span<const int64_t> shape,
                            std::span<const int64_t> strides, void* data) {
  View view{.dtype = dtype, .rank = shape.size() > kMaxRank ? 0 : static_cast<int>(shape.size())};
  std::copy_n(shape.begin(), view.rank, view.dims.begin());
  std::copy_n(strides.begin(), view.rank, view.strides.begin());
  add_operand(parameter, view, shape.size(), data);
}

void DirectCall::set_tensor(int parameter, const View& view, void* data) {
  add_operand(parameter, view, view.rank, data);
}

void DirectCall::add_operand(int parameter, const View& view, size_t rank, void* data) {
  arguments_.values[parameter] = &add_checked_operand(plan_, spec_, spec_.parameters[parameter],
                                                      arguments_.rules, view, rank, view.extent());
  set_data(parameter, data);
}

void DirectCall::set_data(int parameter, void* data) {
  data_[operand(parameter)->slot] = static_cast<std::byte*>(data);
}

void DirectCall::set_integers(int parameter, IntArray values) {
  arguments_.values[parameter] = &integers_.emplace_front(std::move(values));
}

void DirectCall::set_number(int parameter, Number value) {
  const Parameter& declared = spec_.parameters[parameter];
  if (declared.kind == ParameterKind::kScalar) {
    const Scalar& scalar = scalars_.emplace_front(scalar_for(declared, value));
    check_dtype(spec_, declared, arguments_.rules, scalar.dtype);
    arguments_.values[parameter] = &scalar;
  } else {
    arguments_.values[parameter] = &(numbers_[parameter] = value);
  }
}

void DirectCall::require_inputs() const {
  for (size_t i = 0; i < spec_.parameters.size(); ++i) {
    const Parameter& parameter = spec_.parameters[i];
    if (!parameter.optional && parameter.access != Access::kWrite) {
      require_not_null(arguments_.values[i], parameter.name);
    }
  }
}

View DirectCall::result(int parameter) const {
  require_inputs();
  const std::optional<View> view = callee_.result(arguments_, parameter);
  if (!view) fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null", spec_.parameters[parameter].name);
  return *view;
}

double DirectCall::plan() {
  require_inputs();
  const DefaultFloatMode float_mode;
  plan_.work = callee_.plan(arguments_);
  drop_work_if_outputs_are_empty(plan_);
  return plan_.work.nanoseconds;
}

void DirectCall::run() {
  // The task does not outlive this call, so it need not own the plan.
  Task::run_step({std::shared_ptr<void>(), &plan_}, [&](int slot) { return data_[slot]; });
}

}  // namespace foothill
