#include "runtime/stream_worker.h"

#include <pthread.h>

#include <algorithm>
#include <new>
#include <thread>
#include <utility>

#include "base/thread_sanitizer.h"

namespace foothill {
namespace {

using namespace std::chrono_literals;

constexpr auto kPeriod = 1ms;
constexpr auto kLongestBurst = 20ms;
constexpr auto kIdleLife = 50ms;
constexpr char kWorkerName[] = "foothill-stream";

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
  queue_.needs_worker().notify_one();
}

void StreamWorker::dismiss(StreamsLock& lock) {
  is_dismissed_ = true;
  queue_.needs_worker().notify_one();
  while (is_running_ && queue_.is_idle()) wait_for_streams(lock);
}

bool StreamWorker::should_take_head() const {
  const TaskQueue::Entry* head = queue_.head();
  if (head == nullptr) return false;
  if (head->is_host_function) return true;
  if (queue_.has_waiter()) return false;
  // A thread that is still launching will most likely wait soon, and run the tasks itself.
  const Clock::time_point now = Clock::now();
  return queue_.completed() < urgent_until_ || now - queue_.last_queued_at() >= kPeriod ||
         now - head->queued_at >= kLongestBurst;
}

// A launch does not wake the worker, so it must look for itself. But nothing can pass a closed
// gate.
void StreamWorker::rest(StreamsLock& lock) {
  if (queue_.closed_gate() != nullptr && Clock::now() - queue_.head()->queued_at >= kLongestBurst) {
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
  while (queue_.head() != nullptr ||
         (!is_dismissed_ && Clock::now() - queue_.last_queued_at() < kIdleLife)) {
    if (!should_take_head() || !queue_.step(lock, /*is_worker=*/true)) rest(lock);
  }
  is_running_ = false;
  if (is_dismissed_) streams_changed().notify_all();
}

}  // namespace foothill
