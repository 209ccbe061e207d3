#include "ops/attention/head_products.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/number_formats.h"
#include "kernels/few_row_product.h"

namespace foothill {
namespace {

// Weights are split only if the largest is within these. The instructions drop products that are
// subnormal, and those are then far below the largest weight's last place.
constexpr float kLeastSplitWeight = 0x1p-50F;
constexpr float kGreatestSplitWeight = 0x1p30F;

constexpr uint16_t bf16_bits(float power_of_two) {
  return std::bit_cast<uint32_t>(power_of_two) >> 16;
}

// Two products of pairs must beat one of floats.
bool is_worth_splitting_for(const TileKernels& pairs, const TileKernels& floats) {
  return 3 * pairs.nanoseconds_per_product < floats.nanoseconds_per_product;
}

void add_scaled(double weight, const double* row, int64_t size, double* sums) {
  for (int64_t i = 0; i < size; ++i) sums[i] += weight * row[i];
}

}  // namespace

void HeadTile::take(int64_t first, int64_t rows) {
  if (first == first_ && rows == rows_) return;
  first_ = first;
  rows_ = rows;
  elements_ = source_.rows.read_spaced(scratch_, {first, rows, 0, size()}, first_area_ + kReadArea);
  may_use_bf16_ = source_.dtype == ACL_BF16;
  for_dots_ = for_sums_ = {};
}

void HeadTile::keep_only(FunctionRef<bool(int64_t row)> is_kept) {
  auto* own = scratch_.area<std::byte>(first_area_ + kReadArea);
  const int64_t bytes = bytes_of(source_.dtype);
  for (int64_t row = 0; row < rows_; ++row) {
    std::byte* to = own + row * size() * bytes;
    if (is_kept(row)) {
      std::memmove(to, elements_.data + row * elements_.pitch * bytes, size() * bytes);
    } else {
      std::memset(to, 0, size() * bytes);
    }
  }
  first_ = -1;
  elements_ = {own, size()};
  for_dots_ = for_sums_ = {};
}

double HeadTile::at(int64_t row, int64_t column) const {
  const std::byte* from =
      elements_.data + (row * elements_.pitch + column) * bytes_of(source_.dtype);
  if (source_.dtype == ACL_DOUBLE) return load_unaligned<double>(from);
  if (source_.dtype == ACL_FLOAT) return load_unaligned<float>(from);
  const auto code = load_unaligned<uint16_t>(from);
  return source_.dtype == ACL_BF16 ? std::bit_cast<float>(uint32_t{code} << 16)
                                   : half_to_float(code);
}

PaddedRows<const double> HeadTile::doubles() const {
  return {reinterpret_cast<const double*>(elements_.data), elements_.pitch};
}

const HeadTile::Packed& HeadTile::for_dots(const TileKernels& kernels, bool is_left) {
  if (for_dots_.kernels != &kernels) {
    auto* to = scratch_.area<std::byte>(first_area_ + kDotArea);
    for_dots_ = {&kernels, to,
                 is_left ? kernels.pack_left(matrix(), rows_, size(), to)
                         : kernels.pack_right(matrix().transposed(), size(), rows_, to)};
  }
  return for_dots_;
}

const HeadTile::Packed& HeadTile::for_sums(const TileKernels& kernels, bool is_left, int64_t first,
                                           int64_t rows) {
  if (for_sums_.kernels != &kernels || for_sums_.first != first || for_sums_.rows != rows) {
    auto* to = scratch_.area<std::byte>(first_area_ + kSumArea);
    const InputMatrix from = matrix().from(first, 0);
    for_sums_ = {&kernels, to,
                 is_left ? kernels.pack_left(from.transposed(), size(), rows, to)
                         : kernels.pack_right(from, rows, size(), to),
                 first, rows};
  }
  return for_sums_;
}

int64_t HeadProducts::query_step(aclDataType dtype) {
  const TileKernels* pairs = dtype == ACL_BF16 ? bf16_tile_kernels() : nullptr;
  return (pairs != nullptr ? *pairs : float_tile_kernels()).tile_rows;
}

void HeadProducts::dots(HeadTile& queries, int64_t first, int64_t rows, HeadTile& keys,
                        int64_t count, PaddedRows<float> out) {
  const int64_t depth = keys.size();
  const bool uses_pairs = !has_few_queries_ && pairs_ != nullptr && queries.may_use_bf16_ &&
                          keys.may_use_bf16_ &&
                          suits_bf16_instructions(queries.for_dots(*pairs_, true).range,
                                                  keys.for_dots(*pairs_, false).range, depth);
  keys.may_use_bf16_ = uses_pairs;
  const TileKernels& kernels = uses_pairs ? *pairs_ : floats_;
  const int64_t pitch = kernels.left_pitch(depth);
  const std::byte* left = queries.for_dots(kernels, true).data + first * pitch;
  if (has_few_queries_) {
    for (int64_t row = 0; row < rows; ++row) std::fill_n(out[row], round_up(count, kScoreStep), 0);
    for (int64_t row = 0; row < rows; row += kMostRowsForDots) {
      add_column_dots({std::min(rows - row, kMostRowsForDots), count, depth, left + row * pitch,
                       pitch, keys.matrix().transposed(), out[row], out.pitch});
    }
    return;
  }
  const int64_t columns =
      std::min(round_up(count, kernels.panel_columns), round_up(keys.rows_, kernels.column_step));
  kernels.multiply(
      {rows, columns, depth, left, pitch, keys.for_dots(kernels, false).data, out.data, out.pitch});
}

void HeadProducts::for_each_term(Weights<float>& weights, HeadTile& tile, bool is_left,
                                 int64_t first, int64_t rows,
                                 FunctionRef<void(const TileKernels&, const InputMatrix&)> add) {
  const int64_t pitch = weights.values.pitch;
  if (!has_few_queries_ && pairs_ != nullptr && is_worth_splitting_for(*pairs_, floats_) &&
      tile.source_.dtype == ACL_BF16) {
    auto* high = scratch_.area<uint16_t>(first_area_ + kHighArea);
    auto* low = scratch_.area<uint16_t>(first_area_ + kLowArea);
    if (!weights.is_split) {
      const float largest = split_weights(weights.values, weights.rows, weights.count, high, low);
      weights.is_split = true;
      weights.suits_bf16 = largest >= kLeastSplitWeight && largest <= kGreatestSplitWeight;
    }
    constexpr MagnitudeRange kWeights{bf16_bits(kLeastSplitWeight),
                                      bf16_bits(kGreatestSplitWeight)};
    if (weights.suits_bf16 &&
        suits_bf16_instructions(kWeights, tile.for_sums(*pairs_, is_left, first, rows).range,
                                rows)) {
      for (const uint16_t* term : {low, high}) {
        add(*pairs_, {reinterpret_cast<const std::byte*>(term), ACL_BF16, pitch});
      }
      return;
    }
  }
  tile.for_sums(floats_, is_left, first, rows);
  add(floats_, {reinterpret_cast<const std::byte*>(weights.values.data), ACL_FLOAT, pitch});
}

void HeadProducts::add_keys(Weights<float>& weights, HeadTile& keys, PaddedRows<float> sums) {
  if (has_few_queries_) {
    return add_scaled_rows({weights.rows, keys.size(), weights.count,
                            reinterpret_cast<const std::byte*>(weights.values.data),
                            weights.values.pitch * kPackedWordBytes, keys.matrix(), sums.data,
                            sums.pitch});
  }
  for_each_term(weights, keys, false, 0, keys.rows_,
                [&](const TileKernels& kernels, const InputMatrix& left) {
                  const int64_t columns = round_up(keys.size(), kernels.column_step);
                  // Each panel starts with the first keys, so fewer keys than were packed go a
                  // panel at a time.
                  const bool takes_all = kernels.words(weights.count) == kernels.words(keys.rows_);
                  const int64_t step = takes_all ? columns : kernels.panel_columns;
                  for (int64_t at = 0; at < columns; at += step) {
                    kernels.multiply({weights.rows, std::min(step, columns - at), weights.count,
                                      left.data, left.row_stride * left.element_bytes(),
                                      keys.for_sums_.data + kernels.right_bytes(keys.rows_, at),
                                      sums.data + at, sums.pitch, sums.data + at, sums.pitch});
                  }
                });
}

void HeadProducts::add_queries(Weights<float>& weights, HeadTile& queries, int64_t first,
                               PaddedRows<float> sums) {
  const int64_t depth = weights.rows;
  auto* packed = scratch_.area<std::byte>(first_area_ + kPackedArea);
  const auto add = [&](const TileKernels& kernels, const InputMatrix& right) {
    const int64_t columns = round_up(weights.count, kernels.column_step);
    kernels.pack_right(right, depth, columns, packed);
    kernels.multiply({queries.size(), columns, depth, queries.for_sums_.data,
                      kernels.left_pitch(depth), packed, sums.data, sums.pitch, sums.data,
                      sums.pitch});
  };
  for_each_term(weights, queries, true, first, depth, add);
}

void HeadProducts::dots(HeadTile& queries, int64_t first, int64_t rows, HeadTile& keys,
                        int64_t count, PaddedRows<double> out) {
  // Four keys at a time, so that the sums do not wait for each other.
  constexpr int64_t kAtOnce = 4;
  const PaddedRows<const double> right = keys.doubles();
  for (int64_t row = 0; row < rows; ++row) {
    const double* query = queries.doubles()[first + row];
    for (int64_t key = 0; key < count; key += kAtOnce) {
      double sums[kAtOnce]{};
      for (int64_t k = 0, size = keys.size(); k < size; ++k) {
        for (int64_t i = 0; i < kAtOnce; ++i)
          sums[i] += query[k] * right[std::min(key + i, count - 1)][k];
      }
      std::copy_n(sums, kAtOnce, out[row] + key);
    }
  }
}

void HeadProducts::add_keys(Weights<double>& weights, HeadTile& keys, PaddedRows<double> sums) {
  const PaddedRows<const double> right = keys.doubles();
  for (int64_t row = 0; row < weights.rows; ++row) {
    for (int64_t key = 0; key < weights.count; ++key) {
      add_scaled(weights.values[row][key], right[key], keys.size(), sums[row]);
    }
  }
}

void HeadProducts::add_queries(Weights<double>& weights, HeadTile& queries, int64_t first,
                               PaddedRows<double> sums) {
  const PaddedRows<const double> left = queries.doubles().from(first);
  for (int64_t i = 0; i < queries.size(); ++i) {
    for (int64_t row = 0; row < weights.rows; ++row) {
      add_scaled(left[row][i], weights.values[row], weights.count, sums[i]);
    }
  }
}

}  // namespace foothill
