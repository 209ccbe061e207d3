// The threads behind parallel_for. The build picks one of the two thread_team_*.cc files.
#pragma once

#include "base/function_ref.h"

namespace foothill {

int usual_team_size();

// Calls work(member, members) on at most `wanted` threads, this one among them, and waits for all.
// `work` must not throw. If the team is busy, this waits for it, or with `hurry` works alone.
void run_team(int wanted, bool hurry, FunctionRef<void(int, int)> work);

}  // namespace foothill
