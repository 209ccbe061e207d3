// A block of the right factor is packed, and stays in the second cache. The left factor passes it a
// strip of rows at a time, while the next strip and a share of the next block are prefetched.
#include "kernels/block_product.h"

#include <unistd.h>

#include <algorithm>
#include <optional>

#include "kernels/few_row_product.h"
#include "kernels/rounded_sums.h"

namespace foothill {
namespace {

constexpr int64_t kLineBytes = kCacheLineBytes;
constexpr int64_t kLineFloats = kLineBytes / kPackedWordBytes;
constexpr int64_t kMostRowsForScaling = 8;
// Up to here, packing the right factor costs a good part of what multiplying by it does.
constexpr int64_t kMostRowsOfNarrowProduct = 64;
constexpr int64_t kMostBlockColumns = 1024;
// For sums that wait for the rest of their terms, and for packed rows that are used again.
constexpr int64_t kMostHeldBytes = 2560 << 10;

// The second cache must also hold the next block, and the strips that pass.
int64_t bytes_for_a_block() {
  static const int64_t bytes =
      std::clamp<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE) / 3, 128 << 10, 1 << 20);
  return bytes;
}

// The length of the fewest equal parts that are at most about `most` long.
int64_t equal_part(int64_t length, int64_t most, int64_t multiple) {
  return length <= most ? length : round_up(ceil_div(length, ceil_div(length, most)), multiple);
}

// An odd number of cache lines.
int64_t pitch_of_sums(int64_t columns) {
  return (ceil_div(columns, kLineFloats) | 1) * kLineFloats;
}

template <size_t kCount>
std::array<std::byte*, kCount> scratch_areas(const std::array<int64_t, kCount>& sizes) {
  int64_t total = 0;
  for (const int64_t size : sizes) total += round_up(size, kLineBytes);
  std::byte* next = thread_scratch(total);
  std::array<std::byte*, kCount> areas{};
  for (size_t i = 0; i < kCount; next += round_up(sizes[i++], kLineBytes)) areas[i] = next;
  return areas;
}

bool has_rows_of_floats(const InputMatrix& matrix) {
  return matrix.dtype == ACL_FLOAT && matrix.column_stride == 1;
}

template <class Matrix>
Upcoming memory_of(const Matrix& matrix, int64_t rows, int64_t columns) {
  const int64_t bytes = matrix.element_bytes();
  if (matrix.column_stride == 1) {
    return {matrix.data, matrix.row_stride * bytes, rows, columns * bytes};
  }
  if (matrix.row_stride != 1) return {};
  return {matrix.data, matrix.column_stride * bytes, columns, rows * bytes};
}

// Takes the first runs away.
Upcoming take_runs(Upcoming& from, int64_t most) {
  Upcoming taken = from;
  taken.runs = std::min(from.runs, most);
  from.runs -= taken.runs;
  if (from.runs > 0) from.data += taken.runs * from.pitch;
  return taken;
}

struct FloatRows {
  const float* data = nullptr;
  int64_t pitch = 0;
  int64_t mask = kEveryColumn;
};

// `area` has room for packed rows of the part.
FloatRows bias_of(const MatrixProduct& part, std::byte* area) {
  const InputMatrix& bias = part.bias;
  if (bias.data == nullptr || has_rows_of_floats(bias)) {
    return {reinterpret_cast<const float*>(bias.data), bias.row_stride};
  }
  const TileKernels& floats = float_tile_kernels();
  const bool repeats = bias.column_stride == 0;
  const int64_t rows = bias.row_stride == 0 ? 1 : part.rows;
  const int64_t columns = repeats ? std::min(part.columns, kRepeatedColumns + 1) : part.columns;
  const int64_t pitch = floats.left_pitch(columns) / kPackedWordBytes;
  auto* const values = reinterpret_cast<float*>(area);
  if (repeats) {
    // The one column is packed as a row, and spread from the end so that none of it is lost.
    floats.pack_left(bias.transposed(), 1, rows, area);
    for (int64_t row = rows - 1; row >= 0; --row) {
      const float value = values[row];
      std::fill_n(values + row * pitch, columns, value);
    }
  } else {
    floats.pack_left(bias, rows, columns, area);
  }
  return {values, rows == 1 ? 0 : pitch, repeats ? kRepeatedColumns : kEveryColumn};
}

