#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/view.h"

namespace foothill {

// A number for each axis of a descriptor. Clients make several descriptors for every call, so this
// allocates only for more axes than any operator takes.
class AxisList {
 public:
  // `values` must not be this list's own.
  void assign(std::span<const int64_t> values) {
    if (values.size() > few_.size()) {
      many_.assign(values.begin(), values.end());
    } else {
      std::ranges::copy(values, few_.begin());
    }
    size_ = values.size();
  }

  size_t size() const { return size_; }
  const int64_t* data() const { return size_ > few_.size() ? many_.data() : few_.data(); }
  const int64_t* begin() const { return data(); }
  const int64_t* end() const { return data() + size_; }
  int64_t operator[](size_t axis) const { return data()[axis]; }

  bool operator==(const AxisList& other) const { return std::ranges::equal(*this, other); }

 private:
  size_t size_ = 0;
  std::array<int64_t, kMaxRank> few_{};
  std::vector<int64_t> many_;
};

}  // namespace foothill
