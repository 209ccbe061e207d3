#include "runtime/order.h"

#include <algorithm>

namespace foothill {

void Progress::learn(uint64_t position) {
  for (uint64_t known = known_; known < position;) {
    if (known_.compare_exchange_weak(known, position)) break;
  }
}

void Past::add(const std::shared_ptr<Progress>& stream, uint64_t position) {
  if (stream->is_known(position) || includes(*stream, position)) return;
  std::erase_if(points_, [&](const Point& point) {
    return point.stream == stream || point.stream->is_known(point.position);
  });
  points_.push_back({stream, position});
}

void Past::add(const Past& other) {
  for (const Point& point : other.points_) add(point.stream, point.position);
}

bool Past::includes(const Progress& stream, uint64_t position) const {
  return std::ranges::any_of(points_, [&](const Point& point) {
    return point.stream.get() == &stream && point.position >= position;
  });
}

void Past::tell_host() const {
  for (const Point& point : points_) point.stream->learn(point.position);
}

}  // namespace foothill
