#pragma once

#include <memory>
#include <vector>

#include "runtime/streams_lock.h"

namespace foothill {

class Stream;

// Streams in the order of their making. It keeps none alive. Any thread may use it.
class StreamList {
 public:
  void add(const std::shared_ptr<Stream>& stream) {
    const StreamsLock lock = lock_streams();
    if (streams_.size() <= kAlwaysSearched || streams_.size() == streams_.capacity()) {
      forget_ended();
      streams_.reserve(2 * streams_.size());  // So as many are added before the next search.
    }
    streams_.push_back(stream);
  }

  std::vector<std::shared_ptr<Stream>> alive() {
    std::vector<std::shared_ptr<Stream>> found;
    const StreamsLock lock = lock_streams();
    forget_ended();
    found.reserve(streams_.size());
    for_each_under_lock([&](const std::shared_ptr<Stream>& stream) { found.push_back(stream); });
    return found;
  }

  template <class Visit>
  void for_each_under_lock(const Visit& visit) const {
    for (const std::weak_ptr<Stream>& weak : streams_) {
      if (const std::shared_ptr<Stream> stream = weak.lock()) visit(stream);
    }
  }

 private:
  // An entry holds the memory of its ended stream, and a search of so few costs nothing.
  static constexpr size_t kAlwaysSearched = 16;

  void forget_ended() {
    std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
  }

  std::vector<std::weak_ptr<Stream>> streams_;
};

}  // namespace foothill
