#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "aclnn/acl_meta.h"

namespace foothill::detail {

// An attribute's value: a default in an OpDef, or an argument of a call.
struct Attribute {
  enum class Kind {
    kAbsent,
    kInt,
    kFloat,
    kBool,
    kString,
    kListInt,
    kListFloat,
    kListBool,
    kListListInt,
    kScalar,  // An aclScalar, which becomes one of the first three.
  };

  Attribute() = default;
  Attribute(std::nullptr_t) {}
  template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
  Attribute(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      kind = Kind::kFloat;
      reals = {static_cast<float>(value)};
    } else {
      kind = std::is_same_v<T, bool> ? Kind::kBool : Kind::kInt;
      integers = {static_cast<int64_t>(value)};
    }
  }
  Attribute(const char* value)
      : kind(value != nullptr ? Kind::kString : Kind::kAbsent),
        text(value != nullptr ? value : "") {}
  Attribute(const std::string& value) : Attribute(value.c_str()) {}
  Attribute(const std::string* value) : Attribute(value != nullptr ? value->c_str() : nullptr) {}
  Attribute(std::vector<int64_t> values) : kind(Kind::kListInt), integers(std::move(values)) {}
  Attribute(std::vector<float> values) : kind(Kind::kListFloat), reals(std::move(values)) {}
  Attribute(const std::vector<bool>& values)
      : kind(Kind::kListBool), integers(values.begin(), values.end()) {}
  Attribute(std::vector<std::vector<int64_t>> values)
      : kind(Kind::kListListInt), lists(std::move(values)) {}

  Attribute(const aclScalar* value) : Attribute(Kind::kScalar, value) {}
  Attribute(const aclIntArray* values) : Attribute(Kind::kListInt, values) {}
  Attribute(const aclFloatArray* values) : Attribute(Kind::kListFloat, values) {}
  Attribute(const aclBoolArray* values) : Attribute(Kind::kListBool, values) {}

  Kind kind = Kind::kAbsent;
  const void* handle = nullptr;   // A descriptor that has yet to be read.
  std::vector<int64_t> integers;  // Also for bools. A single value is a list of one.
  std::vector<float> reals;
  std::string text;
  std::vector<std::vector<int64_t>> lists;

 private:
  Attribute(Kind handle_kind, const void* descriptor)
      : kind(descriptor != nullptr ? handle_kind : Kind::kAbsent), handle(descriptor) {}
};

}  // namespace foothill::detail
