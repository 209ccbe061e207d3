// The one way to use several threads.
#pragma once

#include <cstdint>

#include "base/export.h"
#include "base/function_ref.h"

namespace foothill {

// The most threads that parallel_for would use on this thread now.
FOOTHILL_API int thread_count();

// Calls body(begin, end) on ranges that together cover [0, count), about one for each thread. None
// may wait for another. `nanoseconds` estimates the whole job on one thread, so short jobs wake
// nobody. Where the ranges are cut depends on the thread count, so a result must not. Other threads
// run in the default floating-point mode, as a task's own does. The first exception is rethrown.
FOOTHILL_API void parallel_for(int64_t count, double nanoseconds,
                               FunctionRef<void(int64_t, int64_t)> body);

// While it lives, parallel_for keeps to this thread.
class FOOTHILL_API SingleThreadScope {
 public:
  SingleThreadScope();
  ~SingleThreadScope();
  SingleThreadScope(const SingleThreadScope&) = delete;
  SingleThreadScope& operator=(const SingleThreadScope&) = delete;
};

// While it lives, this thread's jobs have at most `threads`, whatever the settings say.
class FOOTHILL_API ThreadCountScope {
 public:
  explicit ThreadCountScope(int threads);
  ~ThreadCountScope();
  ThreadCountScope(const ThreadCountScope&) = delete;
  ThreadCountScope& operator=(const ThreadCountScope&) = delete;

 private:
  int outer_;
};

}  // namespace foothill
