#include "loops/matrix/factor.h"

#include <algorithm>
#include <type_traits>

#include "kernels/plain_products.h"
#include "kernels/tile_product.h"
#include "loops/complex.h"

namespace foothill {
namespace {

// A dense tile whose width is a multiple of column_step is a packed panel already.
void multiply_float_panel(const TileScratch& scratch, const PanelProduct<float>& job,
                          int64_t width) {
  const TileKernels& kernels = float_tile_kernels();
  const auto* panel = reinterpret_cast<const std::byte*>(job.panel);
  if (width % kernels.column_step != 0) {
    auto* padded = scratch.area<std::byte>(kPaddedArea);
    kernels.pack_right({panel, ACL_FLOAT, width, 1}, job.depth, width, padded);
    panel = padded;
  }
  kernels.multiply({job.rows, width, job.depth, reinterpret_cast<const std::byte*>(job.a),
                    job.a_pitch * kPackedWordBytes, panel, job.c, job.c_pitch,
                    job.adds ? job.c : nullptr, job.c_pitch});
}

}  // namespace

DenseFactor::DenseFactor(const Operand& operand, const Axes& batches, int depth_axis,
                         int column_axis, aclDataType as)
    : rows_(operand, Axes(batches).add(operand, depth_axis), Axes().add(operand, column_axis), as),
      depth_(operand.dims[depth_axis]) {}

const void* DenseFactor::read(const TileScratch& scratch, int64_t batch, const Tile& tile) const {
  return rows_.read<std::byte>(
      scratch, {batch * depth_ + tile.row, tile.rows, tile.column, tile.columns}, kPanelArea);
}

template <class T>
void multiply_by_panels(const TileScratch& scratch, DenseRows<const T> a, int64_t rows,
                        const Factor& factor, int64_t batch, const Tile& tile, DenseRows<T> c,
                        bool adds) {
  constexpr bool kIsFloat = std::is_same_v<T, float>;
  const int64_t width = kIsFloat ? float_tile_kernels().panel_columns : kWidestPanel;
  for (int64_t k = 0; k < tile.rows; k += kMostPanelDepth) {
    for (int64_t n = 0; n < tile.columns; n += width) {
      const Tile part{tile.row + k, std::min(kMostPanelDepth, tile.rows - k), tile.column + n,
                      std::min(width, tile.columns - n)};
      const auto* panel = static_cast<const T*>(factor.read(scratch, batch, part));
      const PanelProduct<T> job{a.data + k, a.pitch,    rows,    part.rows,
                                panel,      c.data + n, c.pitch, adds || k > 0};
      if constexpr (kIsFloat) {
        multiply_float_panel(scratch, job, part.columns);
      } else {
        multiply_plain_panel(job, part.columns);
      }
    }
  }
}

template void multiply_by_panels(const TileScratch&, DenseRows<const float>, int64_t, const Factor&,
                                 int64_t, const Tile&, DenseRows<float>, bool);
template void multiply_by_panels(const TileScratch&, DenseRows<const double>, int64_t,
                                 const Factor&, int64_t, const Tile&, DenseRows<double>, bool);
template void multiply_by_panels(const TileScratch&, DenseRows<const int64_t>, int64_t,
                                 const Factor&, int64_t, const Tile&, DenseRows<int64_t>, bool);
template void multiply_by_panels(const TileScratch&, DenseRows<const Complex64>, int64_t,
                                 const Factor&, int64_t, const Tile&, DenseRows<Complex64>, bool);
template void multiply_by_panels(const TileScratch&, DenseRows<const Complex128>, int64_t,
                                 const Factor&, int64_t, const Tile&, DenseRows<Complex128>, bool);

}  // namespace foothill
