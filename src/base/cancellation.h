// pthread_cancel unwinds a thread from inside a wait or a write. That would leave a call half done,
// so calls put the cancellation off until the program's next cancellation point.
#pragma once

#include <cxxabi.h>

#include "base/boundary.h"

namespace foothill {

// These nest.
void hold_cancellation() noexcept;
void release_cancellation() noexcept;

class CancellationHold {
 public:
  CancellationHold() { hold_cancellation(); }
  ~CancellationHold() { release_cancellation(); }
  CancellationHold(const CancellationHold&) = delete;
  CancellationHold& operator=(const CancellationHold&) = delete;
};

// Lifts this thread's holds while it lives. It must lie within a cancellable_call.
class CancellationWindow {
 public:
  CancellationWindow();
  ~CancellationWindow();
  CancellationWindow(const CancellationWindow&) = delete;
  CancellationWindow& operator=(const CancellationWindow&) = delete;

 private:
  int holds_;
};

// A runtime_call that the thread may leave by being cancelled, or by pthread_exit.
template <class Body>
int cancellable_call(const char* call, const Body& body) {
  const CancellationHold hold;
  WatchedCall watched;
  try {
    watched.begin(Api::kRuntime, call);
    body();
    return 0;
  } catch (abi::__forced_unwind&) {
    throw;
  } catch (...) {
    return record_failure(Api::kRuntime, call);
  }
}

}  // namespace foothill
