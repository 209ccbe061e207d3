#pragma once

#include <limits>
#include <type_traits>

namespace foothill {

// A type in which sums and products of floats or doubles neither overflow nor underflow.
template <class T>
using WideRange = std::conditional_t<std::is_same_v<T, float>, double, long double>;

static_assert(std::numeric_limits<long double>::max_exponent >
              4 * std::numeric_limits<double>::max_exponent);

}  // namespace foothill
