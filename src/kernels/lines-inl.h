// The loops that line kernels are made of. Included once for each SIMD target.
#if defined(FOOTHILL_KERNELS_LINES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_LINES_INL_H_
#undef FOOTHILL_KERNELS_LINES_INL_H_
#else
#define FOOTHILL_KERNELS_LINES_INL_H_
#endif

#include <algorithm>

#include "kernels/line_tile.h"
#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

static_assert(kLineGroup % kLanes == 0);

// One line, or as many side by side as a vector holds. Either way it is a run of vectors, and a
// sum or maximum comes back with each line's value in all of that line's lanes.
//
// A formula takes one vector from each of the two inputs. With one input, both are the same.
class Line {
 public:
  HWY_INLINE Line(const LineTile& tile, int64_t index) : side_by_side_(tile.side_by_side) {
    const auto start = [&](ptrdiff_t pitch) { return index * (side_by_side_ ? kFloat : pitch); };
    first_ = tile.in[0] + start(tile.in_pitch[0]);
    second_ = tile.in[1] != nullptr ? tile.in[1] + start(tile.in_pitch[1]) : first_;
    out_ = tile.out + start(tile.out_pitch);
    step_ = side_by_side_ ? tile.out_pitch : kLanes * kFloat;
    // The last vector is apart: in a single line it may overlap the one before.
    last_ = side_by_side_ ? (tile.length - 1) * step_ : (tile.length - kLanes) * kFloat;
    repeated_lanes_ = side_by_side_ ? 0 : -tile.length & (kLanes - 1);
  }

  // The same line with its output as its input.
  HWY_INLINE Line results() const {
    Line line = *this;
    line.first_ = line.second_ = out_;
    return line;
  }

  // Of the first input. A NaN may or may not show.
  HWY_INLINE VFloat maximum() const {
    VFloat most[4];
    for (VFloat& part : most) part = load(Floats(), first_ + last_);
    ptrdiff_t at = 0;
    for (; at + 3 * step_ < last_; at += 4 * step_) {
      for (int i = 0; i < 4; ++i)
        most[i] = hn::Max(most[i], load(Floats(), first_ + at + i * step_));
    }
    for (; at < last_; at += step_) most[0] = hn::Max(most[0], load(Floats(), first_ + at));
    const VFloat all = hn::Max(hn::Max(most[0], most[1]), hn::Max(most[2], most[3]));
    return side_by_side_ ? all : hn::MaxOfLanes(Floats(), all);
  }

  // With kStore, the terms are also written to the output.
  template <bool kStore = false, class Formula>
  HWY_INLINE VFloat sum(const Formula formula) const {
    const VFloat last = apply(formula, last_);
    const auto term = [&](ptrdiff_t at) HWY_ATTR {
      const VFloat value = apply(formula, at);
      if constexpr (kStore) store(value, out_ + at);
      return value;
    };
    VFloat total = hn::IfThenZeroElse(hn::FirstN(Floats(), repeated_lanes_), last);
    for (ptrdiff_t at = 0; at < last_;) {
      const ptrdiff_t end = std::min(last_, at + kLongestPlainSum * step_);
      VFloat part = hn::Zero(Floats());
      for (; at + step_ < end; at += 2 * step_) {
        const VFloat first_term = term(at);
        part = part + (first_term + term(at + step_));
      }
      if (at < end) {
        part = part + term(at);
        at += step_;
      }
      total = total + part;
    }
    if constexpr (kStore) store(last, out_ + last_);
    return side_by_side_ ? total : hn::SumOfLanes(Floats(), total);
  }

  template <class Formula>
  HWY_INLINE void map(const Formula formula) const {
    const VFloat last = apply(formula, last_);
    for (ptrdiff_t at = 0; at < last_; at += step_) store(apply(formula, at), out_ + at);
    store(last, out_ + last_);
  }

 private:
  static constexpr ptrdiff_t kFloat = sizeof(float);
  // Longer sums are made of partial sums of this many vectors, which keeps their error small.
  static constexpr ptrdiff_t kLongestPlainSum = 128;

  template <class Formula>
  HWY_INLINE VFloat apply(const Formula& formula, ptrdiff_t at) const {
    return formula(load(Floats(), first_ + at), load(Floats(), second_ + at));
  }

  bool side_by_side_;
  const std::byte* first_;
  const std::byte* second_;
  std::byte* out_;
  ptrdiff_t step_;
  ptrdiff_t last_;
  size_t repeated_lanes_;
};

struct Sums {
  VFloat maximum;
  VFloat sum;
};

// An Operator has `Sums sum_up(Line)` and `void map(Line, Sums)`, and `void whole(Line)` if it
// can do better than one after the other.
template <class Operator>
class LineKernelsOf {
 public:
  static constexpr LineKernels get() { return {whole, sum_up, map}; }

 private:
  static int64_t lines_at_once(const LineTile& tile) { return tile.side_by_side ? kLanes : 1; }

  static void whole(const LineTile& given) {
    const LineTile tile = given;
    for (int64_t i = 0; i < tile.lines; i += lines_at_once(tile)) {
      const Line line(tile, i);
      if constexpr (requires { Operator::whole(line); }) {
        Operator::whole(line);
      } else {
        Operator::map(line, Operator::sum_up(line));
      }
    }
  }

  // A single line's sums spill into the entries of those that come after it.
  static void sum_up(const LineTile& tile, LineSums sums) {
    for (int64_t i = 0; i < tile.lines; i += lines_at_once(tile)) {
      const Sums found = Operator::sum_up(Line(tile, i));
      hn::StoreU(found.maximum, Floats(), sums.maximum + i);
      hn::StoreU(found.sum, Floats(), sums.sum + i);
    }
  }

  static void map(const LineTile& tile, LineSums sums) {
    const auto entries = [&](const float* first) HWY_ATTR {
      return tile.side_by_side ? hn::LoadU(Floats(), first) : hn::Set(Floats(), *first);
    };
    for (int64_t i = 0; i < tile.lines; i += lines_at_once(tile)) {
      Operator::map(Line(tile, i), {entries(sums.maximum + i), entries(sums.sum + i)});
    }
  }
};

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
