#include "loops/matrix/factor.h"

#include <algorithm>
#include <stdexcept>

#include "kernels/plain_products.h"
#include "kernels/tile_product.h"
#include "loops/complex.h"

namespace foothill {
namespace {

void put_evens_first(const float* x, int64_t count, float* area) {
  constexpr int64_t kHalf = kWeightBlock / 2;
  for (int64_t block = 0; block < count; block += kWeightBlock) {
    for (int64_t i = 0; i < kHalf; ++i) {
      area[block + i] = x[block + 2 * i];
      area[block + kHalf + i] = x[block + 2 * i + 1];
    }
  }
}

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

Factor::Dots Factor::dots(const TileScratch& /*scratch*/, int64_t /*batch*/,
                          const Tile& /*tile*/) const {
  throw std::logic_error("this factor's columns cannot be read in place");
}

DenseFactor::DenseFactor(const Operand& operand, const Axes& batches, int depth_axis,
                         int column_axis, aclDataType as)
    : rows_(operand, Axes(batches).add(operand, depth_axis), Axes().add(operand, column_axis), as),
      batches_(batches),
      slot_(operand.slot),
      dtype_(operand.dtype),
      offset_(operand.offset),
      depth_(operand.dims[depth_axis]),
      column_stride_(stride_of(operand, column_axis)),
      has_dots_(as == ACL_FLOAT && DTypeSet{ACL_FLOAT, ACL_FLOAT16, ACL_BF16}.contains(dtype_) &&
                stride_of(operand, depth_axis) == 1) {}

const void* DenseFactor::read(const TileScratch& scratch, int64_t batch, const Tile& tile) const {
  return rows_.read<std::byte>(
      scratch, {batch * depth_ + tile.row, tile.rows, tile.column, tile.columns}, kPanelArea);
}

Factor::Dots DenseFactor::dots(const TileScratch& scratch, int64_t batch, const Tile& tile) const {
  const int64_t first =
      offset_ + batches_.offset_of(batch) + tile.row + tile.column * column_stride_;
  ColumnDots job{};
  job.depth = tile.rows;
  job.columns = scratch.task().data(slot_) + first * bytes_of(dtype_);
  job.pitch = column_stride_ * bytes_of(dtype_);
  job.count = tile.columns;
  return {job, product_kernels().dots_for(dtype_), false};
}

void multiply_by_dots(const TileScratch& scratch, DenseRows<const float> a, int64_t rows,
                      const Factor& factor, int64_t batch, const Tile& tile, DenseRows<float> c,
                      bool adds) {
  // Columns that stay in the first cache while each row takes its turn.
  constexpr int64_t kColumnsInTurn = 16;
  const Factor::Dots dots = factor.dots(scratch, batch, tile);
  if (dots.takes_evens_first) {
    auto* area = scratch.area<float>(kPaddedArea);
    for (int64_t row = 0; row < rows; ++row) {
      put_evens_first(a.data + row * a.pitch, dots.job.depth, area + row * dots.job.depth);
    }
    a = {area, dots.job.depth};
  }
  const int64_t groups = dots.job.group > 0 ? dots.job.depth / dots.job.group : 0;
  const int64_t step = rows == 1 ? dots.job.count : kColumnsInTurn;
  for (int64_t first = 0; first < dots.job.count; first += step) {
    ColumnDots job = dots.job;
    job.columns += first * job.pitch;
    job.scales += first * groups;
    job.count = std::min(step, job.count - first);
    job.adds = adds;
    for (int64_t row = 0; row < rows; ++row) {
      job.x = a.data + row * a.pitch;
      job.out = c.data + row * c.pitch + first;
      dots.kernel(job);
    }
  }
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
