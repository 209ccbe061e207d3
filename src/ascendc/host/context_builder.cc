#include "foothill/context_builder.h"

#include <algorithm>
#include <deque>
#include <map>

#include "ascendc/host/node.h"
#include "ascendc/host/platform.h"
#include "ascendc/host/registry.h"
#include "base/error.h"
#include "opbase/custom_packages.h"

namespace foothill {
namespace {

using ascendc::Registry;

const Registry* loaded_registry_with(const std::string& type) {
  for (const Registry* registry : Registry::all()) {
    if (registry->find(type) != nullptr) return registry;
  }
  return nullptr;
}

const Registry& registry_with(const std::string& type) {
  if (const Registry* found = loaded_registry_with(type)) return *found;
  for (const std::filesystem::path& package : custom_operator_packages()) {
    load_package(package);
    if (const Registry* found = loaded_registry_with(type)) return *found;
  }
  refuse("no package has the operator {}: use foothill test-op, or set ASCEND_CUSTOM_OPP_PATH",
         type);
}

template <class Spec>
void require_name(const std::vector<Spec>& specs, const std::string& name, const char* noun) {
  std::vector<std::string> names;
  names.reserve(specs.size());
  for (const Spec& spec : specs) names.push_back(spec.name);
  if (std::ranges::find(names, name) == names.end()) {
    refuse("there is no {} named {}. The OpDef has: {}", noun, name, join(names));
  }
}

}  // namespace

struct ContextBuilder::State {
  using Tensors = std::map<std::string, std::vector<gert::Tensor>>;

  const ascendc::Definition& definition() const { return registry->definition(type, chip->family); }

  // Required outputs that were left out get placeholders, whose indices go to `missing`.
  std::unique_ptr<detail::Node> make_node(std::vector<size_t>& missing) const {
    std::vector<detail::Attribute> values;
    for (const detail::AttributeSpec& spec : definition().attributes) {
      values.push_back(attributes.contains(spec.name) ? attributes.at(spec.name) : nullptr);
    }
    auto node = std::make_unique<detail::Node>(definition(), values, ascendc::platform_of(*chip));
    detail::Platform& platform = node->platform.chip;
    platform.vector_cores = cores.value_or(platform.vector_cores);
    if (ub_bytes) platform.memory_bytes[static_cast<int>(detail::CoreMemType::UB)] = *ub_bytes;
    node->deterministic = deterministic;

    const auto given = [](const Tensors& tensors, const detail::TensorSpec& spec) {
      auto list = tensors.contains(spec.name) ? tensors.at(spec.name) : Tensors::mapped_type();
      if (list.size() > 1 && spec.option != ops::DYNAMIC) {
        refuse("{} is given {} times, but it is not DYNAMIC", spec.name, list.size());
      }
      return list;
    };
    for (const detail::TensorSpec& spec : definition().inputs) {
      if (spec.option == ops::REQUIRED && !inputs.contains(spec.name)) {
        refuse("the input {} is required, but not given", spec.name);
      }
      node->inputs.add_position(given(inputs, spec));
    }
    for (const detail::TensorSpec& spec : definition().outputs) {
      std::vector<gert::Tensor> list = given(outputs, spec);
      if (list.empty() && spec.option == ops::REQUIRED) {
        missing.push_back(node->outputs.all.size());
        list.emplace_back(gert::Shape{ge::UNKNOWN_DIM_NUM}, ge::DT_UNDEFINED, ge::FORMAT_ND);
      }
      node->outputs.add_position(list);
    }
    return node;
  }

