#include "runtime/streams_lock.h"

#include <memory>

#include "runtime/all_streams.h"

namespace foothill {
namespace {

// Threads of the parent may have been waiting on the condition.
void reset_in_child() {
  std::construct_at(&streams_changed());
  reset_streams_in_forked_child();
}

}  // namespace

StreamsSync::StreamsSync() : mutex(LockRank::kScheduler, {.in_child = reset_in_child}) {}

}  // namespace foothill
