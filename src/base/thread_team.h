// The threads behind parallel_for. They are OpenMP's wherever that is safe, and else our own.
#pragma once

#include "base/function_ref.h"

namespace foothill {

// Takes a member's number and the number of members. It must not throw.
using TeamWork = FunctionRef<void(int, int)>;

int usual_team_size();

// Whether OpenMP binds its threads to cores, the program's own among them. A thread of ours then
// inherits the place of the one that starts it, and cannot work beside that.
bool are_threads_bound();

// Calls `work` on at most `wanted` threads, this one among them, and waits for all. It makes do
// with as many as there is room for. If the team is busy, this waits for it, or with `hurry` works
// alone.
void run_team(int wanted, bool hurry, TeamWork work);

}  // namespace foothill
