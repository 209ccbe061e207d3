#include "ascendc/ascend950/thread_block.h"

#include <algorithm>
#include <cstring>

#include "ascendc/ascend950/register_access.h"

namespace AscendC {
FOOTHILL_DECLARE_ROW(Add)
FOOTHILL_DECLARE_ROW(Max)
FOOTHILL_DECLARE_ROW(Min)
}  // namespace AscendC

namespace foothill::ascendc {
namespace {

using kernel::kWarpSize;

constexpr size_t kThreadStackBytes = size_t{256} << 10;
constexpr int64_t kPollsInTurn = 16;
constexpr uint64_t kGarbageBits = kGarbagePattern * 0x0001'0001'0001'0001U;

thread_local std::vector<std::unique_ptr<Fiber>> idle_thread_fibers;

std::unique_ptr<Fiber> take_thread_fiber() {
  if (idle_thread_fibers.empty()) return std::make_unique<Fiber>(kThreadStackBytes);
  std::unique_ptr<Fiber> fiber = std::move(idle_thread_fibers.back());
  idle_thread_fibers.pop_back();
  return fiber;
}

bool is_same_line(SourceLine a, SourceLine b) {
  return a.line == b.line && (a.file == b.file || std::strcmp(a.file, b.file) == 0);
}

// The requests of a warp's lanes, which are null for those that take no part.
using Requests = std::array<const WarpRequest*, kWarpSize>;

// Pairwise, as a tree over the lanes.
uint64_t reduced(const Row& row, const Requests& requests, Element element) {
  std::array<std::optional<Value>, kWarpSize> tree;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if (requests[lane] != nullptr) tree[lane] = Value{requests[lane]->bits};
  }
  for (int count = kWarpSize / 2; count > 0; count /= 2) {
    for (int i = 0; i < count; ++i) {
      const std::optional<Value> a = tree[2 * i];
      const std::optional<Value> b = tree[2 * i + 1];
      tree[i] = a && b ? combined(row, element, *a, *b) : a ? a : b;
    }
  }
  return tree[0]->bits;
}

// What all the lanes get, unless the call is a shuffle.
std::optional<uint64_t> shared_result(const WarpRequest& request, const Requests& requests) {
  switch (request.kind) {
    case WarpRequest::kSum:
      return reduced(kernel::rows::kAdd, requests, request.element);
    case WarpRequest::kMax:
      return reduced(kernel::rows::kMax, requests, request.element);
    case WarpRequest::kMin:
      return reduced(kernel::rows::kMin, requests, request.element);
    case WarpRequest::kBallot: {
      uint64_t votes = 0;
      for (int lane = 0; lane < kWarpSize; ++lane)
        votes |= (requests[lane] != nullptr ? requests[lane]->bits : 0) << lane;
      return votes;
    }
    default:
      return std::nullopt;
  }
}

// A lane that would read outside its run of `width` lanes gets its own value.
uint64_t shuffled(const Requests& requests, int lane) {
  const WarpRequest& request = *requests[lane];
  const int64_t first = lane / request.width * request.width;
  const int64_t distance = static_cast<uint32_t>(request.lane);
  int64_t source = first + distance % request.width;
  if (request.kind == WarpRequest::kFromBelow) source = lane - distance;
  if (request.kind == WarpRequest::kFromAbove) source = lane + distance;
  if (request.kind == WarpRequest::kFromXor) source = lane ^ distance;
  const int64_t lowest = request.kind == WarpRequest::kFromXor ? 0 : first;
  if (source < lowest || source >= first + request.width) source = lane;
  return requests[source] != nullptr ? requests[source]->bits : kGarbageBits;
}

}  // namespace

ThreadBlock::ThreadBlock(Core& core, kernel::Dim3 shape, void (*body)(const void*),
                         const void* closure)
    : core_(core),
      shape_(shape),
      block_(core.cluster.layout().index_of(core.number), 0, 0),
      blocks_(core.cluster.launch.block_dim * core.cluster.layout().vectors),
      body_(body),
      closure_(closure),
      threads_(shape.x * shape.y * shape.z) {}

void ThreadBlock::set_indices() const {
  kernel::threadIdx = {running_ % shape_.x, running_ / shape_.x % shape_.y,
                       running_ / shape_.x / shape_.y};
  kernel::blockDim = shape_;
  kernel::blockIdx = block_;
  kernel::gridDim = blocks_;
}

void ThreadBlock::work() {
  try {
    for (;; ++running_) {
      threads_[running_].state = State::kReady;
      set_indices();
      body_(closure_);
      threads_[running_].state = State::kEnded;
      if (running_ + 1 == threads_.size() || threads_[running_ + 1].state != State::kNew) return;
    }
  } catch (...) {
    exception_ = std::current_exception();
  }
}

