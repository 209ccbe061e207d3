// Tells this run's report and timeline from those that an earlier run has left. A file is this
// run's while a live process uses it, and from the moment that the `foothill` command has cleared
// its name.
#pragma once

#include <string>

#include "base/descriptor.h"
#include "base/export.h"

namespace foothill {

// For the command, before it builds or starts a program: removes what an earlier run has left under
// the names in the environment, and notes there that it has. Returns whether the timeline's name is
// new to the run.
FOOTHILL_API bool clear_run_files();

// The same for the report alone. It removes each file only once.
FOOTHILL_API void clear_run_report();

// Notes in the environment that this process has the first right to that name.
FOOTHILL_API void become_main_process();

// Counts this process and those that it forks as writers of the report, for as long as they live.
// The first of a run removes the file. Returns false, with errno set, if a stale one stays. One
// thread at a time may call it.
bool join_report(const std::string& path);

bool is_timeline_of_this_run(const std::string& path);
bool is_main_process();

// Keeps other processes from a file, until `file` is closed. Returns false if one has it.
bool lock_timeline(const Descriptor& file);

}  // namespace foothill
