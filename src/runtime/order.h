// Happens-before, as the program asked for it. The runtime keeps it only while it is observed.
//
// All host threads share one clock: what one of them has learnt, all have. That is a position in
// each stream. A task's own past then needs only the waits that go beyond those.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/observer.h"

namespace foothill {

// How far the host knows a stream to have got. It outlives the stream.
class Progress {
 public:
  Progress(StreamId id, int on_device) : stream(id), device(on_device) {}

  bool is_known(uint64_t position) const { return position <= known_; }
  void learn(uint64_t position);

  const StreamId stream;
  const int device;

 private:
  std::atomic<uint64_t> known_{0};
};

// A vector clock, less what the host knows.
class VectorClock {
 public:
  void add(const std::shared_ptr<Progress>& stream, uint64_t position);
  void add(const VectorClock& other);

  // Leaves out what the host knows, which may have been learnt later.
  bool includes(const Progress& stream, uint64_t position) const;

  void tell_host() const;

 private:
  struct Point {
    std::shared_ptr<Progress> stream;
    uint64_t position;
  };

  std::vector<Point> points_;
};

}  // namespace foothill
