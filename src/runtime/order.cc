#include "runtime/order.h"

#include <algorithm>

namespace foothill {

void Progress::learn(uint64_t position) {
  for (uint64_t known = known_; known < position;) {
    if (known_.compare_exchange_weak(known, position)) break;
  }
}

// The points are sorted by stream, so that many streams cost no more than their number.
void VectorClock::add(const std::shared_ptr<Progress>& stream, uint64_t position) {
  if (stream->is_known(position) || includes(*stream, position)) return;
  std::erase_if(points_, [&](const Point& point) {
    return point.stream == stream || point.stream->is_known(point.position);
  });
  points_.insert(std::ranges::lower_bound(points_, stream, std::less(), &Point::stream),
                 {stream, position});
}

void VectorClock::add(const VectorClock& other) {
  const auto is_known = [](const Point& point) { return point.stream->is_known(point.position); };
  if (&other == this || std::ranges::all_of(other.points_, is_known)) return;
  std::vector<Point> joined;
  joined.reserve(points_.size() + other.points_.size());
  auto own = std::make_move_iterator(points_.begin());
  for (const Point& point : other.points_) {
    for (; own.base() != points_.end() && own.base()->stream <= point.stream; ++own) {
      joined.push_back(*own);
    }
    if (joined.empty() || joined.back().stream != point.stream) joined.push_back(point);
    joined.back().position = std::max(joined.back().position, point.position);
  }
  joined.insert(joined.end(), own, std::make_move_iterator(points_.end()));
  std::erase_if(joined, is_known);
  points_ = std::move(joined);
}

bool VectorClock::includes(const Progress& stream, uint64_t position) const {
  const auto found = std::ranges::lower_bound(
      points_, &stream, std::less(),
      [](const Point& point) { return static_cast<const Progress*>(point.stream.get()); });
  return found != points_.end() && found->stream.get() == &stream && found->position >= position;
}

void VectorClock::tell_host() const {
  for (const Point& point : points_) point.stream->learn(point.position);
}

}  // namespace foothill
