// The right-hand factor of a product, and multiplying dense rows by a tile of it.
#pragma once

#include "kernels/products.h"
#include "loops/rows/rows.h"

namespace foothill {

// The areas of a TileScratch that a factor may use. Its caller has those from kFirstOwnArea on.
enum FactorArea { kPanelArea, kPaddedArea, kCodeArea, kScaleArea, kOffsetArea, kFirstOwnArea };
// Each area holds this many floats.
constexpr int64_t kAreaFloats = 64 << 10;

inline TileScratch scratch_for_products(const Task& task, int areas) {
  return {task, areas, kAreaFloats * sizeof(float) / sizeof(double)};
}

// Up to this many rows are better multiplied one by one than by a panel that has to be packed.
constexpr int64_t kFewRows = 4;
constexpr int64_t kMostPanelDepth = 256;
// What one call of `dots` may be given.
constexpr int64_t kMostDotDepth = 8 << 10;
constexpr int64_t kMostDotColumns = kAreaFloats * kWeightBlock / kMostDotDepth;

// A batch of matrices. The rows of its tiles are the product's depth.
class Factor {
 public:
  virtual ~Factor() = default;

  // The tile as dense floats.
  virtual const float* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const = 0;

  // Whether the columns can be read where they lie. Tiles then start at multiples of dot_depth().
  virtual bool has_dots() const { return false; }
  virtual int64_t dot_depth() const { return kMostDotDepth; }
  // The tile's columns and their kernel, for the caller to add x and out to.
  struct Dots {
    ColumnDots job;
    DotKernel kernel;
    bool takes_evens_first;
  };
  virtual Dots dots(const TileScratch& scratch, int64_t batch, const Tile& tile) const;
};

// A float tensor. `batches` may repeat its matrices, by a stride of 0.
class DenseFactor final : public Factor {
 public:
  DenseFactor(const Operand& operand, const Axes& batches, int depth_axis, int column_axis);

  const float* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const override;
  bool has_dots() const override { return depth_stride_ == 1; }
  Dots dots(const TileScratch& scratch, int64_t batch, const Tile& tile) const override;

 private:
  Rows rows_;
  Axes batches_;
  int slot_;
  aclDataType dtype_;
  int64_t offset_;
  int64_t depth_;
  int64_t depth_stride_;
  int64_t column_stride_;
};

// Dense rows of floats. Those of a result have room up to a multiple of kWidestPanel.
template <class Float>
struct FloatRows {
  Float* data;
  int64_t pitch;
};

// c = a * tile, or with `adds` c += a * tile. The tile has at least one row.
void multiply_by_panels(const TileScratch& scratch, FloatRows<const float> a, int64_t rows,
                        const Factor& factor, int64_t batch, const Tile& tile, FloatRows<float> c,
                        bool adds);
// The same for few rows, and a factor that has dots.
void multiply_by_dots(const TileScratch& scratch, FloatRows<const float> a, int64_t rows,
                      const Factor& factor, int64_t batch, const Tile& tile, FloatRows<float> c,
                      bool adds);

// Closes the gaps between the rows of a result.
void close_gaps(FloatRows<float> c, int64_t rows, int64_t columns);

}  // namespace foothill
