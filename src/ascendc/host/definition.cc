#include "ascendc/host/definition.h"

#include <algorithm>
#include <cctype>

#include "base/dtype.h"
#include "base/error.h"
#include "base/source_lines.h"
#include "opdev/common_types.h"

namespace foothill::ascendc {
namespace {

constexpr size_t kMostColumns = 4096;

using Tensors = std::vector<TensorSpec*>;

bool is_of_family(const std::string& soc, ChipFamily family) {
  const Chip* chip = find_chip(soc);
  return chip != nullptr && chip->family == family;
}

// Names become parameters and macros.
void check_name(const std::string& name, Place place) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
      !std::ranges::all_of(name, is_allowed)) {
    refuse("{}: the name \"{}\" must be an identifier", text_of(place), name);
  }
}

std::vector<TensorSpec> specs_of(const std::deque<ops::OpParamDef>& written) {
  std::vector<TensorSpec> specs;
  for (const ops::OpParamDef& tensor : written) {
    check_name(tensor.spec.name, tensor.spec.place);
    specs.push_back(tensor.spec);
  }
  return specs;
}

void replace_tensors(std::vector<TensorSpec>& specs, const std::deque<ops::OpParamDef>& for_chip) {
  for (const ops::OpParamDef& tensor : for_chip) {
    const auto found = std::ranges::find(specs, tensor.spec.name, &TensorSpec::name);
    if (found == specs.end()) {
      refuse("{}: a chip's configuration has {}, but the OpDef does not",
             text_of(tensor.spec.place), tensor.spec.name);
    }
    *found = tensor.spec;
  }
}

// The common length of the lists that are columns.
size_t count_written_columns(const Tensors& tensors) {
  size_t columns = 0;
  std::string model;
  const auto measure = [&](const TensorSpec& tensor, const char* list, size_t length) {
    if (length == 0) return;
    if (columns == 0) {
      columns = length;
      model = text("the {} list of {}", list, tensor.name);
    } else if (length != columns) {
      refuse(
          "{}: the {} list of {} has {} entries, but {} has {}. Entry i of every list is one "
          "combination, so they must be equally long",
          text_of(tensor.place), list, tensor.name, length, model, columns);
    }
  };
  for (const TensorSpec* tensor : tensors) {
    if (!tensor->dtypes_combine_freely) measure(*tensor, "DataType", tensor->dtypes.size());
  }
  for (const TensorSpec* tensor : tensors) {
    if (!tensor->formats_combine_freely) measure(*tensor, "Format", tensor->formats.size());
  }
  return std::max<size_t>(columns, 1);
}

// Gives every list that is not empty an entry for each combination.
size_t expand_columns(const Tensors& tensors) {
  const size_t written = count_written_columns(tensors);
  size_t columns = written;
  for (const TensorSpec* tensor : tensors) {
    if (tensor->dtypes_combine_freely) columns *= std::max<size_t>(tensor->dtypes.size(), 1);
    if (tensor->formats_combine_freely) columns *= std::max<size_t>(tensor->formats.size(), 1);
    if (columns > kMostColumns) {
      refuse("{}: with the lists of {} there are more than {} combinations", text_of(tensor->place),
             tensor->name, kMostColumns);
    }
  }
  size_t period = written;  // Columns between changes of the next free list.
  const auto expand = [&](auto& list, bool is_free) {
    const auto choices = std::exchange(list, {});
    if (choices.empty()) return;
    for (size_t column = 0; column < columns; ++column) {
      list.push_back(choices[(is_free ? column / period : column) % choices.size()]);
    }
    if (is_free) period *= choices.size();
  };
  for (TensorSpec* tensor : tensors) {
    expand(tensor->dtypes, tensor->dtypes_combine_freely);
    expand(tensor->formats, tensor->formats_combine_freely);
  }
  return columns;
}

const TensorSpec& leader_of(const TensorSpec& follower, const std::string& name,
                            const Tensors& tensors) {
  for (const TensorSpec* tensor : tensors) {
    if (tensor != &follower && tensor->name == name) return *tensor;
  }
  refuse("{}: {} follows {}, but there is no such tensor", text_of(follower.place), follower.name,
         name);
}

