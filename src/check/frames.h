// From a call site to the program's own lines.
#pragma once

#include <string>
#include <vector>

#include "base/call_site.h"
#include "base/report.h"

namespace foothill::check {

// Innermost first, without Foothill's frames and the system's.
std::vector<Frame> frames_of(const CallSite& site);

// "main.cpp:12", or "program+0x1a2b" without debug information.
std::string place_of(const Frame& frame);

// What tells two stacks apart for a reader. One line may have many addresses, as in an unrolled
// loop.
std::string lines_of(const Stack& stack);

}  // namespace foothill::check
