// An operator's entry in its family's operators.toml, as tools/generate_operators.py writes it.
#pragma once

#include <span>

#include "base/dtype.h"
#include "runtime/plan.h"

namespace foothill {

class Binder;
struct ChipData;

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

struct OperatorSpec {
  const char* name;                      // "aclnnCast"
  std::span<const char* const> headers;  // "aclnnop/aclnn_cast.h", and other spellings.
  const char* summary;
  std::span<const Parameter> parameters;
  const ChipData* chips;  // Null for a custom operator.
  Work (*plan)(Binder&);  // Calls the plan function. A custom operator has none.
};

}  // namespace foothill
