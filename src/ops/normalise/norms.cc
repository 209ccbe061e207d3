// Layer, group and RMS norms. They differ in which elements share statistics and weights.
#include <cmath>
#include <optional>

#include "kernels/row_math.h"
#include "loops/rows/tiling.h"
#include "ops/normalise/plans.h"

namespace foothill {
namespace {

// A row shares its statistics. Weights have rows too, as a group norm's differ from row to row.
struct Normalisation {
  Rows x;
  Rows y;
  bool centres;
  double eps;
  std::optional<Rows> addend = {};  // If given, it is added to x first.
  std::optional<Rows> x_sum = {};
  std::optional<Rows> weight = {};
  std::optional<Rows> bias = {};
  std::optional<Rows> mean = {};
  std::optional<Rows> rstd = {};
};

class GroupOfRows {
 public:
  enum Area { kX, kAddend, kY, kWeight, kBias, kMeans, kScales, kAreas };

  GroupOfRows(const Normalisation& job, const Tiling& tiling, const TileScratch& scratch,
              int64_t group)
      : job_(job),
        tiling_(tiling),
        scratch_(scratch),
        group_(group),
        means_(scratch.area<double>(kMeans)),
        scales_(scratch.area<double>(kScales)) {}

  void run() {
    find_statistics();
    for_each_segment([&](const Tile& tile, const float* x) { write_results(tile, x); });
    const Tile rows = tiling_.tile(group_, 0);
    if (job_.mean) job_.mean->write(scratch_, {rows.row, rows.rows, 0, 1}, means_);
    if (job_.rstd) job_.rstd->write(scratch_, {rows.row, rows.rows, 0, 1}, scales_);
  }

 private:
  template <class Visit>
  void for_each_segment(const Visit& visit) {
    for (int64_t segment = 0; segment < tiling_.segments(); ++segment) {
      const Tile tile = tiling_.tile(group_, segment);
      if (x_ == nullptr || tiling_.segments() > 1) x_ = read_input(tile);
      visit(tile, x_);
    }
  }

  const float* read_input(const Tile& tile) const {
    const auto* x = job_.x.read<float>(scratch_, tile, kX);
    if (!job_.addend) return x;
    auto* sums = scratch_.area<float>(kX);
    std::transform(x, x + tile.size(), job_.addend->read<float>(scratch_, tile, kAddend), sums,
                   std::plus<>());
    return sums;
  }

  void find_statistics() {
    const int64_t rows = tiling_.tile(group_, 0).rows;
    const auto length = static_cast<double>(tiling_.columns());
    std::fill_n(means_, rows, 0);
    std::fill_n(scales_, rows, 0);
    if (job_.centres) {
      for_each_segment([&](const Tile& tile, const float* x) {
        for (int64_t i = 0; i < rows; ++i)
          means_[i] += math_.sum(x + i * tile.columns, tile.columns);
      });
      for (int64_t i = 0; length > 0 && i < rows; ++i) means_[i] /= length;
    }
    for_each_segment([&](const Tile& tile, const float* x) {
      for (int64_t i = 0; i < rows; ++i) {
        scales_[i] += math_.sum_of_squares(x + i * tile.columns, tile.columns, means_[i]);
      }
    });
    for (int64_t i = 0; i < rows; ++i) scales_[i] = 1 / std::sqrt(scales_[i] / length + job_.eps);
  }

  // The values for one row after another, `pitch` apart.
  struct Weights {
    const float* values = nullptr;
    int64_t pitch = 0;
  };

  Weights read_weights(const std::optional<Rows>& weights, const Tile& tile, Area area) const {
    if (!weights) return {};
    if (weights->rows().count() > 1)
      return {weights->read<float>(scratch_, tile, area), tile.columns};
    return {weights->read<float>(scratch_, {0, 1, tile.column, tile.columns}, area), 0};
  }

  void write_results(const Tile& tile, const float* x) const {
    const Weights weight = read_weights(job_.weight, tile, kWeight);
    const Weights bias = read_weights(job_.bias, tile, kBias);
    auto* y = scratch_.area<float>(kY);
    for (int64_t i = 0; i < tile.rows; ++i) {
      math_.normalise(x + i * tile.columns, static_cast<float>(means_[i]),
                      static_cast<float>(scales_[i]), weight.values + i * weight.pitch,
                      bias.values + i * bias.pitch, y + i * tile.columns, tile.columns);
    }
    if (job_.x_sum) job_.x_sum->write(scratch_, tile, x);
    job_.y.write(scratch_, tile, y);
  }

