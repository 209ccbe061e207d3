// Runs another program to its end. Any thread may do so.
#pragma once

#include <string>
#include <vector>

#include "base/export.h"

namespace foothill {

enum class ChildOutput { kInherited, kDiscarded, kCaptured };

struct Child {
  std::string program;                 // One without a slash is looked for along PATH.
  std::vector<std::string> arguments;  // The first is the name that it sees for itself.
  bool inherits_input = false;
  bool inherits_environment = true;
  ChildOutput output = ChildOutput::kInherited;
  ChildOutput errors = ChildOutput::kInherited;
};

struct ChildResult {
  // Each is an errno, or 0. Waiting fails where something else reaps this process's children, and
  // then only the status is lost.
  int start_error = 0;
  int wait_error = 0;
  int status = 0;  // As waitpid gives it.
  std::string captured = {};
};

FOOTHILL_API ChildResult run_child(const Child& child);

// Pointers to the words and then a null, as exec takes them.
FOOTHILL_API std::vector<char*> argv_of(const std::vector<std::string>& words);

}  // namespace foothill
