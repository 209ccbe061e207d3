// The singular value decomposition of Golub and Kahan: reflections make the matrix bidiagonal, and
// sweeps of rotations then make it diagonal.
#include <limits>
#include <optional>
#include <utility>

#include "ops/linalg/matrix_batch.h"
#include "ops/linalg/plans.h"
#include "ops/linalg/reflections.h"

namespace foothill {
namespace linalg {
namespace {

// On Arm, glibc's hypot of doubles is less exact, and the errors of a sweep's rotations add up.
double length_of(long double a, long double b) {
  return static_cast<double>(std::sqrt(a * a + b * b));
}

// Turns a pair (a, b) into (length, 0).
struct Rotation {
  Rotation(double a, double b) : length(length_of(a, b)) {
    if (length == 0) return;
    cosine = a / length;
    sine = b / length;
  }

  template <class T>
  void apply(T& x, T& y) const {
    const T turned = cosine * x + sine * y;
    y = cosine * y - sine * x;
    x = turned;
  }

  template <class T>
  void apply_to_columns(DenseMatrix<T>& matrix, int64_t first, int64_t second) const {
    T* x = matrix.column(first);
    T* y = matrix.column(second);
    const Rotation copy = *this;  // The compiler then knows that the loop does not change it.
    for (int64_t row = 0; row < matrix.rows(); ++row) copy.apply(x[row], y[row]);
  }

  double length;
  double cosine = 1;
  double sine = 0;
};

enum class Vectors { kNone, kReduced, kFull };

// The matrix is always u times a bidiagonal matrix times the adjoint of v. If no vectors are
// wanted, u and v have no rows.
template <class T>
class Decomposition {
 public:
  Decomposition(DenseMatrix<T> a, Vectors vectors) {
    const bool is_wide = a.rows() < a.columns();
    if (is_wide) a = adjoint(a);
    size_ = a.columns();
    const bool is_finite = std::ranges::all_of(a.elements(), [](T x) {
      return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
    });
    const int exponent = normalise(a.elements().data(), std::ssize(a.elements()));
    bidiagonalise(a, vectors);
    if (is_finite && diagonalise()) {
      sort();
    } else {
      constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
      std::ranges::fill(diagonal_, kNan);
      for (auto* matrix : {&u_, &v_}) std::ranges::fill(matrix->elements(), kNan);
    }
    for (double& value : diagonal_) value = shifted(value, exponent);
    if (is_wide) std::swap(u_, v_);
    if (vectors != Vectors::kNone) choose_signs();
  }

  const DenseMatrix<T>& u() const { return u_; }
  const DenseMatrix<T>& v() const { return v_; }

  DenseMatrix<double> values() const {
    DenseMatrix<double> column(size_, 1);
    column.elements() = diagonal_;
    return column;
  }

 private:
  static DenseMatrix<T> adjoint(const DenseMatrix<T>& a) {
    DenseMatrix<T> result(a.columns(), a.rows());
    for (int64_t j = 0; j < a.columns(); ++j) {
      for (int64_t i = 0; i < a.rows(); ++i) result(j, i) = conjugate(a(i, j));
    }
    return result;
  }

  void bidiagonalise(DenseMatrix<T>& a, Vectors vectors) {
    DenseMatrix<T> right_vectors(size_, size_);
    Reflections<T> left(a);
    Reflections<T> right(right_vectors, 1);
    for (int64_t k = 0; k < size_; ++k) {
      diagonal_.push_back(left.add());
      if (k + 1 == size_) break;
      apply_steps(a, k + 1, 1, [&](int64_t, int64_t j) { left.apply_adjoint(k, a.column(j)); });
      for (int64_t j = k + 1; j < size_; ++j) right_vectors(j, k) = conjugate(a(k, j));
      above_.push_back(right.add());
      right_vectors(k + 1, k) = 1;
      reflect_rows(a, k + 1, right.tau(k), right_vectors.column(k));
    }
    if (vectors == Vectors::kNone) {
      u_ = v_ = DenseMatrix<T>(0, size_);
    } else {
      u_ = left.product(vectors == Vectors::kFull ? a.rows() : size_);
      v_ = right.product(size_);
    }
  }

  // Multiplies the rows and columns from `first` by I - tau v v*, on the right.
  static void reflect_rows(DenseMatrix<T>& a, int64_t first, T tau, const T* v) {
    const int64_t rows = a.rows() - first;
    const auto products = static_cast<double>(2 * rows * (a.columns() - first));
    parallel_for(rows, products * kNanosecondsPerProduct, [&](int64_t begin, int64_t end) {
      std::vector<T> sums(end - begin);
      for (int64_t j = first; j < a.columns(); ++j) {
        subtract_multiple(sums.data(), -v[j], a.column(j) + first + begin, end - begin);
      }
      for (int64_t j = first; j < a.columns(); ++j) {
        subtract_multiple(a.column(j) + first + begin, tau * conjugate(v[j]), sums.data(),
                          end - begin);
      }
    });
  }

  // Returns whether it converged, which usually takes two sweeps for each value.
  bool diagonalise() {
    double largest = 0;
    for (const double value : diagonal_) largest = std::max(largest, std::abs(value));
    for (const double value : above_) largest = std::max(largest, std::abs(value));
    const auto is_negligible = [=](double value) {
      return std::abs(value) <= largest * std::numeric_limits<double>::epsilon();
    };
    int64_t sweeps_left = 100 * size_;
    for (int64_t last = size_ - 1; last > 0;) {
      if (is_negligible(above_[last - 1])) {
        --last;
        continue;
      }
      if (--sweeps_left < 0) return false;
      int64_t first = last - 1;
      while (!is_negligible(diagonal_[first]) && first > 0 && !is_negligible(above_[first - 1])) {
        --first;
      }
      is_negligible(diagonal_[first]) ? clear_row(first, last) : sweep(first, last);
    }
    return true;
  }

