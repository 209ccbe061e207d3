#include "runtime/order.h"

#include <algorithm>

namespace foothill {

void Progress::learn(uint64_t position) {
  for (uint64_t known = known_; known < position;) {
    if (known_.compare_exchange_weak(known, position)) break;
  }
}

void VectorClock::add(const std::shared_ptr<Progress>& stream, uint64_t position) {
  if (stream->is_known(position) || includes(*stream, position)) return;
  std::erase_if(points_, [&](const Point& point) {
    return point.stream == stream || point.stream->is_known(point.position);
  });
  points_.push_back({stream, position});
}

void VectorClock::add(const VectorClock& other) {
  for (const Point& point : other.points_) add(point.stream, point.position);
}

bool VectorClock::includes(const Progress& stream, uint64_t position) const {
  return std::ranges::any_of(points_, [&](const Point& point) {
    return point.stream.get() == &stream && point.position >= position;
  });
}

void VectorClock::tell_host() const {
  for (const Point& point : points_) point.stream->learn(point.position);
}

}  // namespace foothill
