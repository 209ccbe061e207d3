// Moves whole matrices between a tensor, whose last two axes they are, and DenseMatrix.
#pragma once

#include <initializer_list>
#include <vector>

#include "loops/matrix/batches.h"
#include "loops/promotion.h"
#include "opbase/output.h"
#include "ops/linalg/dense_matrix.h"

namespace foothill::linalg {

class MatrixBatch {
 public:
  // Its matrices have Complex128 if the operand is complex, and double if not.
  explicit MatrixBatch(const Operand& operand);

  // For a tensor that has one vector, or one number, for each matrix.
  static MatrixBatch of_vectors(const Operand& operand);
  static MatrixBatch of_numbers(const Operand& operand);

  int64_t count() const { return count_; }
  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }
  bool is_complex() const { return is_complex_; }

  template <class T>
  DenseMatrix<T> read(const Task& task, int64_t index) const {
    DenseMatrix<T> matrix(rows_, columns_);
    for_each_tile(task, index, [&](const TileScratch& scratch, const Tile& tile, int64_t start) {
      std::copy_n(lines_.read<T>(scratch, tile, 0), tile.size(), matrix.elements().data() + start);
    });
    return matrix;
  }

  template <class T>
  void write(const Task& task, int64_t index, const DenseMatrix<T>& matrix) const {
    for_each_tile(task, index, [&](const TileScratch& scratch, const Tile& tile, int64_t start) {
      lines_.write(scratch, tile, matrix.elements().data() + start);
    });
  }

 private:
  void for_each_tile(const Task& task, int64_t index,
                     FunctionRef<void(const TileScratch&, const Tile&, int64_t)> visit) const;

  int64_t count_;
  int64_t rows_;
  int64_t columns_;
  bool is_complex_;
  Rows lines_;  // Each is a column of a matrix.
};

// Each fails unless the operand has such matrices.
MatrixBatch matrices_of(const Operand& operand);
MatrixBatch square_matrices_of(const Operand& operand);

// An output with the batch axes of `input` and then `last`. It is complex if `dtype` is.
const Operand& batched_output(Output out, const Operand& input, std::initializer_list<int64_t> last,
                              aclDataType dtype);

// Fails unless the output is null or empty. `reason` says why it gets no result.
void require_unwanted(Output out, aclDataType dtype, const char* reason);

// Work that calls `visit(task, index, matrix)` with a copy of each matrix. `passes` estimates how
// many times that goes over the matrix, for each element of its diagonal.
template <class Visit>
Work for_each_matrix(const MatrixBatch& batch, double passes, Visit visit) {
  const double nanoseconds =
      static_cast<double>(batch.count() * batch.rows() * batch.columns()) *
      (passes * static_cast<double>(std::min(batch.rows(), batch.columns())) *
           kNanosecondsPerProduct +
       20);
  const auto run = [=](const Task& task) {
    const auto visit_range = [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        batch.is_complex() ? visit(task, i, batch.read<Complex128>(task, i))
                           : visit(task, i, batch.read<double>(task, i));
      }
    };
    // With few matrices, the threads share the work on each.
    if (batch.count() < thread_count()) return visit_range(0, batch.count());
    parallel_for(batch.count(), nanoseconds, [&](int64_t begin, int64_t end) {
      const SingleThreadScope alone;
      visit_range(begin, end);
    });
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

}  // namespace foothill::linalg