void complete_lists(const Tensors& tensors, size_t columns) {
  for (TensorSpec* tensor : tensors) {
    if (tensor->formats.empty()) tensor->formats.assign(columns, ge::FORMAT_ND);
  }
  for (TensorSpec* tensor : tensors) {
    if (!tensor->dtype_leader.empty()) {
      tensor->dtypes = leader_of(*tensor, tensor->dtype_leader, tensors).dtypes;
    }
    if (!tensor->format_leader.empty()) {
      tensor->formats = leader_of(*tensor, tensor->format_leader, tensors).formats;
    }
    if (tensor->dtypes.empty()) {
      refuse("{}: {} has no DataType list", text_of(tensor->place), tensor->name);
    }
  }
}

detail::HostFunctions merged(const detail::HostFunctions& own, detail::HostFunctions all) {
  if (own.tiling != nullptr) all.tiling = own.tiling;
  if (own.tiling_parse != nullptr) all.tiling_parse = own.tiling_parse;
  if (own.infer_shape != nullptr) all.infer_shape = own.infer_shape;
  if (own.infer_dtype != nullptr) all.infer_dtype = own.infer_dtype;
  return all;
}

}  // namespace

std::string text_of(Place place) { return place_text({place.file, place.line, ""}); }

Definition::Definition(std::string op_type, Place op_add, const ops::OpDef& written,
                       const detail::HostFunctions& registered, ChipFamily family)
    : type(std::move(op_type)),
      place(op_add),
      inputs(specs_of(written.input_list)),
      outputs(specs_of(written.output_list)),
      functions(merged(written.ai_core.functions, registered)) {
  for (const auto& [soc, config] : written.ai_core.configs) {
    configs.push_back(soc);
    if (!is_of_family(soc, family)) continue;
    replace_tensors(inputs, config.input_list);
    replace_tensors(outputs, config.output_list);
    for (const auto& [key, value] : config.extensions) extensions[key] = value;
  }

  Tensors all;
  for (TensorSpec& tensor : inputs) all.push_back(&tensor);
  for (TensorSpec& tensor : outputs) all.push_back(&tensor);
  if (all.empty()) refuse("{}: {} has no Input and no Output", text_of(place), type);
  columns = static_cast<int>(expand_columns(all));
  complete_lists(all, columns);

  for (const ops::OpAttrDef& attribute : written.attribute_list) {
    const AttributeSpec& spec = attributes.emplace_back(attribute.spec);
    check_name(spec.name, spec.place);
    if (spec.kind == detail::Attribute::Kind::kAbsent) {
      refuse("{}: the attribute {} has no type, such as .Int() or .Float()", text_of(spec.place),
             spec.name);
    }
  }
}

std::vector<const TensorSpec*> Definition::tensors() const {
  std::vector<const TensorSpec*> all;
  all.reserve(inputs.size() + outputs.size());
  for (const TensorSpec& tensor : inputs) all.push_back(&tensor);
  for (const TensorSpec& tensor : outputs) all.push_back(&tensor);
  return all;
}

int Definition::input_updated_by(const TensorSpec& output) const {
  const auto found = std::ranges::find(inputs, output.name, &TensorSpec::name);
  return found != inputs.end() ? static_cast<int>(found - inputs.begin()) : -1;
}

bool Definition::has_config_for(ChipFamily family) const {
  return std::ranges::any_of(configs,
                             [&](const std::string& soc) { return is_of_family(soc, family); });
}

std::string Definition::column_text(int column) const {
  std::vector<std::string> parts;
  for (const TensorSpec* tensor : tensors()) {
    std::string& part = parts.emplace_back(tensor->name);
    part += " " + name_of(op::ToAclDataType(tensor->dtypes[column]));
    const ge::Format format = tensor->formats[column];
    if (format != ge::FORMAT_ND) part += " " + name_of(op::ToAclFormat(format));
  }
  return join(parts);
}

}  // namespace foothill::ascendc
