// Matrices of small whole numbers, whose products are exact in any order.
#pragma once

#include <bit>
#include <random>
#include <vector>

#include "base/number_formats.h"
#include "kernels/tile_product.h"
#include "support/guarded_buffer.h"

namespace foothill::test {

enum class Layout { kRows, kColumns, kSpread };

inline Layout any_layout(std::minstd_rand& random) { return static_cast<Layout>(random() % 3); }

inline aclDataType any_float_type(std::minstd_rand& random) {
  return std::array{ACL_FLOAT, ACL_FLOAT16, ACL_BF16}[random() % 3];
}

// Its last element is followed by an inaccessible page.
class WholeMatrix {
 public:
  WholeMatrix(int64_t rows, int64_t columns, aclDataType dtype, Layout layout,
              std::minstd_rand& random)
      : rows_(rows),
        columns_(columns),
        matrix_{nullptr, dtype,
                layout == Layout::kRows      ? columns
                : layout == Layout::kColumns ? 1
                                             : 2 * columns,
                layout == Layout::kRows      ? 1
                : layout == Layout::kColumns ? rows
                                             : 2},
        buffer_(((rows - 1) * matrix_.row_stride + (columns - 1) * matrix_.column_stride + 1) *
                matrix_.element_bytes()) {
    matrix_.data = buffer_.data();
    for (int64_t i = 0; i < rows * columns; ++i) {
      const float value = values_.emplace_back(static_cast<float>(random() % 5) - 2);
      const auto high = static_cast<uint16_t>(std::bit_cast<uint32_t>(value) >> 16);
      if (dtype == ACL_FLOAT) {
        store_unaligned(value, place(i));
      } else {
        store_unaligned<uint16_t>(dtype == ACL_BF16 ? high : float_to_half(value), place(i));
      }
    }
  }

  InputMatrix input() const {
    return {matrix_.data, matrix_.dtype, matrix_.row_stride, matrix_.column_stride};
  }
  OutputMatrix output() const { return matrix_; }

  // What it holds by now, row after row.
  std::vector<float> read() const {
    std::vector<float> held;
    for (int64_t i = 0; i < rows_ * columns_; ++i) {
      const auto code = load_unaligned<uint16_t>(place(i));
      held.push_back(matrix_.dtype == ACL_FLOAT  ? load_unaligned<float>(place(i))
                     : matrix_.dtype == ACL_BF16 ? std::bit_cast<float>(uint32_t{code} << 16)
                                                 : half_to_float(code));
    }
    return held;
  }

  // Of the values that they were made with.
  friend std::vector<float> product_of(const WholeMatrix& left, const WholeMatrix& right,
                                       const WholeMatrix* addend) {
    const int64_t columns = right.columns_;
    std::vector<float> sums = addend ? addend->values_ : std::vector<float>(left.rows_ * columns);
    for (int64_t i = 0; i < left.rows_ * left.columns_; ++i) {
      const float factor = left.values_[i];
      const float* across = &right.values_[i % left.columns_ * columns];
      float* row = &sums[i / left.columns_ * columns];
      for (int64_t column = 0; column < columns; ++column) row[column] += factor * across[column];
    }
    return sums;
  }

 private:
  std::byte* place(int64_t i) const { return matrix_.from(i / columns_, i % columns_).data; }

  int64_t rows_;
  int64_t columns_;
  OutputMatrix matrix_;
  GuardedBuffer buffer_;
  std::vector<float> values_;
};

}  // namespace foothill::test
