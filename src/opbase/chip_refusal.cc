#include "opbase/chip_refusal.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "opbase/chip_data.h"

namespace foothill {
namespace {

struct Breach {
  std::string what;
  const char* rule;  // Empty if `what` says it all.
  const char* source;
  bool is_of_dtype;
};

std::optional<Breach> breach_of(const TypeRule& rule, const CallFacts& call) {
  for (uint64_t left = rule.parameters; left != 0; left &= left - 1) {
    for (const Operand& tensor : call.tensors(std::countr_zero(left))) {
      if (rule.lacking.contains(tensor.dtype)) {
        return Breach{text("{} has dtype {}", tensor.name, name_of(tensor.dtype)), "", rule.source,
                      true};
      }
    }
  }
  return std::nullopt;
}

std::string statement_of(const Condition& condition, double value) {
  switch (condition.shown) {
    case Condition::Shown::kNumber:
      return text("{} {}", condition.subject, value);
    case Condition::Shown::kDType:
      return text("{} {}", condition.subject, name_of(aclDataType(static_cast<int>(value))));
    case Condition::Shown::kFormat:
      return text("{} {}", condition.subject, name_of(aclFormat(static_cast<int>(value))));
    case Condition::Shown::kSubjectOnly:
      break;
  }
  return condition.subject;
}

std::optional<Breach> breach_of(const Limit& limit, const CallFacts& call, const char* name) {
  const auto holds = [&](const Condition& condition) {
    const double value = condition.value(call);
    return !std::isnan(value) && condition.holds(value);
  };
  if (!std::ranges::all_of(limit.conditions, holds)) return std::nullopt;
  std::string what;
  for (const Condition& condition : limit.conditions) {
    if (!what.empty()) what += " and ";
    what += statement_of(condition, condition.value(call));
  }
  if (what.empty()) what = text("the operator is {}", name);
  return Breach{what, limit.rule, limit.source, false};
}

std::optional<Breach> first_breach(const OperatorSpec& spec, ChipFamily family,
                                   const CallFacts& call) {
  for (const TypeRule& rule : spec.chips->type_rules) {
    if (!rule.families.contains(family)) continue;
    if (std::optional<Breach> breach = breach_of(rule, call)) return breach;
  }
  for (const Limit& limit : spec.chips->limits) {
    if (!limit.families.contains(family)) continue;
    if (std::optional<Breach> breach = breach_of(limit, call, spec.name)) return breach;
  }
  return std::nullopt;
}

// Sources list the types that a chip has. Their silence on a limit does not say that it is absent.
std::string where_accepted(const OperatorSpec& spec, const CallFacts& call, bool is_of_dtype) {
  FamilySet accepting;
  FamilySet undocumented;
  for (int i = 0; i < kChipFamilyCount; ++i) {
    const auto family = static_cast<ChipFamily>(i);
    if (first_breach(spec, family, call)) continue;
    (spec.chips->documented.contains(family) ? accepting : undocumented).insert(family);
  }
  std::string found;
  if (!accepting.empty()) {
    found += is_of_dtype ? "; " : "; as far as is known, ";
    found += "chips that accept it: " + names_of(accepting, " and ");
  }
  if (!undocumented.empty()) {
    found += "; not documented, and so accepted here: " + names_of(undocumented, " and ");
  }
  return found.empty() ? "; no chip accepts it, but Foothill does when FOOTHILL_SOC is unset"
                       : found;
}

}  // namespace

std::optional<Error> refusal_by(const Chip& chip, const Binder& planned, FormatTags tags) {
  const OperatorSpec& spec = planned.spec();
  if (spec.chips == nullptr) return std::nullopt;
  const CallFacts call(planned, tags);
  const std::optional<Breach> breach = first_breach(spec, chip.family, call);
  if (!breach) return std::nullopt;
  const std::string message =
      text("{}, which {} ({}) does not support{}{}{}; source: {}", breach->what, chip.name,
           name_of(chip.family), *breach->rule != '\0' ? ": " : "", breach->rule,
           where_accepted(spec, call, breach->is_of_dtype), breach->source);
  return breach->is_of_dtype ? Error::of_dtype(message) : Error(ACLNN_ERR_PARAM_INVALID, message);
}

}  // namespace foothill
