#include "ascendc/front_end/kernel_call.h"

#include <algorithm>
#include <set>

#include "ascendc/front_end/kernel_step.h"
#include "ascendc/host/platform.h"
#include "base/checks.h"
#include "base/diagnosis.h"
#include "base/report.h"
#include "opdev/common_types.h"
#include "runtime/context.h"

namespace foothill::ascendc {
namespace {

using ArgumentKind = detail::TensorArgument::Kind;

void warn(Check check, const std::string& message, std::vector<std::string> notes = {}) {
  if (is_on(check)) {
    print_report({Severity::kWarning, std::string(name_of(check)), message, std::move(notes)});
  }
}

// A client may only look at the status, which says little.
void warn_of_failure(FunctionRef<void()> host_function) {
  try {
    host_function();
  } catch (...) {
    warn(Check::kTilingFailure, current_error().what());
    throw;
  }
}

const Definition& definition_on(const Registry& registry, const char* type, const Chip& chip) {
  const Definition& definition = registry.definition(type, chip.family);
  if (!definition.has_config_for(chip.family)) {
    fail(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "the chip is {}, but {} has AddConfig only for {}",
         chip.name, definition.type, join(definition.configs, " and "));
  }
  const Chip* built_for = registry.built_for != nullptr ? find_chip(registry.built_for) : &chip;
  const auto is_alike = [&] {
    return profile_of(built_for->family).architecture == profile_of(chip.family).architecture &&
           std::ranges::equal(registry.definition(type, built_for->family).tensors(),
                              definition.tensors(), [](auto* left, auto* right) {
                                return left->dtypes == right->dtypes &&
                                       left->formats == right->formats;
                              });
  };
  if (built_for->family != chip.family && !is_alike()) {
    fail(ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
         "the chip is {0}, but {1} was built for {2}: rebuild it with --soc {0}", chip.name,
         definition.type, built_for->name);
  }
  return definition;
}

bool is_plain(aclFormat format) { return !op::IsPrivateFormat(op::ToOpFormat(format)); }

// Inference may leave sizes open, and a single element is the same at any rank.
bool agrees(const gert::Shape& inferred, const gert::Shape& shape) {
  if (inferred == gert::Shape{ge::UNKNOWN_DIM_NUM}) return true;
  if (inferred.GetShapeSize() == 1 && shape.GetShapeSize() == 1) return true;
  return std::ranges::equal(
      op::ToShapeVector(inferred), op::ToShapeVector(shape),
      [](int64_t wanted, int64_t size) { return wanted == size || wanted == ge::UNKNOWN_DIM; });
}

}  // namespace

KernelCall::KernelCall(StepList& steps, const char* type, const detail::KernelArguments& arguments,
                       bool are_callers_own)
    : steps_(steps),
      chip_(steps.registry().chip()),
      definition_(definition_on(steps.registry(), type, chip_)),
      attributes_(arguments.attributes) {
  const auto nth = [&](const std::vector<detail::TensorArgument>& given,
                       const std::vector<TensorSpec>& specs, size_t position, const char* noun) {
    if (given.size() > specs.size()) {
      refuse("{} {} are given, but {} has {}", given.size(), noun, definition_.type, specs.size());
    }
    return position < given.size() ? given[position] : nullptr;
  };
  for (size_t i = 0; i < definition_.inputs.size(); ++i) {
    arguments_.push_back(read(definition_.inputs[i],
                              nth(arguments.inputs, definition_.inputs, i, "inputs"), false,
                              are_callers_own));
  }
  for (size_t i = 0; i < definition_.outputs.size(); ++i) {
    const TensorSpec& spec = definition_.outputs[i];
    const detail::TensorArgument given = nth(arguments.outputs, definition_.outputs, i, "outputs");
    const int updated = definition_.input_updated_by(spec);
    arguments_.push_back(updated >= 0 && given.handle == nullptr
                             ? Argument{&spec, arguments_[updated].values}
                             : read(spec, given, true, are_callers_own));
    for (const StepValue& value : arguments_.back().values)
      steps.require_writable(value, spec.name);
  }
}

KernelCall::Argument KernelCall::read(const TensorSpec& spec, detail::TensorArgument given,
                                      bool is_output, bool is_parameter) {
  const bool is_list = given.kind == ArgumentKind::kList;
  const bool is_on_host = !is_list && given.kind != ArgumentKind::kTensor;
  std::vector<int> blocks;
  if (is_parameter && !is_on_host) blocks = steps_.add_parameter(spec.name, given, is_output);
  if (spec.option != ops::OPTIONAL) require_not_null(given.handle, spec.name.c_str());
  if (given.handle == nullptr) return {&spec};
  if (is_list != (spec.option == ops::DYNAMIC)) {
    refuse("{} is {}DYNAMIC, so it must {}be an aclTensorList", spec.name, is_list ? "not " : "",
           is_list ? "not " : "");
  }
  if (is_on_host) return {&spec, {steps_.add_constant(given, spec.name, ACL_DT_UNDEFINED)}, true};

  const std::vector<const aclTensor*> tensors =
      is_list ? *look_up(static_cast<const aclTensorList*>(given.handle), spec.name.c_str())
              : std::vector{static_cast<const aclTensor*>(given.handle)};
  blocks.resize(tensors.size(), -1);
  Argument argument{&spec};
  for (size_t i = 0; i < tensors.size(); ++i) {
    const std::string name = is_list ? text("{}[{}]", spec.name, i) : spec.name;
    argument.values.push_back(steps_.value_of(tensors[i], name, is_output, blocks[i]));
  }
  return argument;
}

// 0 if the column does not take the arguments. Otherwise, the higher the more is exact.
int KernelCall::fit_of(int column) const {
  int fit = 1;
  for (const Argument& argument : arguments_) {
    const aclDataType dtype = op::ToAclDataType(argument.spec->dtypes[column]);
    const aclFormat format = op::ToAclFormat(argument.spec->formats[column]);
    for (const StepValue& value : argument.values) {
      if (value.view.dtype != dtype && !argument.adapts) return 0;
      if (value.view.format != format && !(is_plain(value.view.format) && is_plain(format))) {
        return 0;
      }
      fit += (value.view.dtype == dtype ? 1 : 0) + (value.view.format == format ? 1 : 0);
    }
  }
  return fit;
}

void KernelCall::refuse_dtypes() const {
  std::vector<std::string> given;
  for (const Argument& argument : arguments_) {
    std::set<std::string> accepted;
    for (const ge::DataType dtype : argument.spec->dtypes) {
      accepted.insert(name_of(op::ToAclDataType(dtype)));
    }
    for (const StepValue& value : argument.values) {
      const std::string dtype = name_of(value.view.dtype);
      if (!argument.adapts && !accepted.contains(dtype)) {
        refuse("{} has dtype {}, but it must be {}", argument.spec->name, dtype,
               join({accepted.begin(), accepted.end()}, " or "));
      }
      given.push_back(text("{} {} {}", argument.spec->name, dtype, name_of(value.view.format)));
    }
  }
  refuse("the tensors are {}, but {} defines no such combination of dtypes and formats",
         join(given), text_of(arguments_[0].spec->place));
}

void KernelCall::choose_column() {
  // Of columns that fit equally, as when an optional tensor is absent, any that was built will do.
  std::pair<int, bool> best(0, true);
  for (int column = 0; column < definition_.columns; ++column) {
    const int fit = fit_of(column);
    if (fit < std::max(best.first, 1)) continue;
    const std::pair merit(fit, steps_.registry().kernel(definition_, column) != nullptr);
    if (merit <= best) continue;
    best = merit;
    column_ = column;
  }
  if (column_ < 0) refuse_dtypes();
  for (Argument& argument : arguments_) {
    if (!argument.adapts) continue;
    StepValue& value = argument.values[0];
    value = steps_.add_constant(steps_.host_values(value), value.view.count(), value.view.dtype,
                                op::ToAclDataType(argument.spec->dtypes[column_]));
  }
}

std::unique_ptr<detail::Node> KernelCall::make_node() const {
  auto node = std::make_unique<detail::Node>(definition_, attributes_, platform_of(chip_));
  node->deterministic = determinism_requested();
  for (const Argument& argument : arguments_) {
    std::vector<gert::Tensor> tensors;
    for (const StepValue& value : argument.values) {
      gert::Shape shape;
      op::ToShape(value.view.dims.data(), value.view.rank, shape);
      tensors.emplace_back(shape, op::ToOpDataType(value.view.dtype),
                           op::ToOpFormat(value.view.format), steps_.host_values(value));
    }
    const bool is_input = node->inputs.positions.size() < definition_.inputs.size();
    (is_input ? node->inputs : node->outputs).add_position(tensors);
  }
  return node;
}

std::vector<detail::Inferred> KernelCall::infer() const {
  const std::unique_ptr<detail::Node> node = make_node();
  warn_of_failure([&] { node->run_inference(); });
  return node->inferred;
}

void KernelCall::check_outputs() const {
  if (!is_on(Check::kOutputShape)) return;
  // The caller has made the outputs, and shipped operators work in spite of wrong inference.
  const auto doubt = [&](std::string_view subject, const std::string& message) {
    print_diagnosis_once({Check::kOutputShape, &definition_, nullptr, subject}, [&] {
      Diagnosis diagnosis{Severity::kWarning, Check::kOutputShape, {}, message};
      diagnosis.advice = "the call goes on with the outputs that it was given";
      return diagnosis;
    });
  };
  const auto contradict = [&](const char* quality, const std::string& name,
                              const std::string& given, const std::string& wanted, auto* function) {
    const std::string where = function_text(reinterpret_cast<const void*>(function));
    doubt(quality, text("{} of {} has {} {}, but {} gives {}", name, definition_.type, quality,
                        given, where.empty() ? "inference" : where, wanted));
  };
  const std::unique_ptr<detail::Node> node = make_node();
  try {
    node->run_inference();
  } catch (const Error& error) {
    return doubt("failure", error.what());
  }
  const std::vector<detail::Inferred>& inferred = node->inferred;
  auto next = inferred.begin();
  for (const Argument& output : std::span(arguments_).subspan(definition_.inputs.size())) {
    for (const StepValue& value : output.values) {
      const auto& [shape, dtype] = *next++;
      gert::Shape given;
      op::ToShape(value.view.dims.data(), value.view.rank, given);
      if (dtype && *dtype != ge::DT_UNDEFINED && op::ToAclDataType(*dtype) != value.view.dtype) {
        contradict("dtype", output.spec->name, name_of(value.view.dtype),
                   name_of(op::ToAclDataType(*dtype)), definition_.functions.infer_dtype);
      }
      if (shape && !agrees(*shape, given)) {
        contradict("shape", output.spec->name, list_text(value.view.shape()),
                   list_text(op::ToShapeVector(*shape)), definition_.functions.infer_shape);
      }
    }
  }
}

// Replaces strided arguments with copies. Returns each copy of an output, and where it belongs.
std::vector<std::pair<StepValue, StepValue>> KernelCall::make_flat() {
  using Strided = TensorSpec::Strided;
  std::vector<std::pair<StepValue, StepValue>> copies;
  std::vector<std::pair<StepValue, StepValue>> of_outputs;
  for (size_t position = 0; position < arguments_.size(); ++position) {
    const TensorSpec& spec = *arguments_[position].spec;
    for (StepValue& value : arguments_[position].values) {
      if (is_flat(value.view) || spec.strided == Strided::kPassedAsItIs) continue;
      // A tensor that is updated in place has one copy.
      auto copy = std::ranges::find_if(copies, [&](const auto& other) {
        return other.second.block == value.block && other.second.view.dtype == value.view.dtype &&
               other.second.view.offset == value.view.offset &&
               other.second.view.has_layout_of(value.view);
      });
      if (copy == copies.end()) {
        if (spec.strided == Strided::kUnstated) {
          warn(Check::kNeedsContiguous,
               text("{} of {} is not contiguous, but its kernel is only given a pointer", spec.name,
                    definition_.type),
               {text("Foothill gives the kernel a copy. For a device, add AutoContiguous() at {}, "
                     "or use l0op::Contiguous and l0op::ViewCopy.",
                     text_of(spec.place))});
        }
        copy = copies.emplace(copy, steps_.copy_of(value, value.view.dtype), value);
      }
      if (position >= definition_.inputs.size()) of_outputs.push_back(*copy);
      value = copy->first;
    }
  }
  return of_outputs;
}

void KernelCall::fill_outputs() {
  for (const Argument& output : std::span(arguments_).subspan(definition_.inputs.size())) {
    if (!output.spec->initial_value) continue;
    for (const StepValue& value : output.values) {
      StepValue repeated =
          steps_.add_constant(&*output.spec->initial_value, 1, ACL_INT64, value.view.dtype);
      repeated.view = value.view;
      repeated.view.strides = {};
      repeated.view.offset = 0;
      steps_.add_copy(repeated, value);
    }
  }
}

void KernelCall::add_to_graph() {
  const std::unique_ptr<detail::Node> node = make_node();
  warn_of_failure([&] { node->run_tiling(); });
  KernelStep step(steps_.registry(), definition_, column_, chip_, node->tiling);

  const std::vector<std::pair<StepValue, StepValue>> copies_of_outputs = make_flat();
  fill_outputs();
  for (size_t position = 0; position < arguments_.size(); ++position) {
    step.add_argument(*arguments_[position].spec, position >= definition_.inputs.size(),
                      arguments_[position].values);
  }
  for (const Argument& output : std::span(arguments_).subspan(definition_.inputs.size())) {
    for (const StepValue& value : output.values) steps_.note_writer(value);
  }
  steps_.add_step(step, step.nanoseconds(), step.workspace_bytes());
  for (const auto& [copy, output] : copies_of_outputs) steps_.add_copy(copy, output);
}

}  // namespace foothill::ascendc
