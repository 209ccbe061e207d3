#include "runtime/stream_worker.h"

#include <pthread.h>

#include <algorithm>
#include <new>
#include <thread>
#include <utility>

#include "base/thread_sanitizer.h"
#include "runtime/stream.h"

namespace foothill {
namespace {

using namespace std::chrono_literals;

constexpr auto kPeriod = 1ms;
constexpr auto kLongestDelay = 20ms;
constexpr auto kLongestStandBy = 3ms;
constexpr auto kIdleLife = 50ms;
// The program may wait at any moment, and a job that has begun without its core cannot use that.
constexpr double kLongestNanosecondsBeside = 1e6;
constexpr char kWorkerName[] = "foothill-stream";

bool is_nearly_full(const TaskQueue& queue) {
  constexpr double kShare = 0.95;
  return static_cast<double>(queue.size()) > kShare * Stream::kQueueLimit ||
         queue.backlog() > kShare * Stream::kBacklogNanoseconds;
}

}  // namespace

void StreamWorker::start(std::shared_ptr<const void> owner) {
  std::thread thread([this, given = std::move(owner)]() mutable {
    const OwnCodeScope own_code;
    const std::shared_ptr<const void> held = std::move(given);  // It is released inside the scope.
    work();
  });
  // A tool that lists the threads may look before this one has run.
  if (any_observer()) pthread_setname_np(thread.native_handle(), kWorkerName);
  thread.detach();
  is_running_ = true;
  is_dismissed_ = false;
}

void StreamWorker::hurry_to(uint64_t position) {
  urgent_until_ = std::max(urgent_until_, position);
  queue_.call_worker();
}

void StreamWorker::dismiss(StreamsLock& lock) {
  is_dismissed_ = true;
  queue_.call_worker();
  while (is_running_ && queue_.is_idle()) wait_for_streams(lock);
}

std::optional<TaskQueue::Runner> StreamWorker::role_for_head() const {
  using enum TaskQueue::Runner;
  const TaskQueue::Entry* head = queue_.head();
  if (head == nullptr) return std::nullopt;
  if (head->is_host_function) return kWorker;
  if (queue_.has_waiter()) return std::nullopt;
  const Clock::time_point now = Clock::now();
  if (queue_.completed() < urgent_until_ || now - queue_.last_queued_at() >= kPeriod) {
    return kWorker;
  }
  // Each launch into a full queue first runs a task, and can use every core for that.
  if (queue_.burst().hands_over() && is_nearly_full(queue_)) return std::nullopt;
  const double nanoseconds = head->task ? head->task->plan().work.nanoseconds : 0;
  if (queue_.burst().overlaps() && nanoseconds < kLongestNanosecondsBeside)
    return kWorkerBesideProgram;
  // A thread that is still launching will most likely wait soon, and run the tasks itself.
  return now - head->queued_at >= kLongestDelay ? std::optional(kWorker) : std::nullopt;
}

bool StreamWorker::should_stand_by() const {
  return queue_.burst().hands_over() && !is_dismissed_ &&
         Clock::now() - std::max(queue_.last_queued_at(), last_helped_at_) < kLongestStandBy;
}

// It stays awake for the next launch, and helps a waiter that runs the tasks.
void StreamWorker::stand_by(StreamsLock& lock, const PlainTeamGuest& guest) {
  const uint64_t seen = queue_.calls_of_worker();
  lock.unlock();
  const bool has_helped = guest.serve([&] { return queue_.calls_of_worker() != seen; }, kPeriod);
  lock.lock();
  if (has_helped) last_helped_at_ = Clock::now();
}

// Outside a burst, a launch does not wake the worker, so it must look for itself. But nothing can
// pass a closed gate.
void StreamWorker::rest(StreamsLock& lock) {
  queue_.drop_spent_tasks();
  if (queue_.closed_gate() != nullptr && Clock::now() - queue_.head()->queued_at >= kLongestDelay) {
    try {
      return std::shared_ptr(queue_.head()->gate)->sleep_on(queue_.needs_worker(), lock);
    } catch (const std::bad_alloc&) {
      // Looking again and again does as well.
    }
  }
  queue_.needs_worker().wait_for(lock, kPeriod);
}

void StreamWorker::work() {
  pthread_setname_np(pthread_self(), kWorkerName);
  StreamsLock lock = lock_streams();
  std::optional<PlainTeamGuest> guest;
  while (queue_.head() != nullptr ||
         (!is_dismissed_ && Clock::now() - queue_.last_queued_at() < kIdleLife)) {
    if (const std::optional<TaskQueue::Runner> role = role_for_head()) {
      guest.reset();
      if (queue_.step(lock, *role)) continue;
    }
    if (should_stand_by()) {
      stand_by(lock, guest ? *guest : guest.emplace(queue_.guest_room()));
    } else {
      guest.reset();
      rest(lock);
    }
  }
  queue_.drop_spent_tasks();
  is_running_ = false;
  if (is_dismissed_) streams_changed().notify_all();
}

}  // namespace foothill
