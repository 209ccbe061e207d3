// The host functions and callbacks that may not have ended. The copies behind one have not begun,
// so it may use their buffers in any way, such as through a system call or another thread. Use it
// under checks_mutex().
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "runtime/submission.h"

namespace foothill::check {

class HostCodeAhead {
 public:
  bool empty() const { return by_stream_.empty(); }

  void add(std::shared_ptr<Submission> host_code) {
    by_stream_[host_code->stream.get()].push_back(std::move(host_code));
  }

  bool is_ahead_of(const Submission& task) const {
    return std::ranges::any_of(
        by_stream_, [&](const auto& entry) { return task.comes_after(*entry.second.front()); });
  }

  // Drops the oldest of each stream while they have ended.
  void drop(FunctionRef<bool(const Submission&)> has_ended) {
    for (auto& [stream, queued] : by_stream_) {
      while (!queued.empty() && has_ended(*queued.front())) queued.pop_front();
    }
    std::erase_if(by_stream_, [](const auto& entry) { return entry.second.empty(); });
  }

 private:
  std::map<const Progress*, std::deque<std::shared_ptr<Submission>>> by_stream_;
};

}  // namespace foothill::check
