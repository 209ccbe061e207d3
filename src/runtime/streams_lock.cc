#include "runtime/streams_lock.h"

#include <memory>

#include "base/fork.h"
#include "runtime/all_streams.h"

namespace foothill {
namespace {

// Threads of the parent may have been waiting on the condition.
void reset_in_child() {
  std::construct_at(&streams_changed());
  reset_streams_in_forked_child();
}

struct Shared {
  ForkSafe<std::mutex> mutex{LockRank::kScheduler, {.in_child = reset_in_child}};
  std::condition_variable changed;
};

Shared& shared() {
  static Shared& instance = *new Shared;
  return instance;
}

}  // namespace

StreamsLock lock_streams() { return StreamsLock(shared().mutex); }

std::condition_variable& streams_changed() { return shared().changed; }

}  // namespace foothill
