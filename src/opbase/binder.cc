#include "opbase/binder.h"

#include <algorithm>

#include "base/float_mode.h"

namespace foothill {
namespace {

// A tensor with no elements may still have a huge axis, which no kernel should walk.
void drop_work_if_outputs_are_empty(Plan& plan) {
  const auto is_written = [](const Operand& operand) {
    return is_output(operand.access) && operand.count() > 0;
  };
  if (!plan.work.gives_shapes && std::ranges::none_of(plan.operands, is_written)) {
    plan.work = {.in_place = true, .run = [](const Task& /*task*/) {}};
  }
}

}  // namespace

Binder::Binder(const OperatorSpec& spec, const Rules& rules, Plan& plan, size_t tensors)
    : spec_(spec), rules_(rules), plan_(plan) {
  std::fill_n(objects_.begin(), spec.parameters.size(), nullptr);
  plan.name = spec.name;
  // The arguments point into this vector, so it must not move.
  plan.operands.reserve(std::max<size_t>(tensors, 1));
}

const Parameter& Binder::accept(int parameter) const {
  const Parameter& declared = spec_.parameters[parameter];
  if (declared.must_be_null) {
    refuse("{} is given, but must be null: Foothill does not support it", declared.name);
  }
  return declared;
}

void Binder::start_list(int parameter) {
  accept(parameter);
  objects_[parameter] = plan_.operands.data() + plan_.operands.size();
  values_[parameter].members = 0;
}

Operand& Binder::add_operand(int parameter, const View& view, ByteRange extent) {
  const Parameter& declared = spec_.parameters[parameter];
  const auto slot = static_cast<int>(plan_.operands.size());
  Operand& operand =
      plan_.operands.emplace_back(view, declared.name, declared.access, slot, extent);
  if (declared.kind == ParameterKind::kTensorList) {
    operand.member = static_cast<int>(values_[parameter].members++);
  } else {
    objects_[parameter] = &operand;
  }
  return operand;
}

void Binder::check_tensor(int parameter, const View& view, size_t rank, bool has_extent) const {
  const Parameter& declared = accept(parameter);
  check_dtype(declared, view.dtype);
  check_format(declared, view.format);
  if (rank > kMaxRank) {
    refuse("{} has rank {}, but it must be at most {}", declared.name, rank, kMaxRank);
  }
  if (!has_extent) refuse("{} is {}, whose size overflows", declared.name, view.describe());
}

const Operand& Binder::add_tensor(int parameter, const View& view, size_t rank,
                                  const std::optional<ByteRange>& extent) {
  check_tensor(parameter, view, rank, extent.has_value());
  const Operand& operand = add_operand(parameter, view, *extent);
  if (is_output(operand.access)) check_strides_of_output(operand);
  return operand;
}

const Operand& Binder::add_open_output(int parameter) {
  return add_operand(parameter, {.rank = 1}, {});
}

void Binder::make_output(int parameter, int slot, std::span<const int64_t> shape,
                         aclDataType dtype) {
  Operand& operand = plan_.operands[slot];
  if (std::ranges::any_of(shape, [](int64_t length) { return length < 0; })) {
    refuse("{} would have shape {}, but no size may be negative", operand.name, list_text(shape));
  }
  View view{.dtype = dtype, .rank = shape.size() > kMaxRank ? 0 : static_cast<int>(shape.size())};
  std::copy_n(shape.begin(), view.rank, view.dims.begin());
  view = (*lay_out_)(view);
  const std::optional<ByteRange> extent = view.extent();
  check_tensor(parameter, view, shape.size(), extent.has_value());
  static_cast<View&>(operand) = view;
  operand.bytes = *extent;
}

void Binder::set_scalar(int parameter, const Scalar& scalar) {
  check_dtype(accept(parameter), scalar.dtype);
  objects_[parameter] = std::construct_at(&values_[parameter].scalar, scalar);
}

void Binder::set_scalars(int parameter, ScalarList scalars) {
  for (const Scalar& scalar : scalars) check_dtype(accept(parameter), scalar.dtype);
  set_array(parameter, std::make_shared<ScalarList>(std::move(scalars)));
}

void Binder::set_array(int parameter, std::shared_ptr<const void> array) {
  accept(parameter);
  objects_[parameter] = arrays_.emplace_back(std::move(array)).get();
}

void Binder::set_text(int parameter, const char* text) {
  accept(parameter);
  objects_[parameter] = text;
}

void Binder::set_number(int parameter, Number number) {
  objects_[parameter] = std::construct_at(&values_[parameter].number, number);
}

void Binder::refuse_out_of_range(int parameter, int64_t value) const {
  refuse("{} is {}, which is out of range", spec_.parameters[parameter].name, value);
}

void Binder::plan(const LayOut* lay_out) {
  for (size_t i = 0; i < spec_.parameters.size(); ++i) {
    if (!spec_.parameters[i].optional) require_not_null(objects_[i], spec_.parameters[i].name);
  }
  lay_out_ = lay_out;
  const DefaultFloatMode float_mode;
  plan_.work = spec_.plan(*this);
  drop_work_if_outputs_are_empty(plan_);
}

}  // namespace foothill
