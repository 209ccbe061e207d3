// Householder reflections, with LAPACK's choice of signs.
#pragma once

#include "ops/linalg/dense_matrix.h"

namespace foothill::linalg {

// Reflection k is I - tau v v*. Its v is zero above row k + shift, one there, and below that lies
// in column k of `vectors`.
template <class T>
class Reflections {
 public:
  explicit Reflections(DenseMatrix<T>& vectors, int64_t shift = 0)
      : vectors_(vectors), shift_(shift) {}

  // Adds the reflection whose adjoint clears the next column below its leading element. Returns the
  // real number that the leading element becomes.
  double add() {
    const auto k = std::ssize(taus_);
    T* x = vectors_.column(k) + k + shift_;
    const int64_t count = vectors_.rows() - k - shift_;
    if (std::imag(x[0]) == 0 && std::all_of(x + 1, x + count, [](T y) { return y == T{0}; })) {
      taus_.push_back(0);
      return std::real(x[0]);
    }
    const int exponent = normalise(x, count);
    const double length = std::sqrt(std::real(inner_product(x, x, count)));
    const double leading = -std::copysign(length, std::real(x[0]));
    taus_.push_back((leading - x[0]) / leading);
    const T scale = 1.0 / (x[0] - leading);
    for (int64_t i = 1; i < count; ++i) x[i] *= scale;
    return shifted(leading, exponent);
  }

  T tau(int64_t k) const { return taus_[k]; }

  void apply_adjoint(int64_t k, T* column) const { reflect(k, conjugate(taus_[k]), column); }

  // The first columns of the product of them all.
  DenseMatrix<T> product(int64_t columns) const {
    auto result = DenseMatrix<T>::identity(vectors_.rows(), columns);
    const auto count = std::ssize(taus_);
    apply_steps(result, 0, count, [&](int64_t step, int64_t column) {
      const int64_t k = count - 1 - step;
      if (k + shift_ <= column) reflect(k, taus_[k], result.column(column));
    });
    return result;
  }

 private:
  void reflect(int64_t k, T tau, T* column) const {
    if (tau == T{0}) return;
    const int64_t top = k + shift_;
    const int64_t below = vectors_.rows() - top - 1;
    const T* v = vectors_.column(k) + top + 1;
    const T factor = tau * (column[top] + inner_product(v, column + top + 1, below));
    column[top] -= factor;
    subtract_multiple(column + top + 1, factor, v, below);
  }

  DenseMatrix<T>& vectors_;
  int64_t shift_;
  std::vector<T> taus_;
};

}  // namespace foothill::linalg
