// An operator's entry in its family's operators.toml, as tools/generate_operators.py writes it.
#pragma once

#include <array>
#include <span>

#include "base/chip.h"
#include "base/dtype.h"
#include "runtime/plan.h"

namespace foothill {

class Binder;

enum class ParameterKind {
  kTensor,
  kTensorList,
  kScalar,
  kScalarList,
  kIntArray,
  kFloatArray,
  kBoolArray,
  kString,
  kValue,
};

struct Parameter {
  const char* name;
  const char* c_type;
  ParameterKind kind;
  Access access = Access::kRead;
  bool optional = false;
  DTypeSet dtypes = {};
  FormatSet formats = {};
  bool must_be_null = false;  // Foothill lacks what it stands for.
};

// An undocumented chip accepts everything.
enum class Support { kUndocumented, kSupported, kUnsupported };

struct ChipSupport {
  Support support = Support::kUndocumented;
  DTypeSet without_dtypes = {};
  FormatSet without_formats = {};
  const char* description = "";
};

struct OperatorSpec {
  const char* name;                      // "aclnnCast"
  std::span<const char* const> headers;  // "aclnnop/aclnn_cast.h", and other spellings.
  const char* summary;
  std::span<const Parameter> parameters;
  std::array<ChipSupport, kChipFamilyCount> chips;
  Work (*plan)(Binder&);  // Calls the plan function. A custom operator has none.
};

}  // namespace foothill
