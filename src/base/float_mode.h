#pragma once

#include <cstdint>

namespace foothill {

// While it lives, the thread rounds to nearest, keeps subnormals and traps nothing, whatever the
// client has set.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : saved_(read()) {
    if (differs()) write(kDefault);
  }
  ~DefaultFloatMode() {
    if (differs()) write(saved_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
#ifdef __x86_64__
  using Register = uint32_t;
  static constexpr Register kDefault = 0x1F80;
  static constexpr Register kStatusFlags = 0x3F;
  static Register read() { return __builtin_ia32_stmxcsr(); }
  static void write(Register mode) { asm volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }
#else
  using Register = uint64_t;
  static constexpr Register kDefault = 0;
  static constexpr Register kStatusFlags = 0;
  static Register read() {
    Register mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(Register mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#endif

  bool differs() const { return (saved_ & ~kStatusFlags) != kDefault; }

  Register saved_;
};

}  // namespace foothill
