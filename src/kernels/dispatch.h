// The SIMD targets that are built, and the choice among them. Kernel .cc files include this before
// any of Highway's headers.
//
// Only Highway's headers are used. Its own dispatcher lives in libhwy, whose choice of target is
// shared with every other library in the process.
#pragma once

#include <array>

#include "base/settings.h"

#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_BROKEN_EMU128 1  // Makes the fallback the one-lane target with every compiler.
#define HWY_IS_DEBUG_BUILD 0
#if FOOTHILL_ALL_SIMD_TARGETS
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_NEON | HWY_AVX2 | HWY_AVX3))
#else
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_NEON | HWY_AVX2))
#endif

// The function `name` of the target in use. The lists are in the order of foothill::Simd.
#ifdef __x86_64__
#define FOOTHILL_DISPATCH(name)                       \
  ::foothill::pick_target<decltype(&N_SCALAR::name)>( \
      {&N_SCALAR::name, &N_AVX2::name, HWY_CHOOSE_AVX3(name)})
#else
#define FOOTHILL_DISPATCH(name) \
  ::foothill::pick_target<decltype(&N_SCALAR::name)>({&N_SCALAR::name, &N_NEON::name})
#endif

namespace foothill {

template <class Function>
Function pick_target(const std::array<Function, std::size(kSimdNames)>& versions) {
  return versions[static_cast<int>(settings().simd)];
}

}  // namespace foothill
