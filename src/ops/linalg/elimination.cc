// Inverses and determinants, by Gaussian elimination with partial pivoting.
#include <utility>

#include "ops/linalg/matrix_batch.h"
#include "ops/linalg/plans.h"

namespace foothill {
namespace linalg {
namespace {

template <class T>
class Elimination {
 public:
  explicit Elimination(DenseMatrix<T> matrix) : factors_(std::move(matrix)) {
    triangularise(
        factors_, [&](int64_t k) { eliminate(k); },
        [&](int64_t k, int64_t column) { apply(k, factors_.column(column)); });
  }

  DenseMatrix<T> inverse() const {
    const int64_t size = factors_.rows();
    auto result = DenseMatrix<T>::identity(size, size);
    apply_steps(result, 0, size, [&](int64_t k, int64_t i) { apply(k, result.column(i)); });
    apply_steps(result, 0, size, [&](int64_t step, int64_t i) {
      const int64_t k = size - 1 - step;
      result(k, i) /= factors_(k, k);
      subtract_multiple(result.column(i), result(k, i), factors_.column(k), k);
    });
    return result;
  }

  std::pair<T, double> sign_and_logarithm() const {
    T sign = 1;
    double logarithm = 0;
    for (int64_t k = 0; k < factors_.rows(); ++k) {
      const double magnitude = std::abs(factors_(k, k));
      sign *= magnitude == 0 ? T{0} : factors_(k, k) / (pivots_[k] == k ? magnitude : -magnitude);
      logarithm += std::log(magnitude);
    }
    return {sign + T{0}, logarithm};  // Adding zero drops the sign of a zero.
  }

 private:
  void eliminate(int64_t k) {
    T* column = factors_.column(k);
    T* pivot = std::max_element(column + k, column + factors_.rows(),
                                [](T a, T b) { return std::abs(a) < std::abs(b); });
    pivots_.push_back(pivot - column);
    std::swap(column[k], *pivot);
    if (column[k] == T{0}) return;
    for (int64_t row = k + 1; row < factors_.rows(); ++row) column[row] /= column[k];
  }

  void apply(int64_t k, T* column) const {
    std::swap(column[k], column[pivots_[k]]);
    subtract_multiple(column + k + 1, column[k], factors_.column(k) + k + 1,
                      factors_.rows() - k - 1);
  }

  DenseMatrix<T> factors_;  // Column k has the multipliers of step k below the diagonal.
  std::vector<int64_t> pivots_;
};

template <class T>
DenseMatrix<T> one_by_one(T value) {
  DenseMatrix<T> matrix(1, 1);
  matrix(0, 0) = value;
  return matrix;
}

}  // namespace
}  // namespace linalg

Work plan_inverse(const Operand& self, Output out) {
  const linalg::MatrixBatch in = linalg::square_matrices_of(self);
  const linalg::MatrixBatch inverses(
      linalg::batched_output(out, self, {in.rows(), in.rows()}, self.dtype));
  return for_each_matrix(in, 1.5, [=](const Task& task, int64_t index, auto matrix) {
    inverses.write(task, index, linalg::Elimination(std::move(matrix)).inverse());
  });
}

Work plan_slogdet(const Operand& self, Output sign_out, Output log_out) {
  using linalg::MatrixBatch;
  const MatrixBatch in = linalg::square_matrices_of(self);
  const auto signs =
      MatrixBatch::of_numbers(linalg::batched_output(sign_out, self, {}, self.dtype));
  // torch_npu gives it the type of `self`, even if that is complex.
  const std::span<const int64_t> shape = self.shape().first(self.rank - 2);
  const auto logarithms = MatrixBatch::of_numbers(
      log_out.with_shape(shape, real_type(self.dtype), "one result for each matrix"));
  return for_each_matrix(in, 0.3, [=](const Task& task, int64_t index, auto matrix) {
    const auto [sign, logarithm] = linalg::Elimination(std::move(matrix)).sign_and_logarithm();
    signs.write(task, index, linalg::one_by_one(sign));
    logarithms.is_complex()
        ? logarithms.write(task, index, linalg::one_by_one(Complex128{logarithm}))
        : logarithms.write(task, index, linalg::one_by_one(logarithm));
  });
}

}  // namespace foothill
