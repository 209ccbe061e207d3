// Argument checks. Each fails with 161002 and a message that names the argument and the rule.
#pragma once

#include <span>

#include "base/chip.h"
#include "base/enum_set.h"
#include "base/error.h"
#include "base/export.h"
#include "opbase/operator_spec.h"
#include "runtime/plan.h"

namespace foothill {

// Whose answer to give where the two differ. Each operator's page lists those cases.
enum class Conventions { kAscend, kPyTorch };

// All that a plan may know of the process.
struct Rules {
  const Chip* chip = nullptr;  // Null: accept what any chip accepts.
  bool deterministic = false;  // Only looked up for a named chip, as results never depend on it.
  Conventions conventions = Conventions::kAscend;
  bool clamps_indices = true;  // Where the device does. If not, such an index is an error.

  bool follows_pytorch() const { return conventions == Conventions::kPyTorch; }

  bool chip_is_in(EnumSet<ChipFamily> families) const {
    return chip != nullptr && families.contains(chip->family);
  }
};

// The checks that follow from an operator's entry. They run before its plan function.
void check_dtype(const Parameter& parameter, aclDataType dtype);
void check_format(const Parameter& parameter, aclFormat format);
FOOTHILL_API void check_strides_of_output(const Operand& output);

FOOTHILL_API void require_same_dtype(const Operand& operand, const Operand& model);
FOOTHILL_API void require_same_format(const Operand& operand, const Operand& model);
FOOTHILL_API void require_same_shape(const Operand& operand, const Operand& model);
// `reason` says where the expected shape comes from.
FOOTHILL_API void require_shape(const Operand& operand, std::span<const int64_t> expected,
                                const char* reason);

}  // namespace foothill
