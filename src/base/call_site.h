// Where the program made a call. Any thread may use these.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "base/export.h"
#include "base/python_stack.h"

namespace foothill {

// Equal sites are one object, which is never freed.
struct CallSite {
  std::string call;
  std::vector<const void*> stack;  // Return addresses, innermost first.
  PythonStack python = {};

  auto operator<=>(const CallSite&) const = default;
};

// The API call that this thread is in. It takes tens of nanoseconds for a stack seen lately, and
// microseconds in Python.
FOOTHILL_API const CallSite* current_call_site();

// In a signal handler: the code that was interrupted at `instruction`.
const CallSite* interrupted_site(const void* instruction);

}  // namespace foothill
