// Combines the batch norm's statistics from several devices, in double.
#include <algorithm>
#include <array>
#include <numeric>

#include "base/parallel.h"
#include "loops/rows/rows.h"
#include "ops/norm/batch_statistics.h"
#include "ops/norm/plans.h"
#include "ops/norm/small_tensors.h"

namespace foothill {
namespace {

// Each tensor has a column for each channel.
struct GatheredStatistics {
  static constexpr int64_t kChannelsAtOnce = 512;
  enum Area { kMeans, kSquares, kFirstValues, kSecondValues, kAreas };

  Operand counts;
  Rows device_means;
  Rows device_invstds;
  std::optional<Rows> running_mean;
  std::optional<Rows> running_variance;
  Rows mean;
  Rows invstd;
  double momentum;
  double eps;

  double nanoseconds() const {
    return static_cast<double>(mean.columns().count()) * static_cast<double>(counts.count() + 4);
  }

  void operator()(const Task& task) const {
    const std::vector<double> sizes = read_doubles(task, counts);
    const double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
    parallel_for(mean.columns().count(), nanoseconds(), [&](int64_t begin, int64_t end) {
      const TileScratch scratch(task, kAreas, kChannelsAtOnce);
      for (int64_t first = begin; first < end; first += kChannelsAtOnce) {
        const Tile channels{0, 1, first, std::min(kChannelsAtOnce, end - first)};
        find_moments(scratch, channels, sizes, total);
        write_results(scratch, channels, total);
      }
    });
  }

  // A device that had no elements adds nothing, whatever its statistics hold.
  void find_moments(const TileScratch& scratch, Tile tile, std::span<const double> sizes,
                    double total) const {
    auto* means = scratch.area<double>(kMeans);
    auto* squares = scratch.area<double>(kSquares);
    std::fill_n(means, tile.columns, 0);
    std::fill_n(squares, tile.columns, 0);
    for (tile.row = 0; tile.row < std::ssize(sizes); ++tile.row) {
      if (sizes[tile.row] == 0) continue;
      const double share = sizes[tile.row] / total;
      const auto* own_means = device_means.read<double>(scratch, tile, kFirstValues);
      for (int64_t i = 0; i < tile.columns; ++i) means[i] += own_means[i] * share;
    }
    for (tile.row = 0; tile.row < std::ssize(sizes); ++tile.row) {
      const double size = sizes[tile.row];
      if (size == 0) continue;
      const auto* own_means = device_means.read<double>(scratch, tile, kFirstValues);
      const auto* scales = device_invstds.read<double>(scratch, tile, kSecondValues);
      for (int64_t i = 0; i < tile.columns; ++i) {
        const double distance = own_means[i] - means[i];
        squares[i] += (1 / (scales[i] * scales[i]) - eps + distance * distance) * size;
      }
    }
  }

  void write_results(const TileScratch& scratch, const Tile& tile, double total) const {
    const auto* means = scratch.area<double>(kMeans);
    const auto* squares = scratch.area<double>(kSquares);
    const auto write = [&](const Rows& out, const auto& value_at) {
      auto* results = scratch.area<double>(kSecondValues);
      for (int64_t i = 0; i < tile.columns; ++i) results[i] = value_at(i);
      out.write(scratch, tile, results);
    };
    if (running_mean) {
      const auto* old = running_mean->read<double>(scratch, tile, kFirstValues);
      write(*running_mean, [&](int64_t i) { return updated_mean(old[i], means[i], momentum); });
    }
    if (running_variance) {
      const auto* old = running_variance->read<double>(scratch, tile, kFirstValues);
      write(*running_variance,
            [&](int64_t i) { return updated_variance(old[i], squares[i], total, momentum); });
    }
    mean.write(scratch, tile, means);
    write(invstd, [&](int64_t i) { return inverse_deviation(squares[i], total, eps); });
  }
};

}  // namespace

Work plan_batch_norm_gather_stats_with_counts(const Operand& input, const Operand& mean,
                                              const Operand& invstd, const Operand* running_mean,
                                              const Operand* running_var, double momentum,
                                              double eps, const Operand& counts, Output mean_all,
                                              Output invstd_all) {
  const auto channels = check_channels(input, {running_mean, running_var});
  require_rank(counts, 1, "[devices]");
  for (const Operand* statistic : {&mean, &invstd}) {
    require_shape(*statistic, std::array{counts.dims[0], channels[0]},
                  "a row for each entry of counts, and an entry for each channel");
  }
  const auto rows_of = [](const Operand& each) {
    return Rows::along_last_axes(each, 1, ACL_DOUBLE);
  };
  const auto rows_if_given = [&](const Operand* each) {
    return each != nullptr ? std::optional(rows_of(*each)) : std::nullopt;
  };
  const GatheredStatistics job{counts,
                               rows_of(mean),
                               rows_of(invstd),
                               rows_if_given(running_mean),
                               rows_if_given(running_var),
                               rows_of(per_channel(mean_all, input)),
                               rows_of(per_channel(invstd_all, input)),
                               momentum,
                               eps};
  return {.nanoseconds = job.nanoseconds(), .run = job};
}

}  // namespace foothill
