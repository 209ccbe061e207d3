// The streams that have unfinished work, so that a free need not look at the others. Use it under
// the streams' lock. Nothing here allocates.
#pragma once

#include <cstdint>

#include "runtime/allocation_ids.h"

namespace foothill {

class Stream;

// One stream's place in the list, which starts with the stream that was given work last.
class BusyLink {
 public:
  explicit BusyLink(Stream& stream) : stream_(stream) {}
  BusyLink(const BusyLink&) = delete;
  BusyLink& operator=(const BusyLink&) = delete;

  void note_new_work() {
    newest_allocation_ = newest_allocation_id.load(std::memory_order_relaxed);
    if (first_ == this) return;
    note_idle();
    next_ = first_;
    if (next_ != nullptr) next_->link_to_this_ = &next_;
    link_to_this_ = &first_;
    first_ = this;
  }

  void note_idle() {
    if (link_to_this_ == nullptr) return;
    *link_to_this_ = next_;
    if (next_ != nullptr) next_->link_to_this_ = link_to_this_;
    link_to_this_ = nullptr;
  }

  // Visits the busy streams that have been given work since `allocation` was made. No other can be
  // using it. `visit` must not let go of the lock.
  template <class Visit>
  static void for_each_possible_user(uint64_t allocation, const Visit& visit) {
    for (const BusyLink* link = first_; link != nullptr && link->newest_allocation_ >= allocation;
         link = link->next_) {
      visit(link->stream_);
    }
  }

 private:
  static inline BusyLink* first_ = nullptr;

  Stream& stream_;
  BusyLink* next_ = nullptr;
  BusyLink** link_to_this_ = nullptr;  // Null while the stream is idle.
  uint64_t newest_allocation_ = 0;     // When it was last given work.
};

}  // namespace foothill
