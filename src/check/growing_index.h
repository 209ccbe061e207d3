// Finds which of a growing number of bounds may meet another, among those with certain numbers.
//
// It is a few balanced trees, each less than half the size of the one before. So adding and
// searching take about the square of a logarithm, besides the time for what is found.
#pragma once

#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "base/view_index.h"

namespace foothill::check {

class GrowingIndex {
 public:
  // Both ends belong to it.
  struct Numbers {
    uint32_t first;
    uint32_t last;
  };

  // Numbers must not fall.
  void add(const Stripes& bound, uint32_t number) { items_.push_back({bound, number}); }

  // Stops, and returns false, when `visit` does.
  bool for_each_near(const Stripes& bound, Numbers wanted, FunctionRef<bool(uint32_t)> visit);

 private:
  struct Item {
    Stripes bound;
    uint32_t number;
  };
  struct Branch {
    Stripes bound;
    Numbers numbers;
  };
  // Of the items from `first` to `last`, which are sorted by address. Branch n has 2n and 2n + 1.
  struct Tree {
    size_t first;
    size_t last;
    std::vector<Branch> branches;
  };
  struct Search;

  void plant_new_items();
  Branch build(Tree& tree, size_t branch, size_t first, size_t last);

  std::vector<Item> items_;
  std::vector<Tree> trees_;
};

}  // namespace foothill::check
