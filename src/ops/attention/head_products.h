// The matrix products of attention, on one thread.
//
// A few queries meet the keys and values where those lie. For more, each tile is packed once and
// used many times. BF16 tiles use the processor's instructions for that type if it has them. The
// weights are float32, so those instructions take them as sums of two bfloat16 numbers.
#pragma once

#include "kernels/running_softmax.h"
#include "kernels/tile_product.h"
#include "loops/rows/rows.h"

namespace foothill {

// A tensor with a row for each position of each head, which is read as `dtype`. That is DOUBLE if
// attention computes in it, and otherwise the tensor's own type.
struct HeadRows {
  Rows rows;
  aclDataType dtype;
};

// Some rows of such a tensor, and the packed forms that products have needed.
class HeadTile {
 public:
  static constexpr int kAreas = 3;

  HeadTile(const HeadRows& source, const TileScratch& scratch, int first_area)
      : source_(source), scratch_(scratch), first_area_(first_area) {}

  // Does nothing if it holds just those rows already.
  void take(int64_t first, int64_t rows);
  // Until the next `take`, the rows that `is_kept` refuses hold zeros.
  void keep_only(FunctionRef<bool(int64_t row)> is_kept);

  int64_t size() const { return source_.rows.columns().count(); }
  double at(int64_t row, int64_t column) const;

 private:
  friend class HeadProducts;

  enum Area { kReadArea, kDotArea, kSumArea };
  struct Packed {
    const TileKernels* kernels = nullptr;
    const std::byte* data = nullptr;
    MagnitudeRange range = {};
    int64_t first = 0;
    int64_t rows = 0;
  };

  InputMatrix matrix() const { return {elements_.data, source_.dtype, elements_.pitch, 1}; }
  PaddedRows<const double> doubles() const;
  // A tile of queries is the left side of its products, and a tile of keys is the right.
  const Packed& for_dots(const TileKernels& kernels, bool is_left);
  const Packed& for_sums(const TileKernels& kernels, bool is_left, int64_t first, int64_t rows);

  const HeadRows& source_;
  const TileScratch& scratch_;
  int first_area_;
  int64_t first_ = -1;
  int64_t rows_ = 0;
  SpacedRows elements_{};
  bool may_use_bf16_ = false;
  Packed for_dots_;
  Packed for_sums_;
};

// Results have room up to a multiple of kScoreStep columns, and anything may be written there.
class HeadProducts {
 public:
  static constexpr int kAreas = 3;
  static constexpr int64_t kFewQueries = 8;

  // Products are fastest on a multiple of this many queries.
  static int64_t query_step(aclDataType dtype);

  HeadProducts(const TileScratch& scratch, int first_area)
      : scratch_(scratch), first_area_(first_area) {}

  // The next products are for a block of so many queries.
  void start_block(int64_t queries) { has_few_queries_ = queries <= kFewQueries; }

  // The dot products of `rows` rows from `first` on with the first `count` rows of `keys`. Their
  // bits depend on what the two tiles hold, but not on which of their rows are asked for.
  void dots(HeadTile& queries, int64_t first, int64_t rows, HeadTile& keys, int64_t count,
            PaddedRows<float> out);
  void dots(HeadTile& queries, int64_t first, int64_t rows, HeadTile& keys, int64_t count,
            PaddedRows<double> out);

  // Weights for `rows` queries and the first `count` keys of a tile, with zeros in their padding.
  template <class T>
  struct Weights {
    PaddedRows<T> values;
    int64_t rows;
    int64_t count;
    bool is_split = false;  // Only the weights that were used last may say so.
    bool suits_bf16 = false;
  };

  // Adds the weighted sum of the keys to each query's sums.
  void add_keys(Weights<float>& weights, HeadTile& keys, PaddedRows<float> sums);
  void add_keys(Weights<double>& weights, HeadTile& keys, PaddedRows<double> sums);
  // Adds the weighted sum of the queries from `first` on to each key's sums. Those are columns,
  // which spares transposing the weights.
  void add_queries(Weights<float>& weights, HeadTile& queries, int64_t first,
                   PaddedRows<float> sums);
  void add_queries(Weights<double>& weights, HeadTile& queries, int64_t first,
                   PaddedRows<double> sums);

 private:
  enum Area { kHighArea, kLowArea, kPackedArea };

  // Packs those rows of `tile`, and calls add(the kernels, a term of the weights in their type).
  void for_each_term(Weights<float>& weights, HeadTile& tile, bool is_left, int64_t first,
                     int64_t rows, FunctionRef<void(const TileKernels&, const InputMatrix&)> add);

  const TileScratch& scratch_;
  int first_area_;
  const TileKernels& floats_ = float_tile_kernels();
  const TileKernels* pairs_ = bf16_tile_kernels();
  bool has_few_queries_ = false;
};

}  // namespace foothill
