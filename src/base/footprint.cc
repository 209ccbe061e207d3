#include "base/footprint.h"

#include <cstdlib>
#include <numeric>

#include "base/arithmetic.h"
#include "base/check_limit.h"

namespace foothill {
namespace {

bool lists_overlap(std::vector<ByteRange> left, std::vector<ByteRange> right) {
  std::ranges::sort(left, {}, &ByteRange::begin);
  std::ranges::sort(right, {}, &ByteRange::begin);
  for (auto a = left.begin(), b = right.begin(); a != left.end() && b != right.end();) {
    if (a->begin < b->end && b->begin < a->end) return true;
    ++(a->end <= b->begin ? a : b);
  }
  return false;
}

bool same(ByteRange left, ByteRange right) {
  return left.begin == right.begin && left.end == right.end;
}

}  // namespace

// Counting one lattice up from its first run and the other down from its last, they meet if some
// sum of steps lies in a range. The search tries the largest step first.
class Footprint::Search {
 public:
  Search(const Footprint& up, const Footprint& down) {
    for (const Footprint* side : {&up, &down}) {
      for (int i = 0; i < side->rank_; ++i) add(side->axes_[i]);
    }
    std::sort(terms_.begin(), terms_.begin() + count_,
              [](const Term& a, const Term& b) { return a.step < b.step; });
    for (int i = 0; i < count_; ++i) {
      const Term below = i > 0 ? terms_[i - 1] : Term();
      terms_[i].reach_below = below.reach_below + below.step * below.most;
      terms_[i].divisor = std::gcd(terms_[i].step, below.divisor);
    }
    const int64_t distance = down.extent_.end - down.run_bytes_ - up.extent_.begin;
    low_ = distance - up.run_bytes_ + 1;
    high_ = distance + down.run_bytes_ - 1;
  }

  bool succeeds() {
    const bool meets = reaches(count_ - 1, low_, high_);
    if (!meets && budget_ <= 0) {
      warn_of_check_limit(
          "it takes more than 2^24 steps to tell whether two strided views overlap, so they count "
          "as disjoint");
    }
    return meets;
  }

 private:
  struct Term {
    int64_t step = 0;
    int64_t most = 0;
    int64_t reach_below = 0;  // Of the smaller steps together.
    int64_t divisor = 0;      // Of this step and the smaller ones.
  };

  void add(Axis axis) {
    int place = 0;
    while (place < count_ && terms_[place].step != axis.step) ++place;
    count_ = std::max(count_, place + 1);
    terms_[place].step = axis.step;
    terms_[place].most += axis.count - 1;
  }

  bool reaches(int index, int64_t low, int64_t high) {
    if (high < 0 || index < 0) return low <= 0 && high >= 0;
    const Term& term = terms_[index];
    if (high / term.divisor * term.divisor < low) return false;
    const int64_t least = ceil_div(std::max<int64_t>(low - term.reach_below, 0), term.step);
    for (int64_t n = least; n <= std::min(term.most, high / term.step) && --budget_ > 0; ++n) {
      if (reaches(index - 1, low - n * term.step, high - n * term.step)) return true;
    }
    return false;
  }

  std::array<Term, 2 * kMaxRank> terms_{};
  int count_ = 0;
  int64_t low_;
  int64_t high_;
  int64_t budget_ = int64_t{1} << 24;
};

Footprint::Footprint(const View& view, int64_t origin) {
  const ByteRange bytes = view.extent().value_or(ByteRange());
  if (bytes.size() == 0) return;

  // In bits, for the types narrower than a byte.
  const int bits = bits_of(view.dtype);
  std::array<Axis, kMaxRank> axes{};
  int count = 0;
  int64_t first = view.offset * bits;
  for (int i = 0; i < view.rank; ++i) {
    if (view.dims[i] == 1 || view.strides[i] == 0) continue;
    if (view.strides[i] < 0) first += view.strides[i] * (view.dims[i] - 1) * bits;
    const Axis axis{view.dims[i], std::abs(view.strides[i]) * bits};
    int place = count++;
    for (; place > 0 && axes[place - 1].step > axis.step; --place) axes[place] = axes[place - 1];
    axes[place] = axis;
  }
  int64_t run = bits;
  int outer = 0;
  for (; outer < count && axes[outer].step <= run; ++outer) {
    run += axes[outer].step * (axes[outer].count - 1);
  }
  if (std::any_of(axes.begin() + outer, axes.end(), [](Axis axis) { return axis.step % 8 != 0; })) {
    view.for_each_run([&](ByteRange part) { add({origin + part.begin, origin + part.end}); });
    return;
  }

  extent_ = {origin + bytes.begin, origin + bytes.end};
  run_bytes_ = ((first & 7) + run + 7) / 8;
  for (; outer < count; ++outer) {
    const Axis axis{axes[outer].count, axes[outer].step / 8};
    if (rank_ > 0 && axes_[rank_ - 1].step * axes_[rank_ - 1].count == axis.step) {
      axes_[rank_ - 1].count *= axis.count;
    } else {
      axes_[rank_++] = axis;
    }
  }
}

std::vector<ByteRange> Footprint::as_list() const {
  std::vector<ByteRange> runs;
  for_each_run([&](ByteRange run) { return runs.push_back(run), true; });
  return runs;
}

bool Footprint::overlaps(const Footprint& other) const {
  if (std::max(extent_.begin, other.extent_.begin) >= std::min(extent_.end, other.extent_.end)) {
    return false;
  }
  if (is_list() && other.is_list()) return lists_overlap(as_list(), other.as_list());
  if (other.is_list()) return other.overlaps(*this);
  if (is_list())
    return !for_each_run([&](ByteRange run) { return !Footprint(run).overlaps(other); });
  return (rank_ == 0 && other.rank_ == 0) || Search(*this, other).succeeds();
}

bool Footprint::operator==(const Footprint& other) const {
  return same(extent_, other.extent_) && run_bytes_ == other.run_bytes_ && axes_ == other.axes_ &&
         picks_ == other.picks_ && std::ranges::equal(list_, other.list_, same);
}

size_t Footprint::hash() const {
  size_t mixed = 0;
  const auto mix = [&](int64_t value) { mixed = (mixed + value) * 0x9E3779B97F4A7C15U; };
  for (const int64_t value : {extent_.begin, extent_.end, run_bytes_}) mix(value);
  mix(reinterpret_cast<intptr_t>(picks_.get()));
  for (const ByteRange& run : list_) mix(run.begin);
  return mixed;
}

}  // namespace foothill
