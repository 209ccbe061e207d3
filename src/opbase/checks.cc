#include "opbase/checks.h"

#include <algorithm>

namespace foothill {
namespace {

const ChipSupport& support_on(const OperatorSpec& spec, const Chip& chip) {
  return spec.chips[static_cast<int>(chip.family)];
}

[[noreturn]] void refuse_where_others_accept(const OperatorSpec& spec, const Rules& rules,
                                             const std::string& what,
                                             FunctionRef<bool(const ChipSupport&)> accepts) {
  EnumSet<ChipFamily> accepting;
  EnumSet<ChipFamily> undocumented;
  for (int i = 0; i < kChipFamilyCount; ++i) {
    const auto family = static_cast<ChipFamily>(i);
    if (spec.chips[i].support == Support::kUndocumented) undocumented.insert(family);
    if (spec.chips[i].support == Support::kSupported && accepts(spec.chips[i]))
      accepting.insert(family);
  }
  refuse_on_chip(rules, what, accepting, undocumented);
}

template <class Tag>
void check_tag(const OperatorSpec& spec, const Rules& rules, const char* argument, const char* noun,
               Tag tag, EnumSet<Tag> allowed, EnumSet<Tag> ChipSupport::*lacking) {
  if (!allowed.contains(tag)) {
    refuse("{} has {} {}, but it must be {}", argument, noun, name_of(tag),
           names_of(allowed, " or "));
  }
  const auto accepts = [&](const ChipSupport& chip) { return !(chip.*lacking).contains(tag); };
  if (rules.chip != nullptr && !accepts(support_on(spec, *rules.chip))) {
    refuse_where_others_accept(spec, rules, text("{} has {} {}", argument, noun, name_of(tag)),
                               accepts);
  }
}

}  // namespace

void check_chip_has(const OperatorSpec& spec, const Rules& rules) {
  if (rules.chip != nullptr && support_on(spec, *rules.chip).support == Support::kUnsupported) {
    refuse_where_others_accept(spec, rules, text("the operator is {}", spec.name),
                               [](const ChipSupport& /*chip*/) { return true; });
  }
}

void check_dtype(const OperatorSpec& spec, const Parameter& parameter, const Rules& rules,
                 aclDataType dtype) {
  try {
    check_tag(spec, rules, parameter.name, "dtype", dtype, parameter.dtypes,
              &ChipSupport::without_dtypes);
  } catch (const Error& refusal) {
    throw Error::of_dtype(refusal.what());
  }
}

void check_format(const OperatorSpec& spec, const Parameter& parameter, const Rules& rules,
                  aclFormat format) {
  check_tag(spec, rules, parameter.name, "format", format, parameter.formats,
            &ChipSupport::without_formats);
}

void check_strides_of_output(const Operand& output) {
  if (output.bytes.size() == 0) return;
  for (int axis = 0; axis < output.rank; ++axis) {
    if (output.dims[axis] > 1 && output.strides[axis] == 0) {
      refuse("{} is {}, but an output may have stride 0 only on an axis of length 1", output.name,
             output.describe());
    }
  }
}

void require_same_dtype(const Operand& operand, const Operand& model) {
  if (operand.dtype != model.dtype) {
    throw Error::of_dtype(text("{} has dtype {}, but it must be {}, that of {}", operand.name,
                               name_of(operand.dtype), name_of(model.dtype), model.name));
  }
}

void require_same_format(const Operand& operand, const Operand& model) {
  if (operand.format != model.format) {
    refuse("{} has format {}, but it must be {}, that of {}", operand.name, name_of(operand.format),
           name_of(model.format), model.name);
  }
}

void require_same_shape(const Operand& operand, const Operand& model) {
  if (!std::ranges::equal(operand.shape(), model.shape())) {
    require_shape(operand, model.shape(), text("that of {}", model.name).c_str());
  }
}

void require_shape(const Operand& operand, std::span<const int64_t> expected, const char* reason) {
  if (!std::ranges::equal(operand.shape(), expected)) {
    refuse("{} has shape {}, but it must be {}, {}", operand.name, list_text(operand.shape()),
           list_text(expected), reason);
  }
}

void refuse_on_chip(const Rules& rules, const std::string& what, EnumSet<ChipFamily> accepting,
                    EnumSet<ChipFamily> undocumented) {
  std::string others;
  if (!accepting.empty()) others += "; chips that accept it: " + names_of(accepting, " and ");
  if (!undocumented.empty())
    others += "; not documented, and so accepted here: " + names_of(undocumented, " and ");
  refuse("{}, which {} ({}) does not support{}", what, rules.chip->name,
         name_of(rules.chip->family),
         others.empty() ? "; no chip accepts it, but Foothill does when FOOTHILL_SOC is unset"
                        : others);
}

}  // namespace foothill
