#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace foothill {

// Whether this thread's vector arithmetic has rounded a result since the last call, as it also does
// when it overflows. The compiler may move arithmetic past this, unless that is in a function which
// is not inlined and which stores its results.
inline bool take_rounding_flag() {
#ifdef __x86_64__
  // The C library's calls also see to the x87 unit, which takes many times as long.
  const unsigned status = _mm_getcsr();
  const bool has_rounded = (status & _MM_EXCEPT_INEXACT) != 0;
  if (has_rounded) _mm_setcsr(status & ~_MM_EXCEPT_INEXACT);
#else
  const bool has_rounded = std::fetestexcept(FE_INEXACT) != 0;
  if (has_rounded) std::feclearexcept(FE_INEXACT);
#endif
  return has_rounded;
}

}  // namespace foothill