class TiledProduct {
 public:
  TiledProduct(const MatrixProduct& product, const TileKernels& kernels, int64_t block_depth,
               int64_t most_columns)
      : product_(product),
        kernels_(kernels),
        sums_in_out_(kernels.dtype == ACL_FLOAT && product.out.dtype == ACL_FLOAT &&
                     product.out.column_stride == 1),
        holds_sums_(!sums_in_out_ && block_depth < product.depth),
        packs_left_(kernels.dtype != ACL_FLOAT || !has_rows_of_floats(product.left)),
        block_depth_(block_depth),
        block_columns_(equal_part(product.columns, most_columns, kernels.panel_columns)),
        sums_pitch_(pitch_of_sums(block_columns_)),
        strip_rows_(usual_strip_rows()),
        keeps_left_(is_left_worth_keeping()),
        block_rows_(equal_part(product.rows, most_rows(keeps_left_), strip_rows_)),
        areas_(allot_areas()) {}

  FactorRanges run() {
    for (std::optional<Place> place = Place{}; place;) {
      const std::optional<Place> next = after(*place);
      multiply_block(*place, next);
      place = next;
    }
    return ranges_;
  }

 private:
  enum Area { kRight, kLeft, kSums, kBias, kAreas };
  static constexpr int64_t kMostLeftOver = 3;

  // Where a block starts.
  struct Place {
    int64_t row = 0;
    int64_t column = 0;
    int64_t k = 0;
  };

  // A strip is one tile high, unless that is too little work, or would use a part of each cache
  // line.
  int64_t usual_strip_rows() const {
    constexpr int64_t kMostRows = 48;
    constexpr int64_t kEnoughProducts = 128 << 10;
    const int64_t wanted =
        product_.left.column_stride != 1
            ? kMostRows
            : std::min(kEnoughProducts / (block_depth_ * block_columns_) + 1, kMostRows);
    return round_up(wanted, kernels_.tile_rows);
  }

  // The last strip takes in a few rows that would be left over.
  int64_t strip_rows(int64_t rest) const {
    return rest <= strip_rows_ + kMostLeftOver ? rest : strip_rows_;
  }

  int64_t packed_row_bytes() const {
    return ceil_div(product_.depth, block_depth_) * kernels_.left_pitch(block_depth_);
  }

  int64_t most_rows(bool keeps_left) const {
    const int64_t bytes =
        (holds_sums_ ? sums_pitch_ * kPackedWordBytes : 0) + (keeps_left ? packed_row_bytes() : 0);
    return bytes == 0 ? product_.rows : kMostHeldBytes / bytes;
  }

  // Keeping it saves packing it for each block of columns. But it leaves room for fewer rows, so
  // the right factor is packed more often.
  bool is_left_worth_keeping() const {
    return product_.left.column_stride != 1 && block_columns_ < product_.columns &&
           most_rows(true) >= std::min(product_.rows, 2 * block_columns_);
  }

  std::array<std::byte*, kAreas> allot_areas() const {
    const int64_t rows = strip_rows_ + kMostLeftOver;
    const int64_t sum_bytes = sums_pitch_ * kPackedWordBytes;
    return scratch_areas<kAreas>(
        {kernels_.right_bytes(block_depth_, block_columns_),
         keeps_left_ ? block_rows_ * packed_row_bytes() : rows * kernels_.left_pitch(block_depth_),
         (holds_sums_ ? block_rows_ : rows) * sum_bytes, rows * sum_bytes});
  }

  std::optional<Place> after(const Place& at) const {
    if (at.k + block_depth_ < product_.depth) return Place{at.row, at.column, at.k + block_depth_};
    if (at.column + block_columns_ < product_.columns) {
      return Place{at.row, at.column + block_columns_};
    }
    if (at.row + block_rows_ < product_.rows) return Place{at.row + block_rows_};
    return std::nullopt;
  }

