// One lock guards every stream and marker, because a waiter also runs the streams whose events it
// needs. No task runs under it. A function that takes a StreamsLock needs it held.
#pragma once

#include <condition_variable>
#include <mutex>

#include "base/fork.h"
#include "runtime/deadline.h"

namespace foothill {

using StreamsLock = std::unique_lock<std::mutex>;

// It spins for a moment before it sleeps, since a launcher and a worker take turns at it.
struct EagerMutex : std::mutex {
  EagerMutex();
};

struct StreamsSync {
  StreamsSync();

  ForkSafe<EagerMutex> mutex;
  std::condition_variable changed;
};

inline StreamsSync& streams_sync() {
  static StreamsSync& instance = *new StreamsSync;
  return instance;
}

inline StreamsLock lock_streams() { return StreamsLock(streams_sync().mutex); }

// Notified whenever a queue moves on or a marker is reached.
inline std::condition_variable& streams_changed() { return streams_sync().changed; }

// Sleeps until that is notified, and may wake sooner. Returns false once the deadline has passed.
bool wait_for_streams(StreamsLock& lock, Deadline deadline = {});

}  // namespace foothill
