// Diagnostics on stderr, for what a status code cannot carry. Any thread may call these.
#pragma once

#include <string>
#include <vector>

#include "base/export.h"

namespace foothill {

// An error makes the process's exit status non-zero. A warning does not.
enum class Severity { kWarning, kError };

struct Report {
  Severity severity;
  std::string kind;  // A stable name for this sort of finding, such as "index-out-of-range".
  std::string message;
  std::vector<std::string> notes = {};
};

// foothill: warning: <message> [<kind>]
//   <note>
FOOTHILL_API std::string report_text(const Report& report);

// Prints the report, unless the same text has been printed before.
FOOTHILL_API void print_report(const Report& report);

// Prints the report, unless one of its kind has been printed this way before.
FOOTHILL_API void print_first_of_kind(const Report& report);

FOOTHILL_API bool has_printed_error();

}  // namespace foothill