  MatrixProduct block_at(const Place& at) const {
    MatrixProduct block =
        product_.part(at.row, std::min(block_rows_, product_.rows - at.row), at.column,
                      std::min(block_columns_, product_.columns - at.column));
    block.depth = std::min(block_depth_, product_.depth - at.k);
    block.left = block.left.from(0, at.k);
    block.right = block.right.from(at.k, 0);
    return block;
  }

  bool is_left_kept(const Place& at) const { return keeps_left_ && at.column > 0; }

  std::byte* packed_strip(const Place& at, int64_t row) const {
    if (!keeps_left_) return areas_[kLeft];
    return areas_[kLeft] +
           (at.k / block_depth_ * block_rows_ + row) * kernels_.left_pitch(block_depth_);
  }

  Upcoming strip_memory(const Place& at, const MatrixProduct& block, int64_t row) const {
    const int64_t rows = strip_rows(block.rows - row);
    if (!is_left_kept(at)) return memory_of(block.left.from(row, 0), rows, block.depth);
    return {packed_strip(at, row), 0, 1, rows * kernels_.left_pitch(block.depth)};
  }

  void multiply_block(const Place& at, const std::optional<Place>& next) {
    const MatrixProduct block = block_at(at);
    ranges_.right.include(
        kernels_.pack_right(block.right, block.depth, block.columns, areas_[kRight]));
    Upcoming next_left;
    Upcoming next_right;
    if (next) {
      const MatrixProduct following = block_at(*next);
      next_left = strip_memory(*next, following, 0);
      next_right = memory_of(following.right, following.depth, following.columns);
    }
    const int64_t share =
        next ? ceil_div(next_right.runs, std::max<int64_t>(block.rows / strip_rows_, 1)) : 0;
    const bool rounds = !sums_in_out_ && at.k + block.depth == product_.depth;
    for (int64_t row = 0, end = 0; row < block.rows; row = end) {
      end = row + strip_rows(block.rows - row);
      const MatrixProduct strip = block.part(row, end - row, 0, block.columns);
      float* const held =
          reinterpret_cast<float*>(areas_[kSums]) + (holds_sums_ ? row * sums_pitch_ : 0);
      const bool writes_rows = rounds && strip.out.column_stride == 1;
      multiply_strip(strip, at, packed_strip(at, row), held,
                     {writes_rows ? memory_of(strip.out, strip.rows, strip.columns) : Upcoming{},
                      end < block.rows ? strip_memory(at, block, end) : next_left,
                      take_runs(next_right, share)});
      if (rounds) {
        const FloatRows bias = bias_of(strip, areas_[kBias]);
        write_rounded(
            {strip.rows, strip.columns, held, sums_pitch_, bias.data, bias.pitch, bias.mask},
            strip.out);
      }
    }
  }

  void multiply_strip(const MatrixProduct& strip, const Place& at, std::byte* packed, float* held,
                      const UpcomingList& upcoming) {
    TileProduct job{.rows = strip.rows,
                    .columns = strip.columns,
                    .depth = strip.depth,
                    .left = strip.left.data,
                    .left_pitch = strip.left.row_stride * kPackedWordBytes,
                    .right = areas_[kRight],
                    .sums = sums_in_out_ ? reinterpret_cast<float*>(strip.out.data) : held,
                    .sums_pitch = sums_in_out_ ? strip.out.row_stride : sums_pitch_,
                    .upcoming = upcoming};
    if (packs_left_) {
      if (!is_left_kept(at)) {
        ranges_.left.include(kernels_.pack_left(strip.left, strip.rows, strip.depth, packed));
      }
      job.left = packed;
      job.left_pitch = kernels_.left_pitch(strip.depth);
    }
    const FloatRows addend = at.k > 0       ? FloatRows{job.sums, job.sums_pitch}
                             : sums_in_out_ ? bias_of(strip, areas_[kBias])
                                            : FloatRows{};
    job.addend = addend.data;
    job.addend_pitch = addend.pitch;
    job.addend_mask = addend.mask;
    kernels_.multiply(job);
  }

  const MatrixProduct& product_;
  const TileKernels& kernels_;
  bool sums_in_out_;
  bool holds_sums_;
  bool packs_left_;
  int64_t block_depth_;
  int64_t block_columns_;
  int64_t sums_pitch_;
  int64_t strip_rows_;
  bool keeps_left_;
  int64_t block_rows_;
  std::array<std::byte*, kAreas> areas_;
  FactorRanges ranges_;
};

