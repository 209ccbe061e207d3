// What the descriptors of scalars and arrays hold.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "acl/acl_base.h"

namespace foothill {

struct Scalar {
  aclDataType dtype = ACL_DT_UNDEFINED;
  std::array<std::byte, 16> bytes{};
};

// ACL_DT_UNDEFINED for a C++ type that no dtype stands for.
template <class T>
constexpr aclDataType kDTypeOf = ACL_DT_UNDEFINED;
template <>
inline constexpr aclDataType kDTypeOf<bool> = ACL_BOOL;
template <>
inline constexpr aclDataType kDTypeOf<int8_t> = ACL_INT8;
template <>
inline constexpr aclDataType kDTypeOf<uint8_t> = ACL_UINT8;
template <>
inline constexpr aclDataType kDTypeOf<int32_t> = ACL_INT32;
template <>
inline constexpr aclDataType kDTypeOf<int64_t> = ACL_INT64;
template <>
inline constexpr aclDataType kDTypeOf<uint64_t> = ACL_UINT64;
template <>
inline constexpr aclDataType kDTypeOf<float> = ACL_FLOAT;
template <>
inline constexpr aclDataType kDTypeOf<double> = ACL_DOUBLE;

template <class T>
Scalar scalar_of(T value) {
  static_assert(kDTypeOf<T> != ACL_DT_UNDEFINED);
  Scalar scalar{kDTypeOf<T>};
  std::memcpy(scalar.bytes.data(), &value, sizeof(value));
  return scalar;
}

using IntArray = std::vector<int64_t>;
using FloatArray = std::vector<float>;
using BoolArray = std::vector<bool>;
using ScalarList = std::vector<Scalar>;

}  // namespace foothill
