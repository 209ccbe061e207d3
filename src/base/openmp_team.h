// OpenMP, so that a process which also runs PyTorch has one pool of threads. The runtime may be
// GNU's or LLVM's, whichever the process has loaded.
#pragma once

#include "base/thread_team.h"

namespace foothill {

int openmp_team_size();
bool openmp_binds_threads();

// Returns false, with nothing done, if OpenMP might hang or end the process. One thread at a time
// may call it.
bool try_openmp_team(int wanted, TeamWork work);

}  // namespace foothill
