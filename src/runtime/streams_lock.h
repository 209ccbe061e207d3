// One lock guards every stream and marker, because a waiter also runs the streams whose events it
// needs. No task runs under it. A function that takes a StreamsLock needs it held.
#pragma once

#include <condition_variable>
#include <mutex>

namespace foothill {

using StreamsLock = std::unique_lock<std::mutex>;

StreamsLock lock_streams();

// Notified whenever a queue moves on or a marker is reached.
std::condition_variable& streams_changed();

}  // namespace foothill
