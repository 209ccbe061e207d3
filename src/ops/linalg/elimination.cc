// Inverses and determinants, by Gaussian elimination with partial pivoting.
#include <utility>

#include "kernels/subtracted_products.h"
#include "ops/linalg/matrix_batch.h"
#include "ops/linalg/plans.h"

namespace foothill {
namespace linalg {
namespace {

// It factorises a panel of a few columns at a time. The other columns then take all of that panel's
// steps together, as one product.
template <class T>
class Elimination {
 public:
  explicit Elimination(DenseMatrix<T> matrix) : factors_(std::move(matrix)), pivots_(size()) {
    for (int64_t first = 0; first < size(); first += kPanelColumns) {
      const Range panel = panel_from(first);
      factorise(panel);
      exchange_rows(factors_, {0, first}, panel);
      share({panel.end, size()}, panel.count(), [&](Range columns) {
        exchange_rows(factors_, columns, panel);
        solve_lower(factors_, columns, panel);
      });
    }
  }

  DenseMatrix<T> inverse() const {
    auto result = DenseMatrix<T>::identity(size(), size());
    share({0, size()}, size(), [&](Range columns) {
      exchange_rows(result, columns, {0, size()});
      const int64_t panels = ceil_div(size(), kPanelColumns);
      for (int64_t i = 0; i < panels; ++i)
        solve_lower(result, columns, panel_from(i * kPanelColumns));
      for (int64_t i = panels - 1; i >= 0; --i)
        solve_upper(result, columns, panel_from(i * kPanelColumns));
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
  static constexpr int64_t kPanelColumns = 8;

  struct Range {
    int64_t first;
    int64_t end;

    int64_t count() const { return end - first; }
  };

  int64_t size() const { return factors_.rows(); }
  Range panel_from(int64_t first) const { return {first, std::min(first + kPanelColumns, size())}; }

  // Threads share out strips of the columns, each of which is to take so many steps.
  void share(Range columns, int64_t steps, FunctionRef<void(Range)> visit) const {
    const double products =
        static_cast<double>(columns.count() * size()) * static_cast<double>(steps);
    parallel_for(
        columns.count(), products * kNanosecondsPerProduct, [&](int64_t begin, int64_t end) {
          for (int64_t strip = begin; strip < end; strip += kStripColumns) {
            visit({columns.first + strip, columns.first + std::min(strip + kStripColumns, end)});
          }
        });
  }

  void factorise(Range panel) {
    for (int64_t k = panel.first; k < panel.end; ++k) {
      T* column = factors_.column(k);
      const T* pivot = std::max_element(column + k, column + size(),
                                        [](T a, T b) { return std::abs(a) < std::abs(b); });
      pivots_[k] = pivot - column;
      exchange_rows(factors_, panel, {k, k + 1});
      if (const T divisor = column[k]; divisor != T{0}) {
        for (int64_t row = k + 1; row < size(); ++row) column[row] /= divisor;
      }
      take_out(factors_, {k + 1, panel.end}, {k + 1, size()}, {k, k + 1});
    }
  }

  void exchange_rows(DenseMatrix<T>& matrix, Range columns, Range steps) const {
    for (int64_t k = steps.first; k < steps.end; ++k) {
      for (int64_t i = columns.first; pivots_[k] != k && i < columns.end; ++i) {
        std::swap(matrix(k, i), matrix(pivots_[k], i));
      }
    }
  }

  // matrix[rows, columns] -= factors[rows, known] x matrix[known, columns]
  void take_out(DenseMatrix<T>& matrix, Range columns, Range rows, Range known) const {
    if (columns.count() == 0) return;
    T* first = matrix.column(columns.first);
    subtract_products(
        SubtractedProducts<T>{.out = {first + rows.first, size()},
                              .factors = {first + known.first, size()},
                              .terms = {factors_.column(known.first) + rows.first, size()},
                              .rows = columns.count(),
                              .columns = rows.count(),
                              .depth = known.count()});
  }

  // These two solve for a panel's rows, and take those out of the rows that are still unknown.
  void solve_lower(DenseMatrix<T>& matrix, Range columns, Range panel) const {
    for (int64_t k = panel.first; k < panel.end; ++k) {
      for (int64_t row = k + 1; row < panel.end; ++row) take_out_one(matrix, columns, row, k);
    }
    take_out(matrix, columns, {panel.end, size()}, panel);
  }

  void solve_upper(DenseMatrix<T>& matrix, Range columns, Range panel) const {
    for (int64_t k = panel.end - 1; k >= panel.first; --k) {
      for (int64_t i = columns.first; i < columns.end; ++i) matrix(k, i) /= factors_(k, k);
      for (int64_t row = panel.first; row < k; ++row) take_out_one(matrix, columns, row, k);
    }
    take_out(matrix, columns, {0, panel.first}, panel);
  }

  void take_out_one(DenseMatrix<T>& matrix, Range columns, int64_t row, int64_t known) const {
    const T factor = factors_(row, known);
    for (int64_t i = columns.first; i < columns.end; ++i)
      matrix(row, i) -= factor * matrix(known, i);
  }

  DenseMatrix<T> factors_;       // U, and below its diagonal L, whose own diagonal is 1.
  std::vector<int64_t> pivots_;  // The row that each step exchanges with its own.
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
