#include "base/cancellation.h"

#include <pthread.h>

#include <utility>

namespace foothill {
namespace {

thread_local int cancellation_holds = 0;
thread_local int programs_cancel_state = PTHREAD_CANCEL_ENABLE;

// Returns the number before.
int set_cancellation_holds(int holds) {
  const int before = std::exchange(cancellation_holds, holds);
  if (before == 0 && holds > 0) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &programs_cancel_state);
  } else if (before > 0 && holds == 0) {
    pthread_setcancelstate(programs_cancel_state, nullptr);
  }
  return before;
}

}  // namespace

void hold_cancellation() noexcept { set_cancellation_holds(cancellation_holds + 1); }

void release_cancellation() noexcept { set_cancellation_holds(cancellation_holds - 1); }

CancellationWindow::CancellationWindow() : holds_(set_cancellation_holds(0)) {}

CancellationWindow::~CancellationWindow() { set_cancellation_holds(holds_); }

}  // namespace foothill
