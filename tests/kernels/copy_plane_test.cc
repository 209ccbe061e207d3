#include "kernels/copy_plane.h"

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <vector>

#include "support/guarded_buffer.h"

namespace foothill::test {
namespace {

struct Strides {
  int64_t row;
  int64_t column;
};

void check(int64_t size, int64_t rows, int64_t columns, Strides to, Strides from) {
  const auto place = [&](Strides strides, int64_t row, int64_t column) {
    return (row * strides.row + column * strides.column) * size;
  };
  const int64_t source_bytes = place(from, rows - 1, columns - 1) + size;
  const GuardedBuffer source(source_bytes);
  std::minstd_rand random(rows);
  for (int64_t i = 0; i < source_bytes; ++i) source.data()[i] = static_cast<std::byte>(random());
  std::vector<std::byte> expected(place(to, rows - 1, columns - 1) + size);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      std::memcpy(&expected[place(to, row, column)], source.data() + place(from, row, column),
                  size);
    }
  }
  const GuardedBuffer target(expected.size());
  copy_plane_kernel(static_cast<int>(size * 8))({target.data(), 0, to.row, to.column},
                                                {source.data(), 0, from.row, from.column}, rows,
                                                columns);
  ASSERT_EQ(std::memcmp(target.data(), expected.data(), expected.size()), 0)
      << rows << " x " << columns << " of " << size << " bytes";
}

TEST(CopyPlane, AgreesWithCopyingEachElement) {
  for (const int64_t size : {1, 2, 4, 8, 16}) {
    for (const int64_t rows : {1, 3, 4, 9, 16, 35, 70}) {
      for (const int64_t columns : {1, 2, 5, 8, 17, 32, 67}) {
        const Strides by_rows{columns + 1, 1};
        const Strides by_columns{1, rows + 2};
        check(size, rows, columns, by_rows, by_columns);
        check(size, rows, columns, by_columns, by_rows);
        for (const int64_t step : {0, 1, 2, 3})
          check(size, rows, columns, by_rows, {3 * columns, step});
      }
    }
  }
}

}  // namespace
}  // namespace foothill::test