  // A zero on the diagonal would stall the sweeps. Clearing its row splits the matrix there.
  void clear_row(int64_t row, int64_t last) {
    diagonal_[row] = 0;
    double stray = std::exchange(above_[row], 0);
    for (int64_t k = row + 1; k <= last; ++k) {
      const Rotation rotation(diagonal_[k], stray);
      diagonal_[k] = rotation.length;
      stray = 0;
      if (k < last) rotation.apply(above_[k], stray);
      rotation.apply_to_columns(u_, k, row);
    }
  }

  // Wilkinson's: the eigenvalue of the last 2 by 2 block of B'B that is nearer to its last element.
  double shift(int64_t first, int64_t last) const {
    const auto square = [](double x) { return x * x; };
    const double upper =
        square(diagonal_[last - 1]) + (last - 1 > first ? square(above_[last - 2]) : 0);
    const double lower = square(diagonal_[last]) + square(above_[last - 1]);
    const double corner = diagonal_[last - 1] * above_[last - 1];
    const double gap = (upper - lower) / 2;
    return lower - square(corner) / (gap + std::copysign(length_of(gap, corner), gap));
  }

  // One implicit QR step, which chases a stray element down the block.
  void sweep(int64_t first, int64_t last) {
    double kept = diagonal_[first] * diagonal_[first] - shift(first, last);
    double stray = diagonal_[first] * above_[first];
    for (int64_t k = first; k < last; ++k) {
      const Rotation right(kept, stray);
      if (k > first) above_[k - 1] = right.length;
      right.apply(diagonal_[k], above_[k]);
      stray = 0;
      right.apply(stray, diagonal_[k + 1]);
      right.apply_to_columns(v_, k, k + 1);

      const Rotation left(diagonal_[k], stray);
      diagonal_[k] = left.length;
      left.apply(above_[k], diagonal_[k + 1]);
      kept = above_[k];
      stray = 0;
      if (k + 1 < last) left.apply(stray, above_[k + 1]);
      left.apply_to_columns(u_, k, k + 1);
    }
  }

  static void scale_column(DenseMatrix<T>& matrix, int64_t k, T factor) {
    for (int64_t row = 0; row < matrix.rows(); ++row) matrix(row, k) *= factor;
  }

  void sort() {
    for (int64_t k = 0; k < size_; ++k) {
      if (diagonal_[k] < 0) scale_column(u_, k, -1);
      diagonal_[k] = std::abs(diagonal_[k]);
    }
    for (int64_t k = 0; k < size_; ++k) {
      const int64_t j =
          std::max_element(diagonal_.begin() + k, diagonal_.end()) - diagonal_.begin();
      if (j == k) continue;
      std::swap(diagonal_[k], diagonal_[j]);
      for (auto* matrix : {&u_, &v_}) {
        std::swap_ranges(matrix->column(k), matrix->column(k + 1), matrix->column(j));
      }
    }
  }

  // Makes the first element of each right singular vector real, and not negative.
  void choose_signs() {
    for (int64_t k = 0; k < size_; ++k) {
      const double magnitude = std::abs(v_(0, k));
      if (magnitude < std::numeric_limits<double>::min()) continue;
      const T phase = conjugate(v_(0, k)) / magnitude;
      scale_column(u_, k, phase);
      scale_column(v_, k, phase);
      v_(0, k) = magnitude;
    }
  }

  int64_t size_ = 0;
  std::vector<double> diagonal_;
  std::vector<double> above_;
  DenseMatrix<T> u_{0, 0};
  DenseMatrix<T> v_{0, 0};
};

}  // namespace
}  // namespace linalg

Work plan_svd(const Operand& a, bool full_matrices, bool compute_uv, Output s_out, Output u_out,
              Output v_out) {
  using linalg::MatrixBatch;
  using linalg::Vectors;
  const MatrixBatch in = linalg::matrices_of(a);
  const int64_t size = std::min(in.rows(), in.columns());
  const auto s =
      MatrixBatch::of_vectors(linalg::batched_output(s_out, a, {size}, real_type(a.dtype)));
  const auto vectors_in = [&](Output out, const char* name,
                              int64_t length) -> std::optional<MatrixBatch> {
    if (!compute_uv) {
      linalg::require_unwanted(out, a.dtype, "computeUv is false");
      return std::nullopt;
    }
    if (!out) refuse("{} is null, but computeUv is true", name);
    return MatrixBatch(
        linalg::batched_output(out, a, {length, full_matrices ? length : size}, a.dtype));
  };
  const auto u = vectors_in(u_out, "U", in.rows());
  const auto v = vectors_in(v_out, "V", in.columns());
  const Vectors wanted = full_matrices ? Vectors::kFull : Vectors::kReduced;
  return for_each_matrix(
      in, compute_uv ? 15 : 3, [=](const Task& task, int64_t index, auto matrix) {
        const linalg::Decomposition parts(std::move(matrix), compute_uv ? wanted : Vectors::kNone);
        s.write(task, index, parts.values());
        if (u) u->write(task, index, parts.u());
        if (v) v->write(task, index, parts.v());
      });
}

}  // namespace foothill
