// Threads of our own, which stay until the process ends. They serve when OpenMP's cannot be used,
// and when jobs come from one thread after another: OpenMP would keep a spinning team for each.
#pragma once

#include <chrono>

#include "base/export.h"
#include "base/thread_team.h"

namespace foothill {

// One thread at a time may call it.
void run_plain_team(int wanted, TeamWork work);

// While it lives, this thread's jobs go to the plain team and its guests. The thread also does the
// parts that nobody has begun by the end of its own, so a member without a core delays no job.
class FOOTHILL_API PlainTeamScope {
 public:
  // `leaves_a_core`: the program is busy on one, so a job has a thread less unless a guest helps.
  explicit PlainTeamScope(bool leaves_a_core);
  ~PlainTeamScope();
  PlainTeamScope(const PlainTeamScope&) = delete;
  PlainTeamScope& operator=(const PlainTeamScope&) = delete;

  // This thread's innermost one, or null.
  static const PlainTeamScope* current();
  bool leaves_a_core() const { return leaves_a_core_; }

 private:
  const PlainTeamScope* outer_;
  bool leaves_a_core_;
};

// A thread that would otherwise wait. While it lives, it is offered a part of each job that starts
// in a PlainTeamScope, in the place of a member. It is free to take none.
class FOOTHILL_API PlainTeamGuest {
 public:
  PlainTeamGuest();
  ~PlainTeamGuest();
  PlainTeamGuest(const PlainTeamGuest&) = delete;
  PlainTeamGuest& operator=(const PlainTeamGuest&) = delete;

  // Takes parts until `is_done` holds or `time` has passed. Returns whether it took any.
  bool serve(FunctionRef<bool()> is_done, std::chrono::microseconds time) const;
};

}  // namespace foothill
