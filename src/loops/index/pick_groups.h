// The picks of a scatter, grouped by where they go.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace foothill {

class PickGroups {
 public:
  // It takes linear time.
  explicit PickGroups(std::span<const int64_t> offsets);

  int64_t count() const { return std::ssize(starts_) - 1; }

  // The numbers of the picks that have one offset, in order.
  std::span<const int64_t> operator[](int64_t group) const {
    return {picks_.data() + starts_[group], picks_.data() + starts_[group + 1]};
  }

 private:
  std::vector<int64_t> starts_;
  std::vector<int64_t> picks_;
};

}  // namespace foothill
