#include "base/view_index.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <tuple>
#include <utility>

namespace foothill {
namespace {

Stripes one_stripe(int64_t begin, int64_t end) { return {begin, end, 0, end - begin}; }

}  // namespace

Stripes Stripes::of_range(const void* address, ByteRange bytes) {
  const auto base = reinterpret_cast<intptr_t>(address);
  return one_stripe(base + bytes.begin, base + bytes.end);
}

// Any axis can divide the view: those with its step or a larger one give the period, and the others
// the width. The division that covers the least is taken.
Stripes Stripes::of_view(const void* address, const View& view) {
  Stripes best = of_range(address, view.extent().value_or(ByteRange()));
  if (best.width == 0 || bits_of(view.dtype) % 8 != 0) return best;
  double least_covered = 1;
  for (int divider = 0; divider < view.rank; ++divider) {
    const int64_t least_step = std::abs(view.byte_stride(divider));
    if (least_step == 0) continue;
    int64_t period = 0;
    int64_t width = bytes_of(view.dtype);
    for (int axis = 0; axis < view.rank; ++axis) {
      const int64_t step = std::abs(view.byte_stride(axis));
      if (step >= least_step) {
        period = std::gcd(period, step);
      } else {
        width += step * (view.dims[axis] - 1);
      }
    }
    const double covered = static_cast<double>(width) / static_cast<double>(period);
    if (covered >= least_covered) continue;
    least_covered = covered;
    best.period = period;
    best.width = width;
  }
  return best;
}

Stripes Stripes::around(const Stripes& one, const Stripes& other) {
  if (other.begin < one.begin) return around(other, one);
  const int64_t end = std::max(one.end, other.end);
  const int64_t period = std::gcd(one.period, other.period);
  if (period == 0) return one_stripe(one.begin, end);
  const int64_t width = std::max(one.width, (other.begin - one.begin) % period + other.width);
  return width < period ? Stripes{one.begin, end, period, width} : one_stripe(one.begin, end);
}

bool Stripes::may_meet(const Stripes& other) const {
  if (other.begin < begin) return other.may_meet(*this);
  if (other.begin >= std::min(end, other.end)) return false;
  const int64_t common_period = std::gcd(period, other.period);
  if (common_period == 0) return true;
  const int64_t shift = (other.begin - begin) % common_period;
  return shift < width || shift + other.width > common_period;
}

ViewIndex::ViewIndex(std::vector<Item> items) : items_(std::move(items)), branches_(items_.size()) {
  std::ranges::sort(items_, [](const Item& one, const Item& other) {
    return std::tie(one.bound.begin, one.number) < std::tie(other.bound.begin, other.number);
  });
  if (!items_.empty()) build(0, items_.size());
}

Stripes ViewIndex::build(size_t first, size_t last) {
  if (last - first == 1) return items_[first].bound;
  const size_t middle = std::midpoint(first, last);
  return branches_[middle] = Stripes::around(build(first, middle), build(middle, last));
}

void ViewIndex::for_each_near(const Stripes& bound, FunctionRef<bool(size_t)> visit) const {
  if (!items_.empty()) search(0, items_.size(), bound, visit);
}

bool ViewIndex::search(size_t first, size_t last, const Stripes& bound,
                       FunctionRef<bool(size_t)> visit) const {
  if (last - first == 1) return !items_[first].bound.may_meet(bound) || visit(items_[first].number);
  const size_t middle = std::midpoint(first, last);
  return !branches_[middle].may_meet(bound) ||
         (search(first, middle, bound, visit) && search(middle, last, bound, visit));
}

}  // namespace foothill
