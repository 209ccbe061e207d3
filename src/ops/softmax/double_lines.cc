#include "ops/softmax/double_lines.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/wide_range.h"
#include "kernels/row_math.h"
#include "kernels/softmax.h"
#include "loops/rows/tiling.h"

namespace foothill {
namespace {

using Wide = WideRange<double>;

constexpr double kNanosecondsPerDouble = 5;

enum DoubleArea { kFirst, kSecond, kOut, kDoubleAreas };

}  // namespace

void softmax_line(const double* x, const double* /*unused*/, double* out, int64_t count) {
  shifted_exponentials(x, *std::max_element(x, x + count), out, count);
  const double sum = row_math<double>().sum(out, count);
  for (int64_t i = 0; i < count; ++i) out[i] /= sum;
}

void log_softmax_line(const double* x, const double* /*unused*/, double* out, int64_t count) {
  const double maximum = *std::max_element(x, x + count);
  shifted_exponentials(x, maximum, out, count);
  const double log_of_sum = std::log(row_math<double>().sum(out, count));
  for (int64_t i = 0; i < count; ++i) out[i] = (x[i] - maximum) - log_of_sum;
}

void softmax_backward_line(const double* gradient, const double* y, double* out, int64_t count) {
  Wide sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += Wide{gradient[i]} * y[i];
  for (int64_t i = 0; i < count; ++i) out[i] = static_cast<double>((gradient[i] - sum) * y[i]);
}

void log_softmax_backward_line(const double* gradient, const double* y, double* out,
                               int64_t count) {
  const Wide sum = std::accumulate(gradient, gradient + count, Wide{0});
  shifted_exponentials(y, 0, out, count);
  for (int64_t i = 0; i < count; ++i) out[i] = static_cast<double>(gradient[i] - out[i] * sum);
}

Work map_double_lines(DoubleLine map, int axis, std::initializer_list<const Operand*> inputs,
                      const Operand& output) {
  const auto lines_of = [&](const Operand& operand) {
    return Rows::along(operand, 1U << axis, ACL_DOUBLE);
  };
  const bool has_second = inputs.size() > 1;
  const Rows first = lines_of(**inputs.begin());
  const Rows second = lines_of(**std::prev(inputs.end()));
  const Rows results = lines_of(output);
  const auto map_tile = [=](const TileScratch& scratch, const Tile& tile) {
    const auto* x = first.read<double>(scratch, tile, kFirst);
    const auto* y = has_second ? second.read<double>(scratch, tile, kSecond) : x;
    auto* out = scratch.area<double>(kOut);
    for (int64_t i = 0; i < tile.size(); i += tile.columns) {
      map(x + i, y + i, out + i, tile.columns);
    }
    results.write(scratch, tile, out);
  };
  Work work = Tiling(first, Tiling::Cut::kWholeRows)
                  .costing(kNanosecondsPerDouble)
                  .map_tiles(kDoubleAreas, map_tile);
  work.in_place = true;
  return work;
}

}  // namespace foothill
