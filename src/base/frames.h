// From return addresses to the program's own lines. This is slow, so do it only for a report.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/call_site.h"
#include "base/export.h"
#include "base/report.h"

namespace foothill {

// Whose code a stack is searched for.
enum class Author {
  kClient,    // It calls the C API.
  kOperator,  // It is an Ascend C kernel or its host side, and Foothill calls it.
};

// Innermost first, without Foothill's frames and the system's. A client's frames end at the library
// that called it. An operator's end at its launch, and are only those with source lines.
FOOTHILL_API std::vector<Frame> frames_of(std::span<const void* const> stack, Author author);

// A client's stack, with its Python lines if it has any. With a null site it has only its role.
Stack stack_of(const char* role, const CallSite* site);

bool is_called_by_torch_npu(const CallSite& site);

// "main.cpp:12", or "program+0x1a2b" without debug information.
FOOTHILL_API std::string place_of(const Frame& frame);

// What tells two stacks apart for a reader. One line may have many addresses, as in an unrolled
// loop.
std::string lines_of(const Stack& stack);

}  // namespace foothill
