#include "ops/norm/complex_rms_norm.h"

#include <complex>

#include "base/wide_range.h"
#include "loops/rows/tiling.h"

namespace foothill {
namespace {

using Complex = std::complex<double>;
using Wide = std::complex<WideRange<double>>;

constexpr double kNanosecondsPerElement = 10;

enum ComplexArea { kComplexX, kGamma, kComplexY, kComplexScales, kComplexAreas };

// Returns the row's rstd.
Complex normalise_row(const Complex* x, const Complex* gamma, WideRange<double> eps, Complex* y,
                      int64_t length) {
  Wide sum;
  for (int64_t i = 0; i < length; ++i) sum += Wide(x[i]) * Wide(x[i]);
  const Wide rstd = Wide(1) / std::sqrt(sum / static_cast<Wide::value_type>(length) + eps);
  for (int64_t i = 0; i < length; ++i) y[i] = Complex(Wide(x[i]) * rstd * Wide(gamma[i]));
  return Complex(rstd);
}

}  // namespace

Work complex_rms_norm(const Operand& x, const Operand& gamma, double eps, const Operand& y,
                      const Operand& rstd) {
  const Rows inputs = Rows::along_last_axes(x, gamma.rank, ACL_COMPLEX128);
  const Rows weights = Rows::along(gamma, Axes::kAll, ACL_COMPLEX128);
  const Rows results = Rows::along_last_axes(y, gamma.rank, ACL_COMPLEX128);
  const Rows scales = Rows::along(rstd, 0, ACL_COMPLEX128);
  const Tiling tiling = Tiling(inputs, Tiling::Cut::kWholeRows).costing(kNanosecondsPerElement);
  Work work = tiling.map_groups(kComplexAreas, [=](const TileScratch& scratch, int64_t group) {
    const Tile tile = tiling.tile(group, 0);
    const auto* values = inputs.read<Complex>(scratch, tile, kComplexX);
    const auto* weight = weights.read<Complex>(scratch, {0, 1, 0, tile.columns}, kGamma);
    auto* normalised = scratch.area<Complex>(kComplexY);
    auto* each = scratch.area<Complex>(kComplexScales);
    for (int64_t row = 0, first = 0; row < tile.rows; ++row, first += tile.columns) {
      each[row] = normalise_row(values + first, weight, eps, normalised + first, tile.columns);
    }
    results.write(scratch, tile, normalised);
    scales.write(scratch, {tile.row, tile.rows, 0, 1}, each);
  });
  work.in_place = true;
  return work;
}

}  // namespace foothill
