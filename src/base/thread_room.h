// Starting threads in a process that may be near its limits on tasks or on address space.
#pragma once

#include <pthread.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/export.h"

namespace foothill {

// The bytes that RLIMIT_AS and RLIMIT_DATA leave.
FOOTHILL_API uint64_t unused_address_space();

// The thread is joinable, and takes no signals but those that its own faults raise.
std::optional<pthread_t> try_to_start_thread(size_t stack_bytes, void* (*body)(void*),
                                             void* argument);

// For one thread at a time.
class ThreadRoom {
 public:
  // How many of `wanted` more threads can start, and still leave room for the program's own threads
  // and memory. It finds out by starting them. After a shortage it says 0 for a while.
  int available(int wanted, size_t stack_bytes);

 private:
  std::chrono::steady_clock::time_point next_try_;
};

}  // namespace foothill
