// Use it under the streams' lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>

#include "base/leak_sanitizer.h"

namespace foothill {

// The memory that one queue keeps and the program cannot see: its tasks' copies of their inputs,
// and what the program has freed but the queued work may still use. Each queue holds a reference to
// the latter, which goes with the last.
class HeldMemory {
 public:
  // What all queues together may hold before a caller has to wait for one.
  static constexpr size_t kLimit = size_t{128} << 20;
  // What each queue may hold whatever the others do.
  static constexpr size_t kOwnShare = size_t{1} << 20;

  size_t bytes() const { return bytes_; }
  bool has_room_for(size_t more, size_t limit) const {
    return bytes_ + more <= kOwnShare || bytes_of_all_ + more <= limit;
  }

  void charge(size_t bytes) {
    bytes_ += bytes;
    bytes_of_all_ += bytes;
  }
  void refund(size_t bytes) {
    bytes_ -= bytes;
    bytes_of_all_ -= bytes;
  }

  bool has_resources() const { return !resources_.empty(); }

  // Positions must not fall from one call to the next.
  void hold(const std::shared_ptr<const void>& resource, size_t bytes, uint64_t until_position) {
    resources_.push_back({resource, bytes, until_position});
    charge(bytes);
  }

  void release_up_to(uint64_t position) {
    while (has_resources() && resources_.front().until_position <= position) {
      refund(resources_.front().bytes);
      resources_.pop_front();
    }
  }

  // The resources are leaked: freeing them could need a lock that a thread of the parent held.
  void reset_in_forked_child() {
    refund(bytes_);
    abandon_contents(resources_);
  }

 private:
  struct Resource {
    std::shared_ptr<const void> owner;
    size_t bytes;
    uint64_t until_position;
  };

  static inline size_t bytes_of_all_ = 0;

  size_t bytes_ = 0;
  std::deque<Resource> resources_;
};

}  // namespace foothill
