// The threads of one VF_CALL. They take turns in a fixed order. One fiber runs thread after thread,
// and only a thread that must wait for others keeps a fiber to itself.
#pragma once

#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "ascendc/core/core.h"
#include "ascendc/language/ascend950/threads.h"

namespace foothill::ascendc {

using kernel::SourceLine;
using kernel::WarpRequest;

// The core owns it, since any call may stop the kernel and drop every stack.
class ThreadBlock {
 public:
  ThreadBlock(Core& core, kernel::Dim3 shape, void (*body)(const void*), const void* closure);

  // On the core's own stack. Returns when every thread has.
  void run();

  // From the running thread.
  void wait_at_barrier(SourceLine place);
  uint64_t meet_warp(const WarpRequest& request, SourceLine place);
  // For an atomic call that could be waiting for the value to change.
  void note_poll(const void* address, uint64_t bits);

 private:
  enum class State { kNew, kReady, kInWarpCall, kAtBarrier, kPolling, kEnded };

  struct Thread {
    State state = State::kNew;
    std::unique_ptr<Fiber> fiber;

    // Where it waits, and for what.
    Call call;
    SourceLine place;
    WarpRequest request = {};
    uint64_t result = 0;

    const void* polled = nullptr;
    uint64_t polled_bits = 0;
    int64_t polls = 0;
  };

  void set_indices() const;
  void work();
  void give_turn(size_t thread);
  void suspend(State state);
  void run_warp(std::span<Thread> warp);
  // Whether any thread was in one.
  bool complete_warp_call(std::span<Thread> warp);
  void complete_barrier();

  Core& core_;
  kernel::Dim3 shape_;
  kernel::Dim3 block_;
  kernel::Dim3 blocks_;
  void (*body_)(const void*);
  const void* closure_;

  std::vector<Thread> threads_;
  size_t running_ = 0;
  std::unique_ptr<Fiber> running_fiber_;
  std::optional<Fault> fault_;
  std::exception_ptr exception_;
};

}  // namespace foothill::ascendc
