// Keeps fork() and OpenMP out of each other's way.
#pragma once

#include "base/exit_hold.h"

namespace foothill {

// Every call into OpenMP needs one that is granted. None is while the process forks or exits, and
// both wait for those that are. Nor is a thread's first, if memory is about to run out.
class OpenMpUse {
 public:
  OpenMpUse();
  ~OpenMpUse();
  OpenMpUse(const OpenMpUse&) = delete;
  OpenMpUse& operator=(const OpenMpUse&) = delete;

  bool is_granted() const { return is_granted_; }

 private:
  ExitHold hold_{HeldLibrary::kOpenMp};
  bool is_granted_;
};

// Whether a region on this thread could hang, or could make one in a forked child hang.
bool region_risks_a_hang();

}  // namespace foothill
