#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace foothill {

// What the program has freed but one stream's queued work may still use. Each stream holds a
// reference, and the resource goes with the last.
class DeferredFrees {
 public:
  bool empty() const { return held_.empty(); }

  // Positions must not fall from one call to the next.
  void hold(const std::shared_ptr<void>& resource, uint64_t until_position) {
    held_.push_back({resource, until_position});
  }

  void release_up_to(uint64_t position) {
    if (held_.empty() || held_.front().until_position > position) return;
    std::erase_if(held_, [&](const Held& held) { return held.until_position <= position; });
  }

 private:
  struct Held {
    std::shared_ptr<void> resource;
    uint64_t until_position;
  };

  std::vector<Held> held_;
};

}  // namespace foothill
