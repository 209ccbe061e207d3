// What chips refuse of one operator. tools/chip_table.py writes these from the chips.toml files,
// all into one source file. No operator includes this header, so the data can change cheaply.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/chip.h"
#include "base/dtype.h"
#include "base/enum_set.h"

namespace foothill {

class CallFacts;

using FamilySet = EnumSet<ChipFamily>;

// Element types that some tensors may not have.
struct TypeRule {
  FamilySet families;
  uint64_t parameters;  // One bit for each, by its place.
  DTypeSet lacking;
  const char* source;
};

// One comparison, such as `weight.rank == 4`.
struct Condition {
  enum class Shown { kNumber, kDType, kFormat, kSubjectOnly };

  const char* subject;  // What a message puts before the value: "weight has rank".
  Shown shown;
  double (*value)(const CallFacts&);  // NaN if the call has none. The condition then fails.
  bool (*holds)(double value);
};

// A call is refused if all the conditions hold. With none, the chips lack the operator.
struct Limit {
  FamilySet families;
  std::span<const Condition> conditions;
  const char* rule;
  const char* source;
};

struct ChipData {
  FamilySet documented;  // Those for which a source says that they have the operator.
  std::span<const TypeRule> type_rules;
  std::span<const Limit> limits;
  std::array<const char*, kChipFamilyCount> descriptions;
  std::span<const char* const> sources;
};

}  // namespace foothill
