// Threads of our own, for when OpenMP's cannot be used. They stay until the process ends.
#pragma once

#include "base/thread_team.h"

namespace foothill {

// One thread at a time may call it.
void run_plain_team(int wanted, TeamWork work);

}  // namespace foothill
