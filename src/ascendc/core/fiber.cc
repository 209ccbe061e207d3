#include "ascendc/core/fiber.h"

#include <csignal>
#include <cstdlib>
#include <utility>

#include "base/text.h"
#include "base/unwind.h"
#include "runtime/signal_chain.h"

// Present if the program has AddressSanitizer, even when this library was built without it.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom,
                                                  size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** bottom,
                                                   size_t* size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, size_t size);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace foothill::ascendc {
namespace {

constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
constexpr size_t kSignalStackBytes = size_t{64} << 10;

// With this model a signal handler can read it without allocating.
[[gnu::tls_model("initial-exec")]] thread_local Fiber* running = nullptr;

void announce_switch(void** fake_stack, const void* bottom, size_t bytes) {
  if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(fake_stack, bottom, bytes);
}

void announce_arrival(void* fake_stack, const void** bottom, size_t* bytes) {
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(fake_stack, bottom, bytes);
}

}  // namespace

std::string Fault::describe() const {
  if (overflowed_stack_bytes > 0)
    return text("overflows its stack of {} bytes", overflowed_stack_bytes);
  if (signal == SIGFPE) return "divides an integer by zero";
  if (signal == SIGILL || signal == SIGTRAP)
    return "reaches a trap, such as the end of a function that must return a value";
  return text("touches address {}, where it has no memory", address);
}

void Fiber::start(void (*body)(void*), void* argument) {
  if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(stack_.data(), stack_.size());
  body_ = body;
  argument_ = argument;
  getcontext(&context_);
  context_.uc_stack = {.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
  context_.uc_link = nullptr;
  makecontext(&context_, enter, 0);
}

bool Fiber::is_running() { return running != nullptr; }

void Fiber::enter() {
  Fiber& fiber = *running;
  announce_arrival(nullptr, &fiber.caller_stack_, &fiber.caller_stack_bytes_);
  fiber.body_(fiber.argument_);
  fiber.end();
}

// These switch with getcontext and setcontext, because AddressSanitizer warns of swapcontext.
std::optional<Fault> Fiber::resume() {
  Fiber* const outer = std::exchange(running, this);
  void* fake_stack = nullptr;
  volatile bool has_switched = false;
  getcontext(&caller_);
  if (!has_switched) {
    has_switched = true;
    announce_switch(&fake_stack, stack_.data(), stack_.size());
    setcontext(&context_);
  }
  announce_arrival(fake_stack, nullptr, nullptr);
  running = outer;
  if (signal_ == 0) return std::nullopt;
  if (frame_count_ > 0) frames_[0] = static_cast<const char*>(frames_[0]) + 1;
  return Fault{std::exchange(signal_, 0), fault_address_,
               stack_.is_just_below(fault_address_) ? stack_.size() : 0,
               std::vector<const void*>(frames_, frames_ + frame_count_)};
}

void Fiber::suspend() {
  void* fake_stack = nullptr;
  volatile bool has_switched = false;
  getcontext(&context_);
  if (!has_switched) {
    has_switched = true;
    announce_switch(&fake_stack, caller_stack_, caller_stack_bytes_);
    setcontext(&caller_);
  }
  announce_arrival(fake_stack, &caller_stack_, &caller_stack_bytes_);
}

void Fiber::end() {
  announce_switch(nullptr, caller_stack_, caller_stack_bytes_);
  setcontext(&caller_);
  std::abort();
}

FaultGuard::FaultGuard() : signal_stack_(kSignalStackBytes) {
  const stack_t stack = {
      .ss_sp = signal_stack_.data(), .ss_flags = 0, .ss_size = signal_stack_.size()};
  sigaltstack(&stack, &earlier_stack_);

  sigset_t crashes;
  sigemptyset(&crashes);
  for (const int signal : kSignals) {
    hold_signal(signal, SignalUser::kKernels, end_running_fiber);
    sigaddset(&crashes, signal);
  }
  pthread_sigmask(SIG_UNBLOCK, &crashes, &earlier_mask_);
}

FaultGuard::~FaultGuard() {
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
  for (const int signal : kSignals) release_signal(signal);
  sigaltstack(&earlier_stack_, nullptr);
}

bool FaultGuard::end_running_fiber(int signal, const siginfo_t& details, const void* context) {
  Fiber* fiber = std::exchange(running, nullptr);
  if (fiber == nullptr) return false;
  fiber->signal_ = signal;
  fiber->fault_address_ = details.si_addr;
  fiber->frame_count_ = unwind_from(interrupted_instruction(context), fiber->frames_);
  fiber->end();
}

}  // namespace foothill::ascendc
