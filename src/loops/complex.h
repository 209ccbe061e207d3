// The complex types that operators compute in. <complex> is slow to compile, so few files have it.
#pragma once

#include <complex>

#include "opbase/values.h"

namespace foothill {

using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;

template <>
inline constexpr aclDataType kDTypeOf<Complex64> = ACL_COMPLEX64;
template <>
inline constexpr aclDataType kDTypeOf<Complex128> = ACL_COMPLEX128;

template <class T>
constexpr bool kIsComplex = std::is_same_v<T, Complex64> || std::is_same_v<T, Complex128>;

}  // namespace foothill
