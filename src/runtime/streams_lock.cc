#include "runtime/streams_lock.h"

#include <pthread.h>

#include <memory>

#include "base/cancellation.h"
#include "runtime/all_streams.h"

namespace foothill {

[[maybe_unused]] static const auto& streams_sync_at_load = streams_sync();
namespace {

// Threads of the parent may have been waiting on the condition.
void reset_in_child() {
  std::construct_at(&streams_changed());
  reset_streams_in_forked_child();
}

}  // namespace

EagerMutex::EagerMutex() {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ADAPTIVE_NP);
  pthread_mutex_init(native_handle(), &attributes);
  pthread_mutexattr_destroy(&attributes);
}

StreamsSync::StreamsSync() : mutex(LockRank::kScheduler, {.in_child = reset_in_child}) {}

bool wait_for_streams(StreamsLock& lock, Deadline deadline) {
  const CancellationHold uncancelled;
  if (deadline) return streams_changed().wait_until(lock, *deadline) == std::cv_status::no_timeout;
  streams_changed().wait(lock);
  return true;
}

}  // namespace foothill
