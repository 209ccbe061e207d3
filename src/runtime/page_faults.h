// Turns a touch of a facade into a notice to the observers, after which the program goes on.
#pragma once

#include <csignal>

#include "base/call_site.h"
#include "base/export.h"
#include "runtime/memory.h"

namespace foothill {

struct PageFault {
  Allocation allocation;  // It may have been freed.
  int64_t offset;         // It may be past the end.
  bool is_write;
  const CallSite* site;  // Null if a kernel followed a pointer that was no argument of its own.
};

// Installs a handler for SIGSEGV, unless it is in place. Other faults go to the one before it.
void catch_page_faults();

// For another handler of Foothill's. Returns whether the fault was in a facade, and is dealt with.
FOOTHILL_API bool absorb_page_fault(int signal, const siginfo_t& details, const void* context);

// What would have happened to the signal without a handler that replaced `earlier`.
FOOTHILL_API void pass_signal_on(const struct sigaction& earlier, int signal, siginfo_t* details,
                                 void* context);

FOOTHILL_API const void* interrupted_instruction(const void* context);

}  // namespace foothill
