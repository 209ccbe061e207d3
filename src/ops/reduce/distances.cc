// Distances between each pair of rows. The pairs are a broadcast view, so they take no memory.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "loops/elementwise/broadcast.h"
#include "loops/matrix/batches.h"
#include "loops/promotion.h"
#include "loops/reduce/float_fold.h"
#include "loops/reduce/reduction.h"
#include "loops/scalars.h"
#include "opbase/steps.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

struct Distance {
  using In = std::tuple<double, double>;
  using Out = std::tuple<double>;
  using State = double;

  double p;

  State identity() const { return 0; }
  State of(double a, double b) const {
    const double gap = std::abs(a - b);
    if (p == 2) return gap * gap;
    if (p == 1 || std::isinf(p)) return gap;
    return p == 0 ? std::min(std::ceil(gap), 1.0) : std::pow(gap, p);
  }
  State merge(State a, State b) const {
    if (!std::isinf(p)) return a + b;
    return a < b || std::isnan(b) ? b : a;
  }
  Out finish(State total, int64_t /*count*/) const {
    if (p == 2) return std::sqrt(total);
    return p == 0 || std::isinf(p) ? total : std::pow(total, 1 / p);
  }
};

struct EuclideanDistance : FloatFolder<FloatFold::kSumOfSquaredGaps> {
  Out finish(State total, int64_t /*count*/) const { return std::sqrt(total); }
};

struct DistanceGradient {
  using In = std::tuple<double, double, double, double>;
  using Out = std::tuple<double>;
  using State = double;

  double p;
  aclDataType distance_type;

  State identity() const { return 0; }
  State of(double a, double b, double gradient, double distance) const {
    const double gap = std::abs(a - b);
    if (p == 0 || gap == 0 || distance == 0) return 0;
    const double signed_gradient = a < b ? -gradient : gradient;
    if (!std::isinf(p)) return signed_gradient * std::pow(gap / distance, p - 1);
    // The distance is the greatest gap, rounded to its own type.
    const bool is_greatest = value_of<double>(converted(scalar_of(gap), distance_type)) == distance;
    return is_greatest ? signed_gradient : 0;
  }
  State merge(State earlier, State later) const { return earlier + later; }
  Out finish(State total, int64_t /*count*/) const { return total; }
};

// Both as [..., P, R, M], from x1 of [..., P, M] and x2 of [..., R, M].
struct Pairs {
  Pairs(const Operand& x1, const Operand& x2) : first(x1), second(x2) {
    for (const Operand* operand : {&x1, &x2}) {
      if (operand->rank < 2 || operand->rank == kMaxRank) {
        refuse("{} has rank {}, but it must be from 2 to {}", operand->name, operand->rank,
               kMaxRank - 1);
      }
    }
    if (x2.dims[x2.rank - 1] != x1.dims[x1.rank - 1]) {
      refuse("x2 has shape {}, but it must have {} columns, as x1 has", list_text(x2.shape()),
             x1.dims[x1.rank - 1]);
    }
    broadcast_batches(first, second);
    const int rows = first.rank - 2;
    first = with_new_axis(first, rows + 1);
    second = with_new_axis(second, rows);
    first.dims[rows + 1] = second.dims[rows + 1];
    second.dims[rows] = first.dims[rows];
    if (!first.extent()) refuse("the pairs are {}, whose size overflows", list_text(first.shape()));
  }

  std::span<const int64_t> shape_of_distances() const {
    return first.shape().first(first.rank - 1);
  }

  Operand first;
  Operand second;
};

double nanoseconds_per_term(double p) { return p == 1 || p == 2 || std::isinf(p) ? 1.5 : 15; }

// Along the last axis.
Work distances_between(const Operand& a, const Operand& b, double p, const Operand& out) {
  const uint32_t axes = 1U << (a.rank - 1);
  if (p == 2 && computing_type(a.dtype) == ACL_FLOAT && computing_type(b.dtype) == ACL_FLOAT) {
    return reduce(EuclideanDistance(), {a, b}, axes, {out},
                  EuclideanDistance::kNanosecondsPerElement);
  }
  return reduce(Distance{p}, {a, b}, axes, {out}, nanoseconds_per_term(p));
}

}  // namespace

// Each mode allows the direct sum, which is the most exact.
Work plan_cdist(const Operand& x1, const Operand& x2, float p, int64_t compute_mode,
                Output result) {
  if (!(p >= 0)) refuse("p is {}, but must be 0 or more", p);
  if (compute_mode < 0 || compute_mode > 2) {
    refuse("computeMode is {}, but must be from 0 to 2", compute_mode);
  }
  const Pairs pairs(x1, x2);
  const Operand& out = result.with_shape(
      pairs.shape_of_distances(), common_type(x1.dtype, x2.dtype), "one for each pair of rows");
  return distances_between(pairs.first, pairs.second, p, out);
}

// Each step measures from one row to all the later ones.
Work plan_pdist(const Operand& self, float p, Output result) {
  if (!(p >= 0)) refuse("p is {}, but must be 0 or more", p);
  if (self.rank != 2) refuse("self has shape {}, but it must be [N, M]", list_text(self.shape()));
  const int64_t rows = self.dims[0];
  if (rows > std::numeric_limits<int32_t>::max()) {
    refuse("self has {} rows, whose number of pairs overflows", rows);
  }
  const auto pairs_among = [](int64_t count) { return count * (count - 1) / 2; };
  const Operand& out =
      result.with_shape(std::array{pairs_among(rows)}, self.dtype, "one for each two rows");
  const double terms = static_cast<double>(out.count()) * static_cast<double>(self.dims[1]);
  return in_turn(std::max<int64_t>(rows - 1, 0), terms * nanoseconds_per_term(p), [=](int64_t row) {
    Operand one = self;
    Operand later = self;
    Operand distances = out;
    one.dims[0] = later.dims[0] = distances.dims[0] = rows - row - 1;
    one.strides[0] = 0;
    if (self.count() > 0) {
      one.offset += row * self.strides[0];
      later.offset += (row + 1) * self.strides[0];
    }
    distances.offset += (out.count() - pairs_among(rows - row)) * out.strides[0];
    return distances_between(one, later, p, distances);
  });
}

Work plan_cdist_backward(const Operand& grad, const Operand& x1, const Operand& x2,
                         const Operand& cdist, float p, Output result) {
  if (!(p >= 0) && p != -1) refuse("p is {}, but must be 0 or more, or -1 for infinity", p);
  const Pairs pairs(x1, x2);
  for (const Operand* operand : {&grad, &cdist}) {
    require_shape(*operand, pairs.shape_of_distances(), "one for each pair of rows");
  }
  std::vector<int64_t> shape(grad.shape().begin(), grad.shape().end());
  shape.back() = x1.dims[x1.rank - 1];
  const Operand& out = result.with_shape(shape, x1.dtype, "that of x1, broadcast");
  const auto for_each_column = [&](const Operand& operand) {
    return broadcast_to(with_new_axis(operand, operand.rank), pairs.first);
  };
  const double power = p == -1 ? std::numeric_limits<double>::infinity() : p;
  return reduce(DistanceGradient{power, cdist.dtype},
                {pairs.first, pairs.second, for_each_column(grad), for_each_column(cdist)},
                1U << (out.rank - 1), {out}, nanoseconds_per_term(power));
}

}  // namespace foothill
