// What ties registrations and calls to the shared object that they come from. Nothing in
// foothill::detail is for direct use: macros and generated code need it.
#pragma once

namespace foothill::detail {

// Operator packages inline parts of these headers. Raise this when such a part changes its layout.
constexpr int kAbiVersion = 2;

struct Module {
  int abi_version;
};

// Each shared object has its own, so that two packages can define one operator type.
__attribute__((visibility("hidden"))) inline Module this_module{kAbiVersion};

// As a default argument, Place::here() is the caller's line.
struct Place {
  const char* file = "";
  int line = 0;

  static constexpr Place here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

}  // namespace foothill::detail
