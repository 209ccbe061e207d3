// Starts the user's program, for `foothill run` and `foothill python`.
#pragma once

#include "cli/process.h"
#include "cli/setting_flags.h"

namespace foothill::cli {

class Launch {
 public:
  // Applies the flags, and removes the report and the timeline of an earlier run.
  explicit Launch(const Variables& flags);

  // Ends this process as the program ends. In checking mode the program is a child, so that an
  // error in any of its processes can turn a status of 0 into 1. Otherwise this process becomes it.
  [[noreturn]] void run(const fs::path& program, const Command& command) const;

 private:
  bool needs_judge_;
  bool has_new_timeline_;
};

}  // namespace foothill::cli
