#include "loops/matrix/wide_sums.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/wide_range.h"
#include "loops/complex.h"

namespace foothill {
namespace {

template <class T>
bool is_finite(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

template <class Wide, class T>
std::vector<Wide> wide_sums(const TileScratch& scratch, const Product& product, const Tile& tile,
                            int area, const T* sums) {
  std::vector<Wide> totals(tile.size());
  if (product.bias)
    std::copy_n(product.bias->read<T>(scratch, tile, area), tile.size(), totals.data());
  const int64_t whole_depth = product.left.columns().count();
  for (int64_t k = 0; k < whole_depth; k += kMostPanelDepth) {
    const int64_t depth = std::min(kMostPanelDepth, whole_depth - k);
    const auto* left = product.left.read<T>(scratch, {tile.row, tile.rows, k, depth}, area);
    for (int64_t first = 0; first < tile.columns; first += kWidestPanel) {
      const int64_t width = std::min(kWidestPanel, tile.columns - first);
      const auto* panel = static_cast<const T*>(product.right->read(
          scratch, tile.row / product.rows, {k, depth, tile.column + first, width}));
      for (int64_t i = 0; i < tile.rows * width; ++i) {
        const int64_t row = i / width;
        const int64_t column = i % width;
        const int64_t at = row * tile.columns + first + column;
        if (is_finite(sums[at])) continue;
        for (int64_t term = 0; term < depth && is_finite(totals[at]); ++term) {
          totals[at] += Wide(left[row * depth + term]) * Wide(panel[term * width + column]);
        }
      }
    }
  }
  return totals;
}

template <class T, class Wide>
void mend(const TileScratch& scratch, const Product& product, const Tile& tile, int area,
          void* results) {
  auto* sums = static_cast<T*>(results);
  const std::vector<Wide> totals = wide_sums<Wide>(scratch, product, tile, area, sums);
  for (int64_t i = 0; i < tile.size(); ++i) {
    if (!is_finite(sums[i]) && is_finite(totals[i])) sums[i] = static_cast<T>(totals[i]);
  }
}

}  // namespace

void mend_overflows(const TileScratch& scratch, const Product& product, const Tile& tile, int area,
                    void* sums) {
  switch (product.computes_in) {
    case ACL_FLOAT:
      return mend<float, WideRange<float>>(scratch, product, tile, area, sums);
    case ACL_DOUBLE:
      return mend<double, WideRange<double>>(scratch, product, tile, area, sums);
    case ACL_COMPLEX64:
      return mend<Complex64, std::complex<WideRange<float>>>(scratch, product, tile, area, sums);
    case ACL_COMPLEX128:
      return mend<Complex128, std::complex<WideRange<double>>>(scratch, product, tile, area, sums);
    default:  // Integers wrap around.
      return;
  }
}

}  // namespace foothill
