// The right-hand factor of a product, and multiplying dense rows by a tile of it.
#pragma once

#include <cstring>

#include "kernels/plain_products.h"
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

constexpr int64_t kMostPanelDepth = 256;

// A batch of matrices. The rows of its tiles are the product's depth.
class Factor {
 public:
  virtual ~Factor() = default;

  // The tile, dense and in the type that the product computes in.
  virtual const void* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const = 0;
};

// A tensor, read as `as`. `batches` may repeat its matrices, by a stride of 0. Rows past the end of
// a matrix are those of the next.
class DenseFactor final : public Factor {
 public:
  DenseFactor(const Operand& operand, const Axes& batches, int depth_axis, int column_axis,
              aclDataType as);

  const void* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const override;

 private:
  Rows rows_;
  int64_t depth_;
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

// Moves the rows of a result together, so that they form a dense tile.
template <class T>
void close_gaps(DenseRows<T> c, int64_t rows, int64_t columns) {
  for (int64_t row = 1; row < rows && c.pitch != columns; ++row) {
    std::memmove(c.data + row * columns, c.data + row * c.pitch, columns * sizeof(T));
  }
}

}  // namespace foothill