bool takes_dots(const MatrixProduct& product) {
  return product.right.row_stride == 1 && product.rows <= kMostRowsForDots;
}

}  // namespace

bool ProductMethod::has_few_rows(const MatrixProduct& whole) {
  return takes_dots(whole) || (whole.right.column_stride == 1 && whole.rows <= kMostRowsForScaling);
}

bool ProductMethod::prefers_transpose(const MatrixProduct& whole) {
  const bool is_tall = whole.rows > whole.columns;
  const MatrixProduct wide = is_tall ? whole.transposed() : whole;
  if (has_few_rows(wide)) return is_tall;
  // On the left, a large factor whose lines run in depth needs no transposing.
  if (wide.rows <= kMostRowsOfNarrowProduct && wide.columns >= 4 * wide.rows &&
      wide.depth >= 4 * wide.rows && wide.right.row_stride == 1) {
    return !is_tall;
  }
  return whole.out.column_stride != 1 && whole.out.row_stride == 1;
}

ProductMethod::ProductMethod(const MatrixProduct& whole, const TileKernels& kernels)
    : kernels_(&kernels), has_few_rows_(has_few_rows(whole)) {
  if (has_few_rows_) {
    // The rows of the left factor, or those of the sums, stay in the first cache.
    constexpr int64_t kFloats = 4096;
    block_depth_ = equal_part(whole.depth, takes_dots(whole) ? kFloats : kFloats / 4, 64);
    block_columns_ = round_up<int64_t>(kFloats / whole.rows, 64);
    return;
  }
  // In a narrow product, the time goes into reading the large factor, whose runs should be long.
  int64_t depth = kernels.best_depth;
  if (whole.columns <= kMostRowsOfNarrowProduct / 2 && whole.left.column_stride == 1) {
    depth *= 4;
  } else if (whole.rows <= kMostRowsOfNarrowProduct && whole.right.column_stride == 1) {
    depth /= 3;
  }
  block_depth_ = equal_part(whole.depth, depth, 32);
  const int64_t panels =
      bytes_for_a_block() / kernels.right_bytes(block_depth_, kernels.panel_columns);
  block_columns_ =
      std::min(std::max<int64_t>(panels, 1) * kernels.panel_columns, kMostBlockColumns);
}

FactorRanges ProductMethod::multiply(const MatrixProduct& part) const {
  if (!has_few_rows_) return TiledProduct(part, *kernels_, block_depth_, block_columns_).run();
  multiply_few_rows(part);
  return {};
}

void ProductMethod::multiply_few_rows(const MatrixProduct& part) const {
  const TileKernels& floats = float_tile_kernels();
  const int64_t width = equal_part(part.columns, block_columns_, 64);
  const int64_t pitch = pitch_of_sums(width);
  const int64_t sum_bytes = part.rows * pitch * kPackedWordBytes;
  const auto [left, sum_area, bias_area] =
      scratch_areas<3>({part.rows * floats.left_pitch(block_depth_), sum_bytes, sum_bytes});
  auto* const sums = reinterpret_cast<float*>(sum_area);
  for (int64_t column = 0; column < part.columns; column += width) {
    const MatrixProduct block =
        part.part(0, part.rows, column, std::min(width, part.columns - column));
    std::fill_n(sums, block.rows * pitch, 0.0F);
    for (int64_t k = 0; k < block.depth; k += block_depth_) {
      const int64_t depth = std::min(block_depth_, block.depth - k);
      floats.pack_left(block.left.from(0, k), block.rows, depth, left);
      (takes_dots(block) ? add_column_dots : add_scaled_rows)(
          {block.rows, block.columns, depth, left, floats.left_pitch(depth), block.right.from(k, 0),
           sums, pitch});
    }
    const FloatRows bias = bias_of(block, bias_area);
    write_rounded({block.rows, block.columns, sums, pitch, bias.data, bias.pitch, bias.mask},
                  block.out);
  }
}

}  // namespace foothill
