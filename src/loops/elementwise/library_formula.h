#pragma once

#include "loops/elementwise/formula_kernels.h"

namespace foothill {

// The base of a formula that calls the C library for each element. Its loop has no vectors, so it
// is built for one instruction set.
template <class... More>
struct ByLibrary : ComputesIn<float, double, More...> {
  static constexpr double kNanoseconds = 15;
};

using RealByLibrary = ByLibrary<>;
using AnyByLibrary = ByLibrary<Complex128>;

}  // namespace foothill
