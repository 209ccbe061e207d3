#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/files.h"

namespace foothill::cli {

using Command = std::vector<std::string>;

inline void append(Command& command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
}

// One string that tells any two commands apart.
std::string joined(const Command& words);

// Looks along PATH, as a shell would.
std::optional<fs::path> find_program(const std::string& name);

struct Outcome {
  bool succeeded;
  std::string diagnostics;  // Its standard error.
};

// The command gets no standard input, which is kept for the user's program.
Outcome run_to_end(const Command& command);

// This process becomes `program`, so its exit status and signals are the caller's to see.
[[noreturn]] void become(const fs::path& program, const Command& command);

}  // namespace foothill::cli
