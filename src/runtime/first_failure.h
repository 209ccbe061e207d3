#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "base/error.h"

namespace foothill {

// The first failure of a stream that no synchronisation has reported, and the entries that it
// stops.
class FirstFailure {
 public:
  void set_stops_stream(bool stops) { stops_stream_ = stops; }

  void note(const Error& error, uint64_t position) {
    if (error_) return;
    error_ = error;
    position_ = position;
  }

  const std::optional<Error>& error() const { return error_; }

  bool stops(uint64_t position) const {
    return position <= stopped_until_ || (stops_stream_ && error_ && position_ < position);
  }

  // Throws and forgets a failure at `position` or earlier. What it has stopped stays stopped, up to
  // `last_queued`.
  void report(uint64_t position, uint64_t last_queued) {
    if (!error_ || position_ > position) return;
    if (stops_stream_) stopped_until_ = last_queued;
    throw Error(*std::exchange(error_, std::nullopt));
  }

 private:
  std::optional<Error> error_;
  uint64_t position_ = 0;
  bool stops_stream_ = false;
  uint64_t stopped_until_ = 0;
};

}  // namespace foothill
