// A stack of its own for a simulated core, so that it can stop at a barrier and go on later.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "ascendc/core/mapping.h"

namespace foothill::ascendc {

// A signal that ended a fiber.
struct Fault {
  int signal;
  const void* address;
  size_t overflowed_stack_bytes;   // 0 if the stack held.
  std::vector<const void*> stack;  // Each is just past a call or the fault, the innermost first.

  // "divides an integer by zero"
  std::string describe() const;
};

class Fiber {
 public:
  explicit Fiber(size_t stack_bytes) : stack_(stack_bytes) {}

  // The next resume runs `body` from its start. What was on the stack is dropped, not destroyed.
  // `body` must not throw.
  void start(void (*body)(void*), void* argument);

  // Runs until the fiber suspends or ends. While a FaultGuard lives, a crash ends only the fiber.
  std::optional<Fault> resume();

  // Whether this thread is inside any fiber.
  static bool is_running();

  // From inside the fiber.
  void suspend();
  [[noreturn]] void end();

 private:
  friend class FaultGuard;

  static void enter();

  GuardedMapping stack_;
  ucontext_t context_{};
  ucontext_t caller_{};
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;

  // For AddressSanitizer.
  const void* caller_stack_ = nullptr;
  size_t caller_stack_bytes_ = 0;

  // Written by the signal handler.
  static constexpr int kMostFrames = 32;
  int signal_ = 0;
  const void* fault_address_ = nullptr;
  const void* frames_[kMostFrames] = {};
  size_t frame_count_ = 0;
};

// Catches crashes in the fibers that this thread starts from now on, whichever signals the thread
// blocks. Other crashes go to the program's handler.
class FaultGuard {
 public:
  FaultGuard();
  ~FaultGuard();
  FaultGuard(const FaultGuard&) = delete;
  FaultGuard& operator=(const FaultGuard&) = delete;

 private:
  static bool end_running_fiber(int signal, const siginfo_t& details, const void* context);

  std::vector<std::byte> signal_stack_;
  stack_t earlier_stack_{};
  sigset_t earlier_mask_{};
};

}  // namespace foothill::ascendc
