// Facts about element types and format tags.
#pragma once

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
constexpr int bits_of(aclDataType dtype) {
  switch (dtype) {
    case ACL_UINT1:
      return 1;
    case ACL_INT4:
    case ACL_FLOAT4_E2M1:
    case ACL_FLOAT4_E1M2:
      return 4;
    case ACL_FLOAT6_E3M2:
    case ACL_FLOAT6_E2M3:
      return 6;
    case ACL_BOOL:
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_HIFLOAT8:
    case ACL_FLOAT8_E5M2:
    case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E8M0:
      return 8;
    case ACL_INT16:
    case ACL_UINT16:
    case ACL_FLOAT16:
    case ACL_BF16:
      return 16;
    case ACL_INT32:
    case ACL_UINT32:
    case ACL_FLOAT:
    case ACL_COMPLEX32:
      return 32;
    case ACL_INT64:
    case ACL_UINT64:
    case ACL_DOUBLE:
    case ACL_COMPLEX64:
      return 64;
    case ACL_COMPLEX128:
      return 128;
    default:
      return 0;
  }
}

// The whole bytes that one element needs.
constexpr int bytes_of(aclDataType dtype) { return (bits_of(dtype) + 7) / 8; }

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
