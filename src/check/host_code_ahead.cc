#include "check/host_code_ahead.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "check/observers.h"
#include "runtime/stream.h"

namespace foothill::check {
namespace {

constexpr std::chrono::milliseconds kLeastPatienceWithFunctions(16);
// Time counts in steps of at most this, so a process that is stopped uses up no patience.
constexpr Clock::duration kLongestStep = std::chrono::milliseconds(1);

// Under the streams' lock. Null if it is idle.
std::shared_ptr<Stream> busy_stream_of(const Submission& task) {
  Stream* found = nullptr;
  BusyLink::for_each_possible_user(0, [&](Stream& stream) {
    if (stream.id() == task.stream->stream) found = &stream;
  });
  return found != nullptr ? found->weak_from_this().lock() : nullptr;
}

// A kernel that is given mapped memory may be waiting for the host, so the host must not run it.
bool has_kernel_that_may_poll(const TaskQueue& queue) {
  const auto is_mapped_for_kernel = [](const OperandUse& operand) {
    return operand.access == Access::kAny && operand.home.is_for_device_too;
  };
  bool has_one = false;
  queue.last_task_where([&](const Task& task) {
    return has_one = task.submission() != nullptr &&
                     std::ranges::any_of(task.submission()->operand_uses, is_mapped_for_kernel);
  });
  return has_one;
}

}  // namespace

bool HostCodeAhead::is_host_function(const Task& task) {
  return task.plan().kind == TaskKind::kHostCode &&
         std::string_view(task.plan().name) == "aclrtLaunchHostFunc";
}

void HostCodeAhead::add(const Task& host_code, bool may_hold) {
  Submission& given = *host_code.submission();
  const bool is_function = is_host_function(host_code);
  if (by_stream_.empty()) {
    held_ = may_hold && is_function && patience_with_launchers_.count() > 0 ? &given : nullptr;
    if (held_ != nullptr) launcher_of_held_.emplace();
  }
  by_stream_[given.stream.get()].push_back({given.shared_from_this(), is_function});
  has_had_any_ = true;
}

void HostCodeAhead::drop(FunctionRef<bool(const Submission&)> has_ended) {
  for (auto& [stream, queued] : by_stream_) {
    for (; !queued.empty() && has_ended(*queued.front().task); queued.pop_front()) {
      if (queued.front().task.get() == held_) held_ = nullptr;
    }
  }
  std::erase_if(by_stream_, [](const auto& entry) { return entry.second.empty(); });
}

bool HostCodeAhead::is_ahead_of(const Submission& task) const {
  return std::ranges::any_of(
      by_stream_, [&](const auto& entry) { return task.comes_after(*entry.second.front().task); });
}

void HostCodeAhead::wait_for_launcher(const Submission& host_code) {
  std::unique_lock lock(checks_mutex());
  if (held_ != &host_code) return;
  const WatchedThread launcher = *launcher_of_held_;  // NOLINT(bugprone-unchecked-optional-access)
  const std::chrono::milliseconds patience = patience_with_launchers_;
  lock.unlock();
  const bool is_asleep =
      launcher.wait_until_asleep(patience, [&] { return waiting_launches_ > 0; });
  lock.lock();
  if (held_ == &host_code) held_ = nullptr;
  // A program that waits for its host functions by spinning must not be slowed for long.
  if (!is_asleep) patience_with_launchers_ /= 2;
}

void HostCodeAhead::try_to_finish(const Submission& task) {
  std::shared_ptr<Stream> stream;  // It must not end under the lock.
  StreamsLock lock = lock_streams();
  const auto patience = [&] {
    const std::lock_guard checks(checks_mutex());
    return patience_for(task);
  };
  if (patience().count() == 0) return;
  stream = busy_stream_of(task);
  if (!stream || has_kernel_that_may_poll(stream->queue())) return;
  TaskQueue& queue = stream->queue();
  const auto is_over = [&] {
    return queue.is_idle() || queue.completed() >= task.position || patience().count() == 0;
  };
  for (Clock::duration waited{}; waited < patience();) {
    queue.run_until_host_is_needed(lock, is_over);
    if (is_over()) return;
    const Clock::time_point start = Clock::now();
    ++waiting_launches_;
    streams_changed().wait_for(lock, kLongestStep);
    --waiting_launches_;
    waited += std::min(Clock::now() - start, kLongestStep);
  }
  const std::lock_guard checks(checks_mutex());
  if (patience_for(task).count() > 0) give_up_on_functions_ahead_of(task);
}

std::chrono::milliseconds HostCodeAhead::patience_for(const Submission& task) const {
  const bool is_futile = std::ranges::any_of(by_stream_, [&](const auto& entry) {
    const Queued& first = entry.second.front();
    return task.comes_after(*first.task) &&
           (!first.is_function || gates_.contains(first.task->site));
  });
  return is_futile ? std::chrono::milliseconds(0) : patience_with_functions_;
}

void HostCodeAhead::give_up_on_functions_ahead_of(const Submission& task) {
  for (const auto& [stream, queued] : by_stream_) {
    if (task.comes_after(*queued.front().task)) gates_.insert(queued.front().task->site);
  }
  patience_with_functions_ = std::max(patience_with_functions_ / 2, kLeastPatienceWithFunctions);
}

}  // namespace foothill::check
