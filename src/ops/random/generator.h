// Where an operator's random numbers come from.
#pragma once

#include <array>
#include <optional>

#include "kernels/random_draws.h"
#include "runtime/task.h"

namespace foothill {

class Generator {
 public:
  Generator(int64_t seed, int64_t offset)
      : given_{static_cast<uint64_t>(seed), static_cast<uint64_t>(offset)} {}
  // The tensors are read when the task runs, so each replay of a graph may have another stream.
  Generator(const Operand& seed, const Operand& offset, int64_t added_offset);

  RandomStream stream(const Task& task) const;

 private:
  struct Place {
    int slot;
    int64_t offset;
  };

  RandomStream given_;
  std::optional<std::array<Place, 2>> places_;
};

// A stream's draws one at a time, from number `first` on.
class DrawReader {
 public:
  DrawReader(RandomStream stream, int64_t first)
      : stream_(stream), group_(first / kDrawGroup), at_(first % kDrawGroup) {
    refill();
  }

  uint64_t next() {
    if (at_ == kGroups * kDrawGroup) {
      group_ += kGroups;
      at_ = 0;
      refill();
    }
    return draws_[at_++];
  }

 private:
  static constexpr int64_t kGroups = 4;

  void refill() { random_kernels().draw(stream_, group_, kGroups, draws_.data()); }

  RandomStream stream_;
  int64_t group_;
  int64_t at_;
  std::array<uint64_t, kGroups * kDrawGroup> draws_;
};

}  // namespace foothill
