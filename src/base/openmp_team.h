// OpenMP, so that a process which also runs PyTorch has one pool of threads. The runtime may be
// GNU's or LLVM's, whichever the process has loaded.
#pragma once

#include <sys/types.h>

#include "base/thread_team.h"

namespace foothill {

int openmp_team_size();

// Returns false, with nothing done, if OpenMP might hang or end the process. One thread at a time
// may call it.
bool try_openmp_team(int wanted, TeamWork work);

// Whether the thread has served in such a team, and the caller is in no region that it could be in.
bool is_idle_openmp_thread(pid_t thread);

}  // namespace foothill
