// The right-hand factor of a product, and multiplying dense rows by a tile of it.
#pragma once

#include <cstring>
#include <type_traits>

#include "kernels/products.h"
#include "loops/rows/rows.h"

namespace foothill {

// The areas of a TileScratch that a factor may use. Its caller has those from kFirstOwnArea on.
enum FactorArea { kPanelArea, kPaddedArea, kCodeArea, kScaleArea, kOffsetArea, kFirstOwnArea };
// Enough for a whole panel of the widest type, COMPLEX128.
constexpr int64_t kAreaBytes = 256 << 10;
constexpr int64_t kAreaFloats = kAreaBytes / sizeof(float);

inline TileScratch scratch_for_products(const Task& task, int areas) {
  return {task, areas, kAreaBytes / bytes_of(ACL_COMPLEX128)};
}

// With this many rows or fewer, multiplying each on its own is faster than packing a panel.
constexpr int64_t kFewRows = 4;
constexpr int64_t kMostPanelDepth = 256;
// The largest tile that `dots` may be given.
constexpr int64_t kMostDotDepth = 8 << 10;
constexpr int64_t kMostDotColumns = kAreaFloats * kWeightBlock / kMostDotDepth;

// A batch of matrices. The rows of its tiles are the product's depth.
class Factor {
 public:
  virtual ~Factor() = default;

  // The tile, dense and in the type that the product computes in.
  virtual const void* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const = 0;

  // Whether a float32 dot kernel can read the columns in place, with no packing. The tiles of
  // `dots` must start at multiples of dot_depth().
  virtual bool has_dots() const { return false; }
  virtual int64_t dot_depth() const { return kMostDotDepth; }
  // The tile's columns and their kernel. The caller fills in the job's `x` and `out`.
  struct Dots {
    ColumnDots job;
    DotKernel kernel;
    bool takes_evens_first;
  };
  virtual Dots dots(const TileScratch& scratch, int64_t batch, const Tile& tile) const;
};

// A tensor, read as `as`. `batches` may repeat its matrices, by a stride of 0.
class DenseFactor final : public Factor {
 public:
  DenseFactor(const Operand& operand, const Axes& batches, int depth_axis, int column_axis,
              aclDataType as);

  const void* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const override;
  bool has_dots() const override { return has_dots_; }
  Dots dots(const TileScratch& scratch, int64_t batch, const Tile& tile) const override;

 private:
  Rows rows_;
  Axes batches_;
  int slot_;
  aclDataType dtype_;
  int64_t offset_;
  int64_t depth_;
  int64_t column_stride_;
  bool has_dots_;
};

// Rows of adjacent elements. Those of a result have room up to a multiple of kWidestPanel.
template <class T>
struct DenseRows {
  T* data;
  int64_t pitch;
};

// c = a * tile, or with `adds` c += a * tile. The tile has at least one row. T is one of the types
// that computing_type gives.
template <class T>
void multiply_by_panels(const TileScratch& scratch, DenseRows<const T> a, int64_t rows,
                        const Factor& factor, int64_t batch, const Tile& tile, DenseRows<T> c,
                        bool adds);
// The same for at most kFewRows rows, and a factor that has dots.
void multiply_by_dots(const TileScratch& scratch, DenseRows<const float> a, int64_t rows,
                      const Factor& factor, int64_t batch, const Tile& tile, DenseRows<float> c,
                      bool adds);

// Uses dots if `by_dots`, which can hold only for float, and panels otherwise.
template <class T>
auto multiplier(bool by_dots) {
  if constexpr (std::is_same_v<T, float>) {
    if (by_dots) return multiply_by_dots;
  }
  return multiply_by_panels<T>;
}

// Moves the rows of a result together, so that they form a dense tile.
template <class T>
void close_gaps(DenseRows<T> c, int64_t rows, int64_t columns) {
  for (int64_t row = 1; row < rows && c.pitch != columns; ++row) {
    std::memmove(c.data + row * columns, c.data + row * c.pitch, columns * sizeof(T));
  }
}

}  // namespace foothill
