// Threads of our own, which stay until the process ends. They serve when OpenMP's cannot be used,
// and when jobs come from one thread after another: OpenMP would keep a spinning team for each.
#pragma once

#include <atomic>
#include <chrono>

#include "base/export.h"
#include "base/scratch.h"
#include "base/semaphore.h"
#include "base/thread_team.h"

namespace foothill {

// One thread at a time may call it.
void run_plain_team(int wanted, TeamWork work);

// Where one part of a job is offered. Whoever takes the offer does the part, and may be any thread.
class alignas(kCacheLineBytes) Seat {
 public:
  void offer(const TeamWork& work, int part, int parts);
  bool try_to_serve();
  // Once for each offer.
  void wait_for_the_end();

 private:
  const TeamWork* work_ = nullptr;
  int part_ = 0;
  int parts_ = 0;
  Semaphore offered_;
  Semaphore finished_;
};

// Where guests wait for the jobs of one stream. A part of any other job could keep a guest from its
// own stream for any length of time.
struct GuestRoom {
  Seat seat;
  std::atomic<int> guests = 0;
};

// While it lives, this thread's jobs go to the plain team and the room's guests. The thread also
// does the parts that nobody has begun by the end of its own, so a member without a core delays no
// job.
class FOOTHILL_API PlainTeamScope {
 public:
  // `leaves_a_core`: the program is busy on one, so a job has a thread less unless a guest helps.
  PlainTeamScope(GuestRoom& room, bool leaves_a_core);
  ~PlainTeamScope();
  PlainTeamScope(const PlainTeamScope&) = delete;
  PlainTeamScope& operator=(const PlainTeamScope&) = delete;

  // This thread's innermost one, or null.
  static const PlainTeamScope* current();
  GuestRoom& room() const { return room_; }
  bool leaves_a_core() const { return leaves_a_core_; }

 private:
  const PlainTeamScope* outer_;
  GuestRoom& room_;
  bool leaves_a_core_;
};

// A thread that would otherwise wait. While it lives, it is offered a part of each job that starts
// in a scope with this room, in the place of a member. It is free to take none.
class FOOTHILL_API PlainTeamGuest {
 public:
  explicit PlainTeamGuest(GuestRoom& room);
  ~PlainTeamGuest();
  PlainTeamGuest(const PlainTeamGuest&) = delete;
  PlainTeamGuest& operator=(const PlainTeamGuest&) = delete;

  // Takes parts until `is_done` holds or `time` has passed. Returns whether it took any.
  bool serve(FunctionRef<bool()> is_done, std::chrono::microseconds time) const;

 private:
  GuestRoom& room_;
};

}  // namespace foothill
