// A matrix that a decomposition works on, of double or Complex128, and the steps that they share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "loops/complex.h"

namespace foothill::linalg {

constexpr double kNanosecondsPerProduct = 0.3;

// Stored column after column. It starts as zeros.
template <class T>
class DenseMatrix {
 public:
  using Element = T;

  DenseMatrix(int64_t rows, int64_t columns)
      : rows_(rows), columns_(columns), elements_(rows * columns) {}

  static DenseMatrix identity(int64_t rows, int64_t columns) {
    DenseMatrix matrix(rows, columns);
    for (int64_t i = 0; i < std::min(rows, columns); ++i) matrix(i, i) = 1;
    return matrix;
  }

  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }
  std::vector<T>& elements() { return elements_; }
  const std::vector<T>& elements() const { return elements_; }
  T* column(int64_t index) { return elements_.data() + index * rows_; }
  const T* column(int64_t index) const { return elements_.data() + index * rows_; }
  T& operator()(int64_t row, int64_t index) { return column(index)[row]; }
  T operator()(int64_t row, int64_t index) const { return column(index)[row]; }

 private:
  int64_t rows_;
  int64_t columns_;
  std::vector<T> elements_;
};

inline double conjugate(double x) { return x; }
inline Complex128 conjugate(Complex128 x) { return std::conj(x); }

// Times 2 to the power of `exponent`.
inline double shifted(double x, int exponent) { return std::ldexp(x, exponent); }
inline Complex128 shifted(Complex128 x, int exponent) {
  return {std::ldexp(x.real(), exponent), std::ldexp(x.imag(), exponent)};
}

// Brings the largest part near 1, so that squares stay in range. Returns the exponent to undo it.
template <class T>
int normalise(T* values, int64_t count) {
  double largest = 0;
  for (int64_t i = 0; i < count; ++i) {
    largest = std::max({largest, std::abs(std::real(values[i])), std::abs(std::imag(values[i]))});
  }
  if (largest == 0 || std::isinf(largest)) return 0;
  const int exponent = std::ilogb(largest);
  for (int64_t i = 0; i < count; ++i) values[i] = shifted(values[i], -exponent);
  return exponent;
}

// Conjugates `x`. Separate sums let the compiler vectorise it.
template <class T>
T inner_product(const T* x, const T* y, int64_t count) {
  constexpr int64_t kLanes = 8;
  std::array<T, kLanes> sums{};
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    for (int64_t lane = 0; lane < kLanes; ++lane)
      sums[lane] += conjugate(x[i + lane]) * y[i + lane];
  }
  T total = 0;
  for (; i < count; ++i) total += conjugate(x[i]) * y[i];
  for (const T sum : sums) total += sum;
  return total;
}

template <class T>
void subtract_multiple(T* from, T factor, const T* x, int64_t count) {
  for (int64_t i = 0; i < count; ++i) from[i] -= factor * x[i];
}

// So many columns stay in the cache together.
constexpr int64_t kStripColumns = 16;

// Calls `apply(step, column)` for each step in turn, on each column from `first`. Threads share out
// strips of the columns.
template <class T, class Apply>
void apply_steps(DenseMatrix<T>& matrix, int64_t first, int64_t steps, const Apply& apply) {
  const int64_t count = matrix.columns() - first;
  const double products = static_cast<double>(count * matrix.rows()) * static_cast<double>(steps);
  parallel_for(count, products * kNanosecondsPerProduct, [&](int64_t begin, int64_t end) {
    for (int64_t strip = begin; strip < end; strip += kStripColumns) {
      for (int64_t step = 0; step < steps; ++step) {
        for (int64_t i = strip; i < std::min(end, strip + kStripColumns); ++i) {
          apply(step, first + i);
        }
      }
    }
  });
}

// Makes a matrix upper triangular. `eliminate(k)` derives a transformation from column k, and
// `apply(k, column)` applies it to a later column.
template <class T, class Eliminate, class Apply>
void triangularise(DenseMatrix<T>& matrix, const Eliminate& eliminate, const Apply& apply) {
  const int64_t steps = std::min(matrix.rows(), matrix.columns());
  for (int64_t begin = 0; begin < steps; begin += kStripColumns) {
    const int64_t end = std::min(steps, begin + kStripColumns);
    for (int64_t k = begin; k < end; ++k) {
      eliminate(k);
      for (int64_t column = k + 1; column < end; ++column) apply(k, column);
    }
    apply_steps(matrix, end, end - begin,
                [&](int64_t step, int64_t column) { apply(begin + step, column); });
  }
}

}  // namespace foothill::linalg
