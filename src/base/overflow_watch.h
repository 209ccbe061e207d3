#pragma once

#include <cfenv>

namespace foothill {

// Tells whether this thread's arithmetic has overflowed since the watch began. It reads the
// processor's flag, which costs nothing for each element and which infinite inputs do not raise.
class OverflowWatch {
 public:
  OverflowWatch() : was_raised_(has_overflowed()) {
    if (!was_raised_) return;
    std::fegetexceptflag(&saved_, FE_OVERFLOW);
    std::feclearexcept(FE_OVERFLOW);
  }
  ~OverflowWatch() {
    if (was_raised_) std::fesetexceptflag(&saved_, FE_OVERFLOW);
  }
  OverflowWatch(const OverflowWatch&) = delete;
  OverflowWatch& operator=(const OverflowWatch&) = delete;

  bool has_overflowed() const { return std::fetestexcept(FE_OVERFLOW) != 0; }

 private:
  bool was_raised_;
  std::fexcept_t saved_{};
};

}  // namespace foothill
