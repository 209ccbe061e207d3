#include "loops/matrix/product.h"

#include <algorithm>
#include <functional>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/parallel.h"

namespace foothill {
namespace {

enum Area { kLeftArea = kFirstOwnArea, kSumArea, kAreas };

constexpr int64_t kMostBlockRows = 256;
constexpr int64_t kMostBlockColumns = 256;
static_assert(kMostBlockRows * std::max(kMostPanelDepth, kMostBlockColumns) <= kAreaFloats &&
              kFewRows * kMostDotDepth <= kAreaFloats && kMostBlockColumns <= kMostDotColumns);
constexpr double kNanosecondsPerProduct = 0.02;
constexpr double kNanosecondsPerWeight = 0.1;

// The length of the fewest equal parts that are at most `most` long.
int64_t even_part(int64_t length, int64_t most, int64_t multiple) {
  return length == 0 ? most
                     : std::min(round_up(ceil_div(length, ceil_div(length, most)), multiple), most);
}

// Threads share strips: a few columns of a block of rows. A sum's order does not depend on which
// strips are taken together, so a thread joins its neighbouring ones and reads their rows once.
class BlockedProduct {
 public:
  explicit BlockedProduct(Product product)
      : product_(std::move(product)),
        depth_(product_.left.columns().count()),
        columns_(product_.out.columns().count()),
        batches_(product_.out.rows().count() / product_.rows),
        by_dots_(product_.rows <= kFewRows && product_.right->has_dots()),
        block_rows_(even_part(product_.rows, kMostBlockRows, 1)),
        block_depth_(by_dots_ ? product_.right->dot_depth()
                              : even_part(depth_, kMostPanelDepth, kWeightBlock)),
        strip_columns_(by_dots_ ? kWidestPanel / 4 : kWidestPanel) {}

  double nanoseconds() const {
    return static_cast<double>(batches_ * columns_) * (static_cast<double>(depth_) + 1) *
           (kNanosecondsPerWeight + static_cast<double>(product_.rows) * kNanosecondsPerProduct);
  }

  void operator()(const Task& task) const {
    const int64_t strips = ceil_div(columns_, strip_columns_);
    const int64_t blocks = ceil_div(product_.rows, block_rows_);
    parallel_for(batches_ * blocks * strips, nanoseconds(), [&](int64_t begin, int64_t end) {
      const TileScratch scratch = scratch_for_products(task, kAreas);
      while (begin < end) {
        const int64_t left = std::min(end - begin, strips - begin % strips);
        const int64_t taken = even_part(left, kMostBlockColumns / strip_columns_, 1);
        const int64_t row = begin / strips % blocks * block_rows_;
        const int64_t column = begin % strips * strip_columns_;
        compute(scratch, begin / strips / blocks,
                {row, std::min(block_rows_, product_.rows - row), column,
                 std::min(taken * strip_columns_, columns_ - column)});
        begin += taken;
      }
    });
  }

 private:
  void compute(const TileScratch& scratch, int64_t batch, Tile tile) const {
    tile.row += batch * product_.rows;
    const FloatRows<float> sums{scratch.area<float>(kSumArea),
                                round_up(tile.columns, kWidestPanel)};
    const auto multiply = by_dots_ ? multiply_by_dots : multiply_by_panels;
    if (depth_ == 0) std::fill_n(sums.data, tile.rows * sums.pitch, 0);
    for (int64_t k = 0; k < depth_; k += block_depth_) {
      const int64_t depth = std::min(block_depth_, depth_ - k);
      const auto* left =
          product_.left.read<float>(scratch, {tile.row, tile.rows, k, depth}, kLeftArea);
      multiply(scratch, {left, depth}, tile.rows, *product_.right, batch,
               {k, depth, tile.column, tile.columns}, sums, k > 0);
    }
    close_gaps(sums, tile.rows, tile.columns);
    if (product_.bias) {
      std::transform(sums.data, sums.data + tile.size(),
                     product_.bias->read<float>(scratch, tile, kLeftArea), sums.data,
                     std::plus<>());
    }
    product_.out.write(scratch, tile, sums.data);
  }

  Product product_;
  int64_t depth_;
  int64_t columns_;
  int64_t batches_;
  bool by_dots_;
  int64_t block_rows_;
  int64_t block_depth_;
  int64_t strip_columns_;
};

}  // namespace

Work work_of(Product product) {
  if (product.out.rows().count() == 0 || product.out.columns().count() == 0) {
    return {.run = [](const Task& /*task*/) {}};
  }
  BlockedProduct blocked(std::move(product));
  const double nanoseconds = blocked.nanoseconds();
  return {.nanoseconds = nanoseconds, .run = std::move(blocked)};
}

void check_cube_math_type(int64_t cube_math_type) {
  if (cube_math_type < 0 || cube_math_type > 4) {
    refuse("cubeMathType is {}, but must be from 0 to 4", cube_math_type);
  }
}

}  // namespace foothill
