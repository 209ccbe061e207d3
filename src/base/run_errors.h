// Makes errors count in the exit status, also where a process ends without its exit handlers or
// nobody looks at its status. The processes of a run note their errors in shared memory, and one of
// them, the judge, answers for all. That is the `foothill` command if it started the run with
// checking on, and else the process that loaded this library, for those that it forks.
#pragma once

#include <string_view>

#include "base/export.h"

namespace foothill {

// Call it each time that an error's text goes to standard error.
void note_error(std::string_view words);

// A forked child answers only for its own.
bool has_own_error();

// From now on, an error in a forked child fails the judge. Under the command it always does.
void share_errors_of_forks(bool shares);

// Whether a command is judging this process.
FOOTHILL_API bool is_in_judged_run();

// Makes this process the judge of the programs that it starts from now on, and of no others.
// Returns false, with errno set, if the system gives no shared memory.
FOOTHILL_API bool become_judge();

// For the judge, when the run would end with `status`. Prints the errors that its own standard
// error has not shown, and returns the status to end with.
FOOTHILL_API int judge_run(int status);

}  // namespace foothill
