#include "base/exit_hold.h"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace foothill {
namespace {

// A signal handler may call exit() on a thread that a holder is waiting for.
constexpr std::chrono::seconds kLongestWaitAtExit{10};

std::atomic<bool> is_exiting = false;
std::atomic<int> exit_holds = 0;
thread_local int own_exit_holds = 0;
std::array<std::atomic<bool>, static_cast<size_t>(HeldLibrary::kCount)> has_been_held{};

void wait_for_holds() {
  if (is_exiting.exchange(true)) return;
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitAtExit;
  while (exit_holds > own_exit_holds && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

// exit() destroys its thread's objects before it runs any handler. Only on the main thread does
// their end mean that the process is ending.
[[maybe_unused]] const int main_thread_waits = [] {
  if (gettid() == getpid()) {
    thread_local const struct Waiter {
      ~Waiter() { wait_for_holds(); }
    } waiter;
  }
  return pthread_atfork(nullptr, nullptr, [] { exit_holds = own_exit_holds; });
}();

}  // namespace

// It counts itself before it looks, so either exit() sees the hold or the hold sees exit().
ExitHold::ExitHold(HeldLibrary library) : library_(library) {
  ++own_exit_holds;
  ++exit_holds;
  is_granted_ = !is_exiting;
  if (!is_granted_) {
    --exit_holds;
    --own_exit_holds;
  }
}

ExitHold::~ExitHold() {
  if (!is_granted_) return;
  // For an exit() on any other thread. Handlers run from the newest, and a library adds its own
  // during its first use.
  std::atomic<bool>& was_held = has_been_held[static_cast<size_t>(library_)];
  if (!was_held && !was_held.exchange(true)) std::atexit(wait_for_holds);
  --exit_holds;
  --own_exit_holds;
}

}  // namespace foothill
