// Turns a touch of a facade into a notice to the observers, after which the program goes on.
#pragma once

#include "base/call_site.h"
#include "runtime/memory.h"

namespace foothill {

struct PageFault {
  Allocation allocation;  // It may have been freed.
  int64_t offset;         // It may be past the end.
  bool is_write;
  const CallSite* site;  // Null if a kernel followed a pointer that was no argument of its own.
};

// Catches SIGSEGV from now on. Other faults go to the program's own action.
void catch_page_faults();

// After that, undoes what the program may have done to keep this thread's faults from Foothill: a
// new handler, or a blocked signal.
void keep_catching_page_faults();

}  // namespace foothill
