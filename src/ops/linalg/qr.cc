// The QR decomposition, by Householder reflections.
#include <optional>

#include "ops/linalg/matrix_batch.h"
#include "ops/linalg/plans.h"
#include "ops/linalg/reflections.h"

namespace foothill {

Work plan_linalg_qr(const Operand& self, int64_t mode, Output q_out, Output r_out) {
  using linalg::DenseMatrix;
  using linalg::MatrixBatch;
  constexpr int64_t kComplete = 1;
  constexpr int64_t kOnlyR = 2;
  if (mode < 0 || mode > kOnlyR) {
    refuse("mode is {}, but must be 0 (reduced), 1 (complete) or 2 (only R)", mode);
  }
  const MatrixBatch in = linalg::matrices_of(self);
  const int64_t inner = mode == kComplete ? in.rows() : std::min(in.rows(), in.columns());
  std::optional<MatrixBatch> q;
  if (mode == kOnlyR) {
    linalg::require_unwanted(q_out, self.dtype, "mode is 2");
  } else {
    if (!q_out) refuse("Q is null, but mode is {}, which gives it", mode);
    q.emplace(linalg::batched_output(q_out, self, {in.rows(), inner}, self.dtype));
  }
  const MatrixBatch r(linalg::batched_output(r_out, self, {inner, in.columns()}, self.dtype));
  return for_each_matrix(in, 3, [=]<class T>(const Task& task, int64_t index, DenseMatrix<T> a) {
    linalg::Reflections<T> reflections(a);
    triangularise(
        a, [&](int64_t k) { a(k, k) = reflections.add(); },
        [&](int64_t k, int64_t column) { reflections.apply_adjoint(k, a.column(column)); });
    DenseMatrix<T> triangle(inner, a.columns());
    for (int64_t column = 0; column < a.columns(); ++column) {
      std::copy_n(a.column(column), std::min(column + 1, inner), triangle.column(column));
    }
    r.write(task, index, triangle);
    if (q) q->write(task, index, reflections.product(inner));
  });
}

}  // namespace foothill
