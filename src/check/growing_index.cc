#include "check/growing_index.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace foothill::check {
namespace {

constexpr size_t kItemsInLeaf = 8;

}  // namespace

struct GrowingIndex::Search {
  bool wants(const Stripes& other, Numbers numbers) const {
    return numbers.last >= wanted.first && numbers.first <= wanted.last && bound.may_meet(other);
  }

  bool among_items(size_t first, size_t last) const {
    return std::all_of(items + first, items + last, [&](const Item& item) {
      return !wants(item.bound, {item.number, item.number}) || visit(item.number);
    });
  }

  bool in_branch(const Tree& tree, size_t branch, size_t first, size_t last) const {
    if (!wants(tree.branches[branch].bound, tree.branches[branch].numbers)) return true;
    if (last - first <= kItemsInLeaf) return among_items(first, last);
    const size_t middle = std::midpoint(first, last);
    return in_branch(tree, 2 * branch, first, middle) &&
           in_branch(tree, 2 * branch + 1, middle, last);
  }

  const Item* items;
  const Stripes& bound;
  Numbers wanted;
  FunctionRef<bool(uint32_t)> visit;
};

bool GrowingIndex::for_each_near(const Stripes& bound, Numbers wanted,
                                 FunctionRef<bool(uint32_t)> visit) {
  const auto planted = [&] { return trees_.empty() ? 0 : trees_.back().last; };
  if (items_.size() - planted() >= 2 * kItemsInLeaf) plant_new_items();
  const Search search{items_.data(), bound, wanted, visit};
  return search.among_items(planted(), items_.size()) &&
         std::all_of(trees_.rbegin(), trees_.rend(), [&](const Tree& tree) {
           return search.in_branch(tree, 1, tree.first, tree.last);
         });
}

void GrowingIndex::plant_new_items() {
  const auto by_address = [](const Item& one, const Item& other) {
    return one.bound.begin < other.bound.begin;
  };
  Item* const items = items_.data();
  const size_t last = items_.size();
  size_t first = trees_.empty() ? 0 : trees_.back().last;
  std::sort(items + first, items + last, by_address);
  for (; !trees_.empty() && first - trees_.back().first < 2 * (last - first); trees_.pop_back()) {
    std::inplace_merge(items + trees_.back().first, items + first, items + last, by_address);
    first = trees_.back().first;
  }
  const size_t leaves = std::bit_ceil((last - first + kItemsInLeaf - 1) / kItemsInLeaf);
  Tree tree{first, last, std::vector<Branch>(2 * leaves)};
  build(tree, 1, first, last);
  trees_.push_back(std::move(tree));
}

GrowingIndex::Branch GrowingIndex::build(Tree& tree, size_t branch, size_t first, size_t last) {
  const auto around = [](const Branch& one, const Branch& other) {
    return Branch{Stripes::around(one.bound, other.bound),
                  {std::min(one.numbers.first, other.numbers.first),
                   std::max(one.numbers.last, other.numbers.last)}};
  };
  const auto of_item = [](const Item& item) {
    return Branch{item.bound, {item.number, item.number}};
  };
  if (last - first > kItemsInLeaf) {
    const size_t middle = std::midpoint(first, last);
    return tree.branches[branch] = around(build(tree, 2 * branch, first, middle),
                                          build(tree, 2 * branch + 1, middle, last));
  }
  Branch leaf = of_item(items_[first]);
  for (size_t i = first + 1; i < last; ++i) leaf = around(leaf, of_item(items_[i]));
  return tree.branches[branch] = leaf;
}

}  // namespace foothill::check