  const Normalisation& job_;
  const Tiling& tiling_;
  const TileScratch& scratch_;
  int64_t group_;
  double* means_;
  double* scales_;
  RowMath math_ = row_math();
  const float* x_ = nullptr;
};

Work work_of(const Normalisation& job) {
  if (!(job.eps >= 0)) refuse("eps is {}, but must be at least 0", job.eps);
  const Tiling tiling(job.x);
  Work work =
      tiling.map_groups(GroupOfRows::kAreas, [=](const TileScratch& scratch, int64_t group) {
        GroupOfRows(job, tiling, scratch, group).run();
      });
  work.in_place = true;
  return work;
}

// Clients keep or drop the axes that a statistic is taken over, so only its count is checked.
std::optional<Rows> statistic(const Operand* operand, const Rows& x) {
  if (operand == nullptr) return std::nullopt;
  if (operand->count() != x.rows().count()) {
    refuse("{} has shape {}, but it must have {} elements, one for each set that is normalised",
           operand->name, list_text(operand->shape()), x.rows().count());
  }
  return Rows::along(*operand, 0, ACL_DOUBLE);
}

std::optional<Rows> one_row(const Operand* operand, std::span<const int64_t> shape) {
  if (operand == nullptr) return std::nullopt;
  require_shape(*operand, shape, "which is normalizedShape");
  return Rows::along(*operand, Axes::kAll, ACL_FLOAT);
}

Normalisation over_last_axes(const Operand& x, const char* name, std::span<const int64_t> shape,
                             bool centres, double eps, const Operand& y) {
  const int count = static_cast<int>(shape.size());
  if (shape.empty() || std::ssize(shape) > x.rank ||
      !std::ranges::equal(shape, x.shape().last(count))) {
    refuse("{} is {}, but must be the last axes of {}, {}", name, list_text(shape), x.name,
           list_text(x.shape()));
  }
  require_same_shape(y, x);
  return {Rows::along_last_axes(x, count, ACL_FLOAT), Rows::along_last_axes(y, count, ACL_FLOAT),
          centres, eps};
}

Normalisation by_root_mean_square(const Operand& x, const Operand& gamma, double eps,
                                  const Operand& y, const Operand& rstd) {
  Normalisation job = over_last_axes(x, "the shape of gamma", gamma.shape(), false, eps, y);
  job.weight = one_row(&gamma, gamma.shape());
  job.rstd = statistic(&rstd, job.x);
  return job;
}

// A row is one group of one sample's channels.
Rows channel_groups(const Operand& operand, int64_t groups) {
  const int64_t channels = operand.dims[1] / groups;
  const int64_t channel_stride = stride_of(operand, 1);
  Axes columns = Axes().add(channels, channel_stride);
  for (int axis = 2; axis < operand.rank; ++axis) columns.add(operand, axis);
  return {operand, Axes().add(operand, 0).add(groups, channels * channel_stride), columns,
          ACL_FLOAT};
}

std::optional<Rows> one_for_each_channel(const Operand* operand, const Operand& self,
                                         int64_t groups) {
  if (operand == nullptr) return std::nullopt;
  require_shape(*operand, self.shape().subspan(1, 1), "an entry for each channel");
  Operand spread = *operand;
  spread.rank = self.rank;
  spread.dims = self.dims;
  spread.strides = {0, operand->strides[0]};
  return channel_groups(spread, groups);
}

}  // namespace

Work plan_layer_norm(const Operand& input, const IntArray& normalized_shape, const Operand* weight,
                     const Operand* bias, double eps, const Operand& out, const Operand* mean,
                     const Operand* rstd) {
  Normalisation job = over_last_axes(input, "normalizedShape", normalized_shape, true, eps, out);
  job.weight = one_row(weight, normalized_shape);
  job.bias = one_row(bias, normalized_shape);
  job.mean = statistic(mean, job.x);
  job.rstd = statistic(rstd, job.x);
  return work_of(job);
}

Work plan_group_norm(const Operand& self, const Operand* gamma, const Operand* beta, int64_t n,
                     int64_t c, int64_t hx_w, int64_t groups, double eps, const Operand& out,
                     const Operand& mean, const Operand& rstd) {
  if (self.rank < 2 || self.dims[0] != n || self.dims[1] != c ||
      Axes::of(self, Axes::kAll << 2).count() != hx_w) {
    refuse(
        "self has shape {}, but it must be [{}, {}, ...] with {} elements in each channel, as N, "
        "C and HxW say",
        list_text(self.shape()), n, c, hx_w);
  }
  if (groups < 1 || c % groups != 0) refuse("groups is {}, but must divide C, {}", groups, c);
  require_same_shape(out, self);
  Normalisation job{channel_groups(self, groups), channel_groups(out, groups), true, eps};
  job.weight = one_for_each_channel(gamma, self, groups);
  job.bias = one_for_each_channel(beta, self, groups);
  job.mean = statistic(&mean, job.x);
  job.rstd = statistic(&rstd, job.x);
  return work_of(job);
}

Work plan_rms_norm(const Operand& x, const Operand& gamma, double eps, const Operand& y,
                   const Operand& rstd) {
  return work_of(by_root_mean_square(x, gamma, eps, y, rstd));
}

Work plan_add_rms_norm(const Operand& x1, const Operand& x2, const Operand& gamma, double eps,
                       const Operand& y, const Operand& rstd, const Operand& x_sum) {
  require_same_shape(x2, x1);
  require_same_shape(x_sum, x1);
  Normalisation job = by_root_mean_square(x1, gamma, eps, y, rstd);
  job.addend = Rows::along_last_axes(x2, gamma.rank, ACL_FLOAT);
  job.x_sum = Rows::along_last_axes(x_sum, gamma.rank, ACL_FLOAT);
  return work_of(job);
}

}  // namespace foothill
