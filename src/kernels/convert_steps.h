// The single steps that convert.cc chains. Those that return null have no such step.
#pragma once

#include "acl/acl_base.h"
#include "kernels/row.h"

namespace foothill {

// Among types of 8 to 32 bits. Integer targets are the signed ones.
RowKernel narrow_conversion(aclDataType from, aclDataType to);

// To or from 64-bit types and UINT32.
RowKernel wide_conversion(aclDataType from, aclDataType to);

// For a type that FLOAT cannot hold: to a FLOAT that rounds to every 16-bit or narrower format as
// the exact value would.
RowKernel to_float_for_rounding_again(aclDataType from);

RowKernel copy_elements(int bits);

// Packed 4-bit floats to FLOAT8_E5M2, which holds them all.
RowKernel unpack_float4(aclDataType from);
// FLOAT to one 4-bit code in each byte.
RowKernel encode_float4(aclDataType to);
// The low halves of two bytes to one byte, the first lowest.
RowKernel pack_nibbles();

// Between complex numbers and their real parts, by the size of a part.
RowKernel take_real_part(int part_bits);
RowKernel add_zero_imaginary_part(int part_bits);

}  // namespace foothill
