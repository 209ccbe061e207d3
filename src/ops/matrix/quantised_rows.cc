#include "ops/matrix/quantised_rows.h"

#include <algorithm>
#include <atomic>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "base/scratch.h"
#include "kernels/all_finite.h"
#include "kernels/quantised_dots.h"

namespace foothill {
namespace {

// With more, decoding a panel once is faster than decoding the codes for each row.
constexpr int64_t kMostQuantisedRows = 8;
constexpr int64_t kMostQuantisedDepth = 32 << 10;
// Their codes stay in a near cache while each row takes its turn.
constexpr int64_t kColumnsOfStrip = 64;
constexpr int64_t kColumnsOfShare = 16;
constexpr double kNanosecondsPerCode = 0.065;

enum StripArea { kReadArea, kPreparedArea, kStripSumArea, kStripAreas };

class QuantisedRowsLoop {
 public:
  QuantisedRowsLoop(QuantisedRows product, std::function<Work()> carefully)
      : product_(std::move(product)),
        carefully_(std::move(carefully)),
        scales_(Rows::along(product_.scale, 1, ACL_FLOAT)),
        rows_(product_.out.rows().count()),
        depth_(product_.weight.dims[0]),
        columns_(product_.weight.dims[1]),
        groups_(depth_ / product_.group) {}

  double nanoseconds() const {
    return static_cast<double>(rows_ * depth_) * static_cast<double>(columns_) *
           kNanosecondsPerCode;
  }

  void operator()(const Task& task) const {
    std::atomic<bool> is_finite = true;
    const auto compute_share = [&](int64_t begin, int64_t end) {
      if (!compute(task, begin * kColumnsOfShare, std::min(end * kColumnsOfShare, columns_))) {
        is_finite = false;
      }
    };
    parallel_for(ceil_div(columns_, kColumnsOfShare), nanoseconds(), compute_share);
    if (!is_finite) carefully_().run(task);
  }

 private:
  // A strip's scales are read all at once, which leaves the processor no time to foresee it.
  void fetch_scales(const Task& task, int64_t first, int64_t end) const {
    const Operand& scale = product_.scale;
    const int64_t columns = std::min(kColumnsOfStrip, end - first);
    if (columns <= 0 || stride_of(scale, 0) != 1 || stride_of(scale, 1) != groups_) return;
    const int64_t element = bytes_of(scale.dtype);
    const std::byte* start = task.data(scale.slot) + (scale.offset + first * groups_) * element;
    for (int64_t at = 0; at < columns * groups_ * element; at += kCacheLineBytes) {
      __builtin_prefetch(start + at);
    }
  }

  // Returns whether the results are finite.
  bool compute(const Task& task, int64_t begin, int64_t end) const {
    const TileScratch scratch(task, kStripAreas,
                              std::max(rows_ * depth_, kColumnsOfStrip * std::max(rows_, groups_)));
    const Operand& weight = product_.weight;
    const int codes_in_byte = weight.dtype == ACL_INT4 ? 2 : 1;
    const int64_t pitch = stride_of(weight, 1) / codes_in_byte;
    const std::byte* codes = task.data(weight.slot) + weight.offset / codes_in_byte;

    fetch_scales(task, begin, end);
    const auto* x = product_.x.read<float>(scratch, {0, rows_, 0, depth_}, kReadArea);
    auto* prepared = scratch.area<float>(kPreparedArea);
    std::array<QuantisedKernel, kMostQuantisedRows> kernels{};
    for (int64_t row = 0; row < rows_; ++row) {
      kernels[row] =
          prepare_for_codes(weight.dtype, x + row * depth_, depth_, prepared + row * depth_);
    }

    auto* sums = scratch.area<float>(kStripSumArea);
    bool is_finite = true;
    for (int64_t first = begin; first < end; first += kColumnsOfStrip) {
      const Tile tile{0, rows_, first, std::min(kColumnsOfStrip, end - first)};
      const auto* scales =
          scales_.read<float>(scratch, {first, tile.columns, 0, groups_}, kReadArea);
      fetch_scales(task, first + kColumnsOfStrip, end);
      for (int64_t row = 0; row < rows_; ++row) {
        kernels[row]({.x = prepared + row * depth_,
                      .groups = groups_,
                      .blocks_in_group = product_.group / kCodeBlock,
                      .columns = codes + first * pitch,
                      .pitch = pitch,
                      .count = tile.columns,
                      .scales = scales,
                      .out = sums + row * tile.columns});
      }
      if (product_.bias) {
        std::transform(sums, sums + tile.size(),
                       product_.bias->read<float>(scratch, tile, kReadArea), sums, std::plus());
      }
      is_finite = is_finite && all_finite(sums, tile.size());
      product_.out.write(scratch, tile, sums);
    }
    return is_finite;
  }

  QuantisedRows product_;
  std::function<Work()> carefully_;
  Rows scales_;  // A row for each column.
  int64_t rows_;
  int64_t depth_;
  int64_t columns_;
  int64_t groups_;
};

}  // namespace

bool suits_quantised_rows(int64_t rows, const Operand& weight, int64_t group) {
  const int64_t depth = weight.dims[0];
  return rows > 0 && rows <= kMostQuantisedRows && depth > 0 && depth <= kMostQuantisedDepth &&
         depth % group == 0 && group % kCodeBlock == 0;
}

Work work_of(QuantisedRows product, std::function<Work()> carefully) {
  QuantisedRowsLoop loop(std::move(product), std::move(carefully));
  const double nanoseconds = loop.nanoseconds();
  return {.nanoseconds = nanoseconds, .run = std::move(loop)};
}

}  // namespace foothill
