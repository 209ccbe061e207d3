#include "runtime/stream_worker.h"

#include <pthread.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace foothill {
namespace {

using namespace std::chrono_literals;

constexpr auto kPeriod = 1ms;
constexpr auto kLongestBurst = 20ms;
constexpr auto kIdleLife = 50ms;

}  // namespace

void StreamWorker::start(std::shared_ptr<const void> owner) {
  std::thread([this, held = std::move(owner)] { work(); }).detach();
  is_running_ = true;
}

void StreamWorker::hurry_to(uint64_t position) {
  urgent_until_ = std::max(urgent_until_, position);
  queue_.needs_worker().notify_one();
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

void StreamWorker::work() {
  pthread_setname_np(pthread_self(), "foothill-stream");
  StreamsLock lock = lock_streams();
  while (queue_.head() != nullptr || Clock::now() - queue_.last_queued_at() < kIdleLife) {
    if (!should_take_head() || !queue_.step(lock, /*is_worker=*/true)) {
      queue_.needs_worker().wait_for(lock, kPeriod);
    }
  }
  is_running_ = false;
}

}  // namespace foothill
