// From addresses in the program's code to its source, by running binutils' addr2line. This is slow,
// so record addresses as work goes and look them up only for a report. Any thread may call these.
#pragma once

#include <string>
#include <vector>

#include "base/export.h"

namespace foothill {

struct SourceLine {
  std::string file;
  int line = 0;
  std::string function;  // Without its scope and parameters.
};

// The line of the instruction at `code`, then the line that each inlined function was called from.
// Empty without debug information. For a call, give its return address less one.
FOOTHILL_API std::vector<SourceLine> source_lines_at(const void* code);

// "Compute" for "void ns::Kernel<float>::Compute(int) const".
std::string short_function_name(const std::string& function);

// "file:line", with the file relative to the working folder if it is inside that.
FOOTHILL_API std::string place_text(const SourceLine& line);

}  // namespace foothill