void ThreadBlock::give_turn(size_t thread) {
  running_ = thread;
  running_fiber_ = std::move(threads_[thread].fiber);
  if (running_fiber_ == nullptr) {
    running_fiber_ = take_thread_fiber();
    running_fiber_->start([](void* block) { static_cast<ThreadBlock*>(block)->work(); }, this);
  }
  set_indices();
  fault_ = running_fiber_->resume();
  if (exception_) std::rethrow_exception(exception_);
  if (fault_) {
    if (!fault_->stack.empty()) core_.call = {"VF_CALL", fault_->stack.front()};
    core_.stop(Check::kCrash, [&] { return text("thread {} {}", running_, fault_->describe()); });
  }
  if (threads_[running_].state == State::kEnded) {
    idle_thread_fibers.push_back(std::move(running_fiber_));
  } else {
    threads_[running_].fiber = std::move(running_fiber_);
  }
  if (threads_[running_].state != State::kPolling) core_.cluster.note_progress();
}

void ThreadBlock::suspend(State state) {
  threads_[running_].state = state;
  threads_[running_].call = core_.call;
  running_fiber_->suspend();
}

void ThreadBlock::wait_at_barrier(SourceLine place) {
  threads_[running_].place = place;
  suspend(State::kAtBarrier);
}

uint64_t ThreadBlock::meet_warp(const WarpRequest& request, SourceLine place) {
  Thread& thread = threads_[running_];
  thread.place = place;
  thread.request = request;
  suspend(State::kInWarpCall);
  return thread.result;
}

void ThreadBlock::note_poll(const void* address, uint64_t bits) {
  Thread& thread = threads_[running_];
  if (address != thread.polled || bits != thread.polled_bits) {
    thread.polled = address;
    thread.polled_bits = bits;
    thread.polls = 0;
    core_.cluster.note_progress();
  } else if (++thread.polls % kPollsInTurn == 0) {
    suspend(State::kPolling);
  }
}

// A device runs a warp's branches one after another, and joins them where the code does. That
// place cannot be seen from here, so the earliest line goes first.
bool ThreadBlock::complete_warp_call(std::span<Thread> warp) {
  const Thread* leader = nullptr;
  for (const Thread& thread : warp) {
    if (thread.state == State::kPolling) return false;
    if (thread.state != State::kInWarpCall) continue;
    if (leader == nullptr || thread.place.line < leader->place.line) leader = &thread;
  }
  if (leader == nullptr) return false;

  Requests requests = {};
  for (size_t lane = 0; lane < warp.size(); ++lane) {
    const Thread& thread = warp[lane];
    if (thread.state != State::kInWarpCall) continue;
    if (is_same_line(thread.place, leader->place) && thread.request.kind == leader->request.kind &&
        thread.request.element.type == leader->request.element.type) {
      requests[lane] = &thread.request;
      continue;
    }
    core_.cluster.report(Severity::kWarning, Check::kBarrier, core_.number, leader->call, [&] {
      return text(
          "thread {} makes this call while thread {} of its warp is at {}\nFoothill lets the "
          "earlier line go first, but on a device other threads may take part in each",
          leader - threads_.data(), &thread - threads_.data(), describe(thread.call));
    });
  }
  const std::optional<uint64_t> shared = shared_result(leader->request, requests);
  for (size_t lane = 0; lane < warp.size(); ++lane) {
    if (requests[lane] == nullptr) continue;
    warp[lane].result = shared ? *shared : shuffled(requests, lane);
    warp[lane].state = State::kReady;
  }
  return true;
}

void ThreadBlock::run_warp(std::span<Thread> warp) {
  do {
    for (const Thread& thread : warp) {
      if (thread.state == State::kNew || thread.state == State::kReady)
        give_turn(&thread - threads_.data());
    }
  } while (complete_warp_call(warp));
}

void ThreadBlock::complete_barrier() {
  const Thread& first = *std::ranges::find(threads_, State::kAtBarrier, &Thread::state);
  core_.call = first.call;
  for (Thread& thread : threads_) {
    const auto who = [&] {
      return text("thread {} waits here, but thread {}", &first - threads_.data(),
                  &thread - threads_.data());
    };
    if (thread.state == State::kEnded) {
      core_.warn(Check::kBarrier,
                 [&] { return who() + " has returned, and a device may wait for it for ever"; });
    } else if (!is_same_line(thread.place, first.place)) {
      core_.stop(Check::kBarrier, [&] {
        return text("{} waits at {}, and all must reach the same barrier", who(),
                    describe(thread.call));
      });
    } else {
      thread.state = State::kReady;
    }
  }
}

void ThreadBlock::run() {
  const auto any_is = [&](State state) {
    return std::ranges::find(threads_, state, &Thread::state) != threads_.end();
  };
  while (true) {
    for (size_t first = 0; first < threads_.size(); first += kWarpSize) {
      run_warp({&threads_[first], std::min<size_t>(kWarpSize, threads_.size() - first)});
    }
    if (any_is(State::kPolling)) {
      const Thread& poller = *std::ranges::find(threads_, State::kPolling, &Thread::state);
      core_.call = poller.call;
      core_.poll(reinterpret_cast<uintptr_t>(poller.polled));
      for (Thread& thread : threads_) {
        if (thread.state == State::kPolling) thread.state = State::kReady;
      }
    } else if (any_is(State::kAtBarrier)) {
      complete_barrier();
    } else {
      return;
    }
  }
}

}  // namespace foothill::ascendc
