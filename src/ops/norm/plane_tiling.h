// How a sweep cuts up a tensor [N, C, ...]. The shape and the strides alone decide it.
//
// The tensor is seen as a matrix. A row holds a piece of each plane, and the axes that lie outside
// the channels in memory number the rows. So NCHW has a row for each sample, and channels-last has
// one for each pixel, whose pieces are single elements.
//
// The matrix is cut four ways, from the largest part to the smallest:
//   a block   is all rows of some planes. One thread sums and then writes it, while it is cached;
//   a band    is one thread's share of a block, where blocks are too few to go round;
//   a strip   is as many of a block's columns as a kernel can have terms for;
//   a tile    is as many of a strip's rows as the scratch memory holds.
#pragma once

#include <utility>

#include "kernels/plane_norms.h"
#include "loops/rows/rows.h"

namespace foothill {

// Neighbouring planes that are settled together.
struct PlaneBlock {
  int64_t first_plane;
  int64_t planes;
};

// The same columns of some rows: `length` elements of each of some planes.
struct PlaneStrip {
  int64_t first_plane;
  int64_t planes;
  int64_t length;
  Tile elements;
};

class PlaneTiling {
 public:
  static constexpr int64_t kTileElements = 16 << 10;
  // The most planes in a strip, and the most columns if they have terms of their own.
  static constexpr int64_t kMostTerms = kMostPlanesAcross;

  // `x` must not be empty. The other two are as in PlaneSweep.
  PlaneTiling(const Operand& x, bool by_sample, int64_t group);

  // For a tensor with the shape of x.
  Rows rows_of(const Operand& operand, aclDataType as) const;
  // A matrix of one row, with the first element of each group.
  Rows first_elements_of(const Operand& operand, aclDataType as) const;

  int64_t planes() const { return samples_ * planes_across_; }
  int64_t blocks() const { return samples_ * blocks_across_; }
  // Where blocks are too few to share among threads, each is cut into this many bands.
  int64_t bands() const { return bands_; }
  PlaneBlock block(int64_t index) const;
  // A block and a band. Neighbouring jobs are neighbours in memory.
  std::pair<PlaneBlock, int64_t> job(int64_t index) const;
  void for_each_strip(const PlaneBlock& block, int64_t band,
                      FunctionRef<void(const PlaneStrip&)> visit) const;
  int64_t tile_rows() const { return tile_rows_; }

  // Whether pieces are so short that each column gets terms and sums of its own.
  bool sums_by_column() const { return sums_by_column_; }
  bool writes_by_column() const { return writes_by_column_; }
  // If both hold, this many narrow rows are taken as one, so that they fill whole vectors.
  int64_t rows_joined() const { return rows_joined_; }

 private:
  // The constructor takes these steps in turn, and each uses what those before it have chosen.
  void choose_kernels();
  void choose_blocks();
  void choose_strips();
  void choose_tiles();
  void choose_bands();

  int64_t most_bands() const;
  int64_t shortest_run() const;
  int64_t rows_to_join(int64_t columns) const;

  int64_t group_;
  bool by_sample_;
  uint32_t row_axes_ = 0;  // Without the batch's axis, if each sample has planes of its own.
  uint32_t piece_axes_ = 0;
  int64_t samples_ = 1;  // Those that have rows of their own.
  int64_t rows_;         // Of one of them.
  int64_t planes_across_;
  int64_t piece_;
  bool sums_by_column_ = false;
  bool writes_by_column_ = false;
  int64_t rows_joined_ = 1;
  int64_t block_planes_ = 1;
  int64_t blocks_across_ = 1;
  int64_t strip_planes_ = 1;
  int64_t strip_length_ = 1;
  int64_t tile_rows_ = 1;
  int64_t bands_ = 1;
};

}  // namespace foothill