  std::string type;
  const Registry* registry = nullptr;
  const Chip* chip = nullptr;
  Tensors inputs;
  Tensors outputs;
  std::string last_input;
  std::deque<std::vector<std::byte>> input_values;
  std::map<std::string, detail::Attribute> attributes;
  std::optional<uint32_t> cores;
  std::optional<uint64_t> ub_bytes;
  bool deterministic = false;
};

ContextBuilder::ContextBuilder(const std::string& type) : state_(std::make_unique<State>()) {
  state_->type = type;
  state_->registry = &registry_with(type);
  state_->chip = &state_->registry->chip();
}

ContextBuilder::~ContextBuilder() = default;

ContextBuilder& ContextBuilder::Input(const std::string& name, const gert::Shape& shape,
                                      ge::DataType dtype, ge::Format format) {
  require_name(state_->definition().inputs, name, "input");
  state_->inputs[name].emplace_back(shape, dtype, format);
  state_->last_input = name;
  return *this;
}

ContextBuilder& ContextBuilder::set_values(const void* values, size_t bytes) {
  if (state_->last_input.empty()) refuse("Values must come after its Input");
  gert::Tensor& tensor = state_->inputs[state_->last_input].back();
  if (bytes != tensor.GetSize()) {
    refuse("the values have {} bytes, but {} has {}", bytes, state_->last_input, tensor.GetSize());
  }
  const auto* first = static_cast<const std::byte*>(values);
  std::vector<std::byte>& kept = state_->input_values.emplace_back(first, first + bytes);
  kept.emplace_back();  // So that even no values have an address.
  tensor = {tensor.GetStorageShape(), tensor.GetDataType(), tensor.GetStorageFormat(), kept.data()};
  return *this;
}

ContextBuilder& ContextBuilder::Output(const std::string& name, const gert::Shape& shape,
                                       ge::DataType dtype, ge::Format format) {
  require_name(state_->definition().outputs, name, "output");
  state_->outputs[name].emplace_back(shape, dtype, format);
  return *this;
}

ContextBuilder& ContextBuilder::Attr(const std::string& name, const detail::Attribute& value) {
  require_name(state_->definition().attributes, name, "attribute");
  state_->attributes[name] = value;
  return *this;
}

ContextBuilder& ContextBuilder::Soc(const std::string& chip) {
  const Chip* found = find_chip(chip);
  if (found == nullptr) refuse("{} is no chip that Foothill knows", chip);
  state_->chip = found;
  return *this;
}

ContextBuilder& ContextBuilder::CoreNum(uint32_t vector_cores) {
  state_->cores = vector_cores;
  return *this;
}

ContextBuilder& ContextBuilder::UbSize(uint64_t bytes) {
  state_->ub_bytes = bytes;
  return *this;
}

ContextBuilder& ContextBuilder::Deterministic(bool on) {
  state_->deterministic = on;
  return *this;
}

TilingResult ContextBuilder::RunTiling() const {
  std::vector<size_t> missing;
  const std::unique_ptr<detail::Node> node = state_->make_node(missing);
  TilingResult result;
  try {
    if (!missing.empty()) node->run_inference();
    for (const size_t index : missing) {
      const detail::Inferred& inferred = node->inferred[index];
      gert::Tensor& output = node->outputs.all[index];
      output = {inferred.shape.value_or(output.GetStorageShape()),
                inferred.dtype.value_or(output.GetDataType()), ge::FORMAT_ND};
    }
    node->run_tiling();
  } catch (const Error& error) {
    result.message = error.what();
    return result;
  }
  const detail::Tiling& tiling = *node->tiling;
  const auto* bytes = static_cast<const unsigned char*>(tiling.data.GetData());
  result.status = ge::GRAPH_SUCCESS;
  result.block_dim = *tiling.block_dim;
  result.tiling_key = tiling.key;
  result.workspace_sizes.assign(tiling.workspace_sizes,
                                tiling.workspace_sizes + tiling.workspace_count);
  result.bytes.assign(bytes, bytes + tiling.data.GetDataSize());
  return result;
}

InferenceResult ContextBuilder::RunInference() const {
  std::vector<size_t> missing;
  const std::unique_ptr<detail::Node> node = state_->make_node(missing);
  InferenceResult result;
  try {
    node->run_inference();
    result.status = ge::GRAPH_SUCCESS;
  } catch (const Error& error) {
    result.message = error.what();
    node->inferred.assign(node->outputs.all.size(), {});
  }
  for (const detail::Inferred& inferred : node->inferred) {
    result.shapes.push_back(inferred.shape.value_or(gert::Shape{ge::UNKNOWN_DIM_NUM}));
    result.dtypes.push_back(inferred.dtype.value_or(ge::DT_UNDEFINED));
  }
  return result;
}

}  // namespace foothill
