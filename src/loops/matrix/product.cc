#include "loops/matrix/product.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "loops/complex.h"
#include "loops/matrix/wide_sums.h"

namespace foothill {
namespace {

enum Area { kLeftArea = kFirstOwnArea, kSumArea, kAreas };

// For float32. Wider types take fewer rows, so that a block has the same size in bytes.
constexpr int64_t kMostBlockRows = 256;
constexpr int64_t kMostBlockColumns = 256;
static_assert(kMostBlockRows * std::max(kMostPanelDepth, kMostBlockColumns) <= kAreaFloats);
// A block of depth starts at a multiple of this, so it never parts two codes that share a byte.
constexpr int64_t kDepthStep = 32;
constexpr double kNanosecondsPerFloatProduct = 0.02;
constexpr double kNanosecondsPerPlainProduct = 0.3;
constexpr double kNanosecondsPerWeight = 0.1;

// The length of the fewest equal parts that are at most `most` long.
int64_t even_part(int64_t length, int64_t most, int64_t multiple) {
  return length == 0 ? most
                     : std::min(round_up(ceil_div(length, ceil_div(length, most)), multiple), most);
}

template <class T>
T plus_bias(T sum, T bias) {
  return sum + bias;
}

int64_t plus_bias(int64_t sum, int64_t bias) {
  return static_cast<int64_t>(static_cast<uint64_t>(sum) + static_cast<uint64_t>(bias));
}

// Threads share out strips, each of which is a few columns of a block of rows. A thread computes
// neighbouring strips together, so that it reads their rows once. That changes no sum's order.
class BlockedProduct {
 public:
  explicit BlockedProduct(Product product)
      : product_(std::move(product)),
        depth_(product_.left.columns().count()),
        columns_(product_.out.columns().count()),
        batches_(product_.out.rows().count() / product_.rows),

        block_rows_(even_part(product_.rows,
                              kMostBlockRows * bytes_of(ACL_FLOAT) / bytes_of(product_.computes_in),
                              1)),
        block_depth_(even_part(depth_, kMostPanelDepth, kDepthStep)) {}

  double nanoseconds() const {
    const double per_product = product_.computes_in == ACL_FLOAT ? kNanosecondsPerFloatProduct
                                                                 : kNanosecondsPerPlainProduct;
    return static_cast<double>(batches_ * columns_) * (static_cast<double>(depth_) + 1) *
           (kNanosecondsPerWeight + static_cast<double>(product_.rows) * per_product);
  }

  void operator()(const Task& task) const {
    const int64_t strips = ceil_div(columns_, kWidestPanel);
    const int64_t blocks = ceil_div(product_.rows, block_rows_);
    parallel_for(batches_ * blocks * strips, nanoseconds(), [&](int64_t begin, int64_t end) {
      const TileScratch scratch = scratch_for_products(task, kAreas);
      while (begin < end) {
        const int64_t left = std::min(end - begin, strips - begin % strips);
        const int64_t taken = even_part(left, kMostBlockColumns / kWidestPanel, 1);
        const int64_t row = begin / strips % blocks * block_rows_;
        const int64_t column = begin % strips * kWidestPanel;
        compute(scratch, begin / strips / blocks,
                {row, std::min(block_rows_, product_.rows - row), column,
                 std::min(taken * kWidestPanel, columns_ - column)});
        begin += taken;
      }
    });
  }

 private:
  void compute(const TileScratch& scratch, int64_t batch, const Tile& tile) const {
    switch (product_.computes_in) {
      case ACL_FLOAT:
        return compute_in<float>(scratch, batch, tile);
      case ACL_DOUBLE:
        return compute_in<double>(scratch, batch, tile);
      case ACL_COMPLEX64:
        return compute_in<Complex64>(scratch, batch, tile);
      case ACL_COMPLEX128:
        return compute_in<Complex128>(scratch, batch, tile);
      default:
        return compute_in<int64_t>(scratch, batch, tile);
    }
  }

  template <class T>
  void compute_in(const TileScratch& scratch, int64_t batch, Tile tile) const {
    const OverflowWatch watch;
    tile.row += batch * product_.rows;
    const DenseRows<T> sums{scratch.area<T>(kSumArea), round_up(tile.columns, kWidestPanel)};
    if (depth_ == 0) std::fill_n(sums.data, tile.rows * sums.pitch, T{});
    for (int64_t k = 0; k < depth_; k += block_depth_) {
      const int64_t depth = std::min(block_depth_, depth_ - k);
      const auto* left = product_.left.read<T>(scratch, {tile.row, tile.rows, k, depth}, kLeftArea);
      multiply_by_panels<T>(scratch, {left, depth}, tile.rows, *product_.right, batch,
                            {k, depth, tile.column, tile.columns}, sums, k > 0);
    }
    close_gaps(sums, tile.rows, tile.columns);
    if (product_.bias) {
      std::transform(sums.data, sums.data + tile.size(),
                     product_.bias->read<T>(scratch, tile, kLeftArea), sums.data,
                     [](T sum, T bias) { return plus_bias(sum, bias); });
    }
    if (watch.has_overflowed()) mend_overflows(scratch, product_, tile, kLeftArea, sums.data);
    product_.out.write(scratch, tile, sums.data);
  }

  Product product_;
  int64_t depth_;
  int64_t columns_;
  int64_t batches_;
  int64_t block_rows_;
  int64_t block_depth_;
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
