// Finds which of many views may share bytes with another, without looking at each.
#pragma once

#include <cstdint>
#include <vector>

#include "base/export.h"
#include "base/function_ref.h"
#include "base/view.h"

namespace foothill {

// A bound on a set of addresses: stripes of `width` bytes, `period` apart, from `begin` to `end`.
// Stripes tell apart the columns of a matrix, whose ranges all overlap.
struct FOOTHILL_API Stripes {
  int64_t begin = 0;
  int64_t end = 0;
  int64_t period = 0;  // With 0, there is one stripe.
  int64_t width = 0;

  static Stripes of_range(const void* address, ByteRange bytes);
  static Stripes of_view(const void* address, const View& view);
  static Stripes around(const Stripes& one, const Stripes& other);

  // False proves that they share no byte.
  bool may_meet(const Stripes& other) const;
};

// A balanced tree of bounds. For the slices, columns or tiles of a tensor, and for views that lie
// apart, a search takes logarithmic time besides the time for what it finds.
class FOOTHILL_API ViewIndex {
 public:
  struct Item {
    Stripes bound;
    size_t number;
  };

  ViewIndex() = default;
  explicit ViewIndex(std::vector<Item> items);

  // Visits the number of each item that may meet `bound`, by rising address, until `visit` returns
  // false.
  void for_each_near(const Stripes& bound, FunctionRef<bool(size_t)> visit) const;

 private:
  Stripes build(size_t first, size_t last);
  bool search(size_t first, size_t last, const Stripes& bound,
              FunctionRef<bool(size_t)> visit) const;

  std::vector<Item> items_;
  // The bound of each range of two or more items, at the place where the range is halved.
  std::vector<Stripes> branches_;
};

}  // namespace foothill
