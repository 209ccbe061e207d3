// Facts about element types and format tags.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "acl/acl_base.h"
#include "base/enum_set.h"
#include "base/export.h"
#include "base/text.h"

namespace foothill {

using DTypeSet = EnumSet<aclDataType>;
using FormatSet = EnumSet<aclFormat>;

// 0 for strings and unknown types.
inline int bits_of(aclDataType dtype) {
  static constexpr auto kBits = [] {
    std::array<uint8_t, 64> bits{};
    const auto set = [&](uint8_t width, std::initializer_list<aclDataType> dtypes) {
      for (const aclDataType member : dtypes) bits[member] = width;
    };
    set(1, {ACL_UINT1});
    set(4, {ACL_INT4, ACL_FLOAT4_E2M1, ACL_FLOAT4_E1M2});
    set(6, {ACL_FLOAT6_E3M2, ACL_FLOAT6_E2M3});
    set(8, {ACL_BOOL, ACL_INT8, ACL_UINT8, ACL_HIFLOAT8, ACL_FLOAT8_E5M2, ACL_FLOAT8_E4M3FN,
            ACL_FLOAT8_E8M0});
    set(16, {ACL_INT16, ACL_UINT16, ACL_FLOAT16, ACL_BF16});
    set(32, {ACL_INT32, ACL_UINT32, ACL_FLOAT, ACL_COMPLEX32});
    set(64, {ACL_INT64, ACL_UINT64, ACL_DOUBLE, ACL_COMPLEX64});
    set(128, {ACL_COMPLEX128});
    return bits;
  }();
  return static_cast<unsigned>(dtype) < kBits.size() ? kBits[dtype] : 0;
}

// The whole bytes that one element needs.
inline int bytes_of(aclDataType dtype) { return (bits_of(dtype) + 7) / 8; }

// The enumerator without its prefix ("FLOAT16", "NCHW"), or the number if there is none.
FOOTHILL_API std::string name_of(aclDataType dtype);
FOOTHILL_API std::string name_of(aclFormat format);

template <class Enum>
std::string names_of(EnumSet<Enum> set, std::string_view last_separator) {
  std::vector<std::string> names;
  for (const Enum member : set.members()) names.push_back(name_of(member));
  return join(names, last_separator);
}

}  // namespace foothill
