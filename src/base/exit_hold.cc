#include "base/exit_hold.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "base/thread_id.h"

namespace foothill {
namespace {

// A signal handler may call exit() on a thread that a holder is waiting for.
constexpr std::chrono::seconds kLongestWaitAtExit{10};

std::atomic<bool> is_exiting = false;
std::atomic<int> exit_holds = 0;
thread_local int own_exit_holds = 0;
using LibraryFlags = std::array<std::atomic<bool>, static_cast<size_t>(HeldLibrary::kCount)>;
LibraryFlags has_been_entered{};
LibraryFlags has_been_left{};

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
  if (is_main_thread()) {
    thread_local const struct Waiter {
      ~Waiter() { wait_for_holds(); }
    } waiter;
  }
  return pthread_atfork(nullptr, nullptr, [] { exit_holds = own_exit_holds; });
}();

// For an exit() on any other thread. Handlers run from the newest, and a library adds its own as it
// loads and during its first use. So ours is added both before and after that use.
void add_handler_once(LibraryFlags& flags, HeldLibrary library) {
  std::atomic<bool>& was_added = flags[static_cast<size_t>(library)];
  if (!was_added && !was_added.exchange(true)) std::atexit(wait_for_holds);
}

}  // namespace

// It counts itself before it looks, so either exit() sees the hold or the hold sees exit().
ExitHold::ExitHold(HeldLibrary library) : library_(library) {
  add_handler_once(has_been_entered, library);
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
  add_handler_once(has_been_left, library_);
  --exit_holds;
  --own_exit_holds;
}

}  // namespace foothill
