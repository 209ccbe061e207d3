// For tests of the routines that take a tiling struct.
#pragma once

#include <cmath>
#include <numeric>

#include "support/kernel_session.h"
#include "tiling/tiling_api.h"

namespace foothill::test::routines {

using namespace AscendC;

constexpr int kHeight = 6;
constexpr int kPitch = 32;
constexpr int kCounted = 27;
constexpr int kCells = kHeight * kPitch;
constexpr uint32_t kScratch = 4096;
constexpr double kEpsilon = 0.25;
inline const ge::Shape kStoredShape({2, 3, kPitch});
inline const ge::Shape kOriginalShape({2, 3, kCounted});

// Eighths from -4 to 4, which every type holds exactly.
inline Numbers samples(int count, int seed = 0) {
  return numbers(count, [&](int i) { return ((i * i * 7 + i * 13 + seed * 29) % 67 - 33) / 8.0; });
}

// `columns` elements from each row of `pitch`.
inline Numbers columns_of(const Numbers& matrix, int pitch, int columns, int first = 0) {
  return numbers(matrix.size() / pitch * columns,
                 [&](int i) { return matrix[i / columns * pitch + first + i % columns]; });
}

inline Numbers counted(const Numbers& matrix) { return columns_of(matrix, kPitch, kCounted); }

inline Numbers row_sums(const Numbers& matrix, int columns) {
  return numbers(matrix.size() / columns, [&](int row) {
    return std::accumulate(&matrix[row * columns], &matrix[row * columns] + columns, 0.0);
  });
}

inline Numbers repeated(const Numbers& values, int times) {
  return numbers(values.size() * times, [&](int i) { return values[i / times]; });
}

// Within `roundings` times T's rounding error.
template <class T = float>
void expect_rounded(const Numbers& actual, const Numbers& expected, int roundings = 1) {
  ASSERT_EQ(actual.size(), expected.size());
  const double unit = roundings * (sizeof(T) == 2 ? 0x1p-11 : 0x1p-24);
  for (size_t i = 0; i < actual.size(); ++i)
    ASSERT_NEAR(actual[i], expected[i], unit * std::max(std::abs(expected[i]), 0x1p-14)) << i;
}

// Runs `body` on one core, and returns the tensors' values that it returns.
template <class Body>
std::vector<Numbers> results_of(const Body& body) {
  std::vector<Numbers> results;
  on_cores(1, [&] {
    Locals locals;
    results = body(locals);
  });
  return results;
}

template <class... Tensors>
std::vector<Numbers> all(const Tensors&... tensors) {
  return {values_of(tensors)...};
}

}  // namespace foothill::test::routines
