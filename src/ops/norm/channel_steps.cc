#include "ops/norm/channel_steps.h"

#include <algorithm>
#include <array>

#include "kernels/row_math.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/float_or_double.h"
#include "loops/reduce/sums.h"
#include "loops/rows/tiling.h"
#include "ops/norm/shapes.h"

namespace foothill {
namespace {

struct ProductInDouble : ComputesIn<double> {
  template <class T>
  T operator()(T x, T y) const {
    return x * y;
  }
};

struct ChannelScaling : ComputesIn<float, double> {
  template <class T>
  T operator()(T x, T factor) const {
    return x * factor;
  }
};

struct ChannelAffine : ComputesIn<float, double> {
  template <class T>
  T operator()(T x, T mean, T scale, T bias) const {
    return (x - mean) * scale + bias;
  }
};

struct ChannelAffineTerms : ComputesIn<double> {
  template <class T>
  std::array<T, 3> operator()(T mean, T rstd, T weight, T bias) const {
    return {mean, rstd * weight, bias};
  }
};

struct PlaneGradient : ComputesIn<float, double> {
  template <class T>
  T operator()(T dy, T x, T mean, T gain, T slope, T shift) const {
    return dy * gain - (x - mean) * slope - shift;
  }
};

struct PlaneGradientTerms : ComputesIn<double> {
  template <class T>
  std::array<T, 4> operator()(T mean, T rstd, T weight, T plain, T centred, T weight_of_sums,
                              T count) const {
    const T share = weight_of_sums * rstd / count;
    return {mean, weight * rstd, centred * rstd * rstd * share, plain * share};
  }
};

// The axes that lie within a plane.
uint32_t inner_axes(Planes planes) { return planes == Planes::kChannels ? ~0b10U : ~0b11U; }

// A temporary with an element for each plane, in a shape that broadcasts to x.
Operand beside(const Operand& x, Planes planes, const Operand& temporary) {
  auto dims = x.dims;
  for (int axis = 0; axis < x.rank; ++axis) {
    if ((inner_axes(planes) >> axis & 1) != 0) dims[axis] = 1;
  }
  return reshaped_temporary(temporary, std::span(dims).first(x.rank));
}

double* doubles_in(const Task& task, int slot) {
  return reinterpret_cast<double*>(task.data(slot));
}

// Room for a result from each row of each tile.
Operand tile_results(Steps& steps, const Tiling& tiling) {
  return steps.temporary(std::array{tiling.segments(), tiling.rows()}, ACL_DOUBLE);
}

// Calls visit(scratch, tile, the place of its first row's result), also for tiles of no columns.
template <class Visit>
Work for_each_tile_result(const Tiling& tiling, int areas, Visit visit) {
  return {.nanoseconds = tiling.nanoseconds(), .run = [=](const Task& task) {
            const int64_t segments = tiling.segments();
            tiling.share(task, tiling.groups() * segments, areas,
                         [&](const TileScratch& scratch, int64_t i) {
                           const Tile tile = tiling.tile(i / segments, i % segments);
                           visit(scratch, tile, i % segments * tiling.rows() + tile.row);
                         });
          }};
}

template <class T>
Work moments_of_tiles(const Rows& x, const Tiling& tiling, int means_slot, int squares_slot) {
  return for_each_tile_result(
      tiling, 1, [=](const TileScratch& scratch, const Tile& tile, int64_t place) {
        const RowMathOf<T> math = row_math<T>();
        double* means = doubles_in(scratch.task(), means_slot) + place;
        double* squares = doubles_in(scratch.task(), squares_slot) + place;
        const T* values = x.read<T>(scratch, tile, 0);
        for (int64_t i = 0; i < tile.rows; ++i, values += tile.columns) {
          means[i] = math.sum(values, tile.columns) / static_cast<double>(tile.columns);
          squares[i] = math.sum_of_squares(values, tile.columns, means[i]);
        }
      });
}

// Each tile's squares are measured from its own mean, so no two large sums are ever subtracted.
Work merge_moments(const Tiling& tiling, const Moments& parts, const Moments& whole) {
  return {.nanoseconds = static_cast<double>(parts.mean.count()), .run = [=](const Task& task) {
            const double* means = doubles_in(task, parts.mean.slot);
            const double* squares = doubles_in(task, parts.squares.slot);
            const int64_t rows = tiling.rows();
            const auto length_of = [&](int64_t segment) {
              return static_cast<double>(tiling.tile(0, segment).columns);
            };
            for (int64_t row = 0; row < rows; ++row) {
              double sum = 0;
              for (int64_t i = 0; i < tiling.segments(); ++i) {
                sum += means[i * rows + row] * length_of(i);
              }
              const double mean = sum / static_cast<double>(tiling.columns());
              double total = 0;
              for (int64_t i = 0; i < tiling.segments(); ++i) {
                const double distance = means[i * rows + row] - mean;
                total += squares[i * rows + row] + distance * distance * length_of(i);
              }
              doubles_in(task, whole.mean.slot)[row] = mean;
              doubles_in(task, whole.squares.slot)[row] = total;
            }
          }};
}

template <class T>
Work gradient_sums_of_tiles(const Rows& dy, const Rows& x, const Tiling& tiling, int means_slot,
                            int plain_slot, int centred_slot) {
  return for_each_tile_result(
      tiling, 2, [=](const TileScratch& scratch, const Tile& tile, int64_t place) {
        const RowMathOf<T> math = row_math<T>();
        const Task& task = scratch.task();
        const double* means = doubles_in(task, means_slot) + tile.row;
        const T* gradients = dy.read<T>(scratch, tile, 0);
        const T* values = x.read<T>(scratch, tile, 1);
        for (int64_t i = 0; i < tile.rows; ++i) {
          const int64_t at = i * tile.columns;
          const GradientSums sums =
              math.sum_gradients(gradients + at, nullptr, values + at, means[i], tile.columns);
          doubles_in(task, plain_slot)[place + i] = sums.plain;
          doubles_in(task, centred_slot)[place + i] = sums.centred;
        }
      });
}

// Adds up the results of each row's tiles.
Operand row_totals(Steps& steps, const Operand& parts, std::span<const int64_t> shape) {
  if (parts.dims[0] == 1) return reshaped_temporary(parts, shape);
  const Operand totals = steps.temporary(parts.shape().last(1), ACL_DOUBLE);
  steps.add(sum_along(parts, 1, totals));
  return reshaped_temporary(totals, shape);
}

}  // namespace

Moments channel_moments(Steps& steps, const Operand& x) {
  const aclDataType type = float_or_double({&x});
  const Rows rows = Rows::along(x, inner_axes(Planes::kChannels), type);
  if (x.count() == 0 && x.dims[1] > 0) {
    refuse("{} has shape {}, but each channel must have an element to take statistics from", x.name,
           list_text(x.shape()));
  }
  const auto channels = x.shape().subspan(1, 1);
  const Moments whole{steps.temporary(channels, ACL_DOUBLE), steps.temporary(channels, ACL_DOUBLE)};
  if (x.count() == 0) return whole;
  const Tiling tiling(rows);
  const Moments parts{tile_results(steps, tiling), tile_results(steps, tiling)};
  const auto measure = type == ACL_DOUBLE ? moments_of_tiles<double> : moments_of_tiles<float>;
  steps.add(measure(rows, tiling, parts.mean.slot, parts.squares.slot));
  steps.add(merge_moments(tiling, parts, whole));
  return whole;
}

void normalise_channels(Steps& steps, const Operand& x, const Operand& mean, const Operand& rstd,
                        const Operand* weight, const Operand* bias, const Operand& out) {
  const auto term = [&] { return steps.temporary(mean.shape(), float_or_double({&x, &out})); };
  const std::array terms{term(), term(), term()};
  steps.add(map<ChannelAffineTerms>({mean, rstd, tensor_or(weight, 1), tensor_or(bias, 0)},
                                    {terms[0], terms[1], terms[2]}));
  const auto spread = [&](int i) { return beside(x, Planes::kChannels, terms[i]); };
  steps.add(map<ChannelAffine>({x, spread(0), spread(1), spread(2)}, {out}));
}

PlaneSums sum_plane_gradients(Steps& steps, Planes planes, const Operand& dy, const Operand& x,
                              const Operand& mean) {
  const aclDataType type = float_or_double({&dy, &x});
  const Rows rows = Rows::along(x, inner_axes(planes), type);
  const Tiling tiling(rows);
  const Operand means = steps.temporary(mean.shape(), ACL_DOUBLE);
  steps.add(plan_copy(mean, means));
  const PlaneSums parts{tile_results(steps, tiling), tile_results(steps, tiling)};
  const auto sum =
      type == ACL_DOUBLE ? gradient_sums_of_tiles<double> : gradient_sums_of_tiles<float>;
  steps.add(sum(Rows::along(dy, inner_axes(planes), type), rows, tiling, means.slot,
                parts.plain.slot, parts.centred.slot));
  return {row_totals(steps, parts.plain, mean.shape()),
          row_totals(steps, parts.centred, mean.shape())};
}

void write_plane_gradients(Steps& steps, Planes planes, const Operand& dy, const Operand& x,
                           const PlaneTerms& terms, const Operand& dx) {
  const auto term = [&] {
    return steps.temporary(terms.mean.shape(), float_or_double({&dy, &x, &dx}));
  };
  const std::array found{term(), term(), term(), term()};
  steps.add(
      map<PlaneGradientTerms>({terms.mean, terms.rstd, tensor_or(terms.weight, 1), terms.sums.plain,
                               terms.sums.centred, terms.weight_of_sums, terms.count},
                              {found[0], found[1], found[2], found[3]}));
  const auto spread = [&](int i) { return beside(x, planes, found[i]); };
  steps.add(map<PlaneGradient>({dy, x, spread(0), spread(1), spread(2), spread(3)}, {dx}));
}

void scale_channels(Steps& steps, const Operand& x, const Operand& factors, const Operand& out) {
  const Operand rounded = steps.temporary(factors.shape(), float_or_double({&x, &out}));
  steps.add(plan_copy(factors, rounded));
  steps.add(map<ChannelScaling>({x, beside(x, Planes::kChannels, rounded)}, {out}));
}

Work product_in_double(const Operand& left, const Input& right, const Operand& out) {
  return map<ProductInDouble>({left, right}, {out});
}

}  // namespace foothill
