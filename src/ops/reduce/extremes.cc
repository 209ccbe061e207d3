// The greatest and the least elements, and their positions. NaN beats every number in both
// directions, and the first of equal values beats the others.
#include <bit>
#include <cmath>
#include <limits>

#include "loops/ordered_type.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/reduction.h"
#include "opbase/steps.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

enum class End { kGreatest, kLeast };

// Values are compared as integers, which needs no branch, so that the loop is vectorised.
template <class T>
struct EndValue {
  using In = std::tuple<T>;
  using Out = std::tuple<T>;
  using Bits = std::conditional_t<std::is_same_v<T, float>, int32_t, int64_t>;
  using State = std::conditional_t<std::is_integral_v<T>, T, Bits>;
  static constexpr State kHighest = std::numeric_limits<State>::max();

  End end;

  // From a value's bits to an integer that is greater if the value is nearer to the end, and back.
  State ranked(State bits) const {
    const State reversal = end == End::kLeast ? ~State{0} : 0;
    if constexpr (std::is_integral_v<T>) return bits ^ reversal;
    return bits ^ (bits >> std::numeric_limits<Bits>::digits & kHighest) ^ reversal;
  }
  State unranked(State rank) const {
    return EndValue{End::kGreatest}.ranked(end == End::kLeast ? ~rank : rank);
  }

  State identity() const { return std::numeric_limits<State>::lowest(); }
  State of(T value) const {
    const auto bits = std::bit_cast<State>(value);
    if constexpr (std::is_integral_v<T>) {
      return ranked(bits);
    } else {
      const auto infinity = std::bit_cast<State>(std::numeric_limits<T>::infinity());
      const State if_nan = (infinity - (bits & kHighest)) >> std::numeric_limits<Bits>::digits;
      return (ranked(bits) & ~if_nan) | (kHighest & if_nan);
    }
  }
  State merge(State a, State b) const { return std::max(a, b); }
  Out finish(State rank, int64_t /*count*/) const { return std::bit_cast<T>(unranked(rank)); }
};

template <class T>
struct EndPosition {
  struct State {
    T value;
    int64_t position;
  };
  using In = std::tuple<T>;
  using Out = std::tuple<int64_t, T>;

  End end;

  // If nothing beats this, all are equal to it and the first is the answer.
  State identity() const {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity) {
      return {end == End::kLeast ? Limits::infinity() : -Limits::infinity(), 0};
    } else {
      return {end == End::kLeast ? Limits::max() : Limits::lowest(), 0};
    }
  }
  State of(int64_t position, T value) const { return {value, position}; }
  State merge(State earlier, State later) const {
    const bool is_no_better =
        end == End::kLeast ? later.value >= earlier.value : later.value <= earlier.value;
    if (!is_no_better && !std::isnan(earlier.value)) [[unlikely]]
      return later;
    return earlier;
  }
  Out finish(State best, int64_t /*count*/) const { return {best.position, best.value}; }
};

Work end_values(End end, const Operand& self, uint32_t axes, bool keep_dim, Output result) {
  require_nonempty_axes(self, axes);
  const Operand& out = reduced_output(result, self, axes, keep_dim, self.dtype);
  return with_ordered_type(self.dtype, [&]<class T>(T /*zero*/) {
    return reduce(EndValue<T>{end}, {self}, axes, {out});
  });
}

Work both_ends(const Operand& self, uint32_t axes, bool keep_dim, Output least, Output greatest) {
  return in_turn({end_values(End::kLeast, self, axes, keep_dim, least),
                  end_values(End::kGreatest, self, axes, keep_dim, greatest)});
}

// The caller may want no `values`.
Work end_positions(End end, const Operand& self, int64_t dim, bool keep_dim, Output values,
                   Output indices) {
  const uint32_t axes = nonempty_axis(self, dim);
  const Operand& positions = reduced_output(indices, self, axes, keep_dim, ACL_INT64);
  require_room_for_positions(positions, Axes::of(self, axes).count());
  const Operand* out = values ? &reduced_output(values, self, axes, keep_dim, self.dtype) : nullptr;
  return with_ordered_type(self.dtype, [&]<class T>(T /*zero*/) {
    return out ? reduce(EndPosition<T>{end}, {self}, axes, {positions, *out})
               : reduce(EndPosition<T>{end}, {self}, axes, {positions});
  });
}

}  // namespace

Work plan_max(const Operand& self, Output out) {
  return end_values(End::kGreatest, self, Axes::kAll, false, out);
}

Work plan_min(const Operand& self, Output out) {
  return end_values(End::kLeast, self, Axes::kAll, false, out);
}

Work plan_amax(const Operand& self, const IntArray& dims, bool keep_dim, Output out) {
  return end_values(End::kGreatest, self, reduced_axes(self, dims), keep_dim, out);
}

Work plan_amin(const Operand& self, const IntArray& dims, bool keep_dim, Output out) {
  return end_values(End::kLeast, self, reduced_axes(self, dims), keep_dim, out);
}

Work plan_aminmax(const Operand& self, const IntArray& dims, bool keep_dim, Output min_out,
                  Output max_out) {
  return both_ends(self, reduced_axes(self, dims), keep_dim, min_out, max_out);
}

Work plan_aminmax_dim(const Operand& self, int64_t dim, bool keep_dim, Output min_out,
                      Output max_out) {
  return both_ends(self, nonempty_axis(self, dim), keep_dim, min_out, max_out);
}

Work plan_aminmax_all(const Operand& self, Output min_out, Output max_out) {
  return both_ends(self, Axes::kAll, false, min_out, max_out);
}

Work plan_max_dim(const Operand& self, int64_t dim, bool keep_dim, Output out, Output indices) {
  return end_positions(End::kGreatest, self, dim, keep_dim, out, indices);
}

Work plan_min_dim(const Operand& self, int64_t dim, bool keep_dim, Output out, Output indices) {
  return end_positions(End::kLeast, self, dim, keep_dim, out, indices);
}

Work plan_arg_max(const Operand& self, int64_t dim, bool keep_dim, Output out) {
  return end_positions(End::kGreatest, self, dim, keep_dim, {}, out);
}

Work plan_arg_min(const Operand& self, int64_t dim, bool keep_dim, Output out) {
  return end_positions(End::kLeast, self, dim, keep_dim, {}, out);
}

}  // namespace foothill
