// The fast loop of pooling, for several planes of FLOAT, FLOAT16 or BF16. It takes a band of lines
// from a block of planes, transposed so that the kernels' vectors run across the planes.
#pragma once

#include "kernels/pooled_lanes.h"
#include "ops/window/pooling.h"

namespace foothill {

struct PoolingBand {
  // A rule may use this area of the scratch, and the source's once it is done with that.
  static constexpr int kFreeArea = 2;
  static constexpr int kSourceArea = 0;

  const TileScratch& scratch;
  PooledLanes lanes;
  // A row for each position, and a column for each plane.
  Tile source;
  Tile results;
};

// Fills the band's results.
using BandRule = std::function<void(const PoolingBand&)>;

// The two tensors of a pooling. In a gradient, the source is the pooled one, and its bands are
// always FLOAT.
struct PoolingEnds {
  const Operand& source;
  const Operand& results;
  bool is_gradient;
};

// `make_rule` is called once in each run. `by_rows` is the same work in the general loop. It serves
// the calls that this one does not, and those in which a sum overflows.
Work for_each_band(const PoolingShape& shape, const PoolingEnds& ends,
                   std::function<BandRule()> make_rule, Work by_rows);

// In the layout of a band's tiles.
Rows planes_as_columns(const PoolingShape& shape, const Operand& operand, aclDataType as);

}  // namespace foothill
