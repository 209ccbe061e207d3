// A partial sum of a product may overflow although the whole sum fits.
#pragma once

#include "loops/matrix/product.h"

namespace foothill {

// `sums` is a dense tile of the product's result, with its bias, in the type that the product
// computes in. Those that are not finite, though all their terms are, are summed again in a wider
// type. The tile's rows are counted through the batch. `area` is free for a tile of the left
// factor.
void mend_overflows(const TileScratch& scratch, const Product& product, const Tile& tile, int area,
                    void* sums);

}  // namespace foothill
