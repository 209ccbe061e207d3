#include "ops/linalg/matrix_batch.h"

#include "opbase/checks.h"

namespace foothill::linalg {
namespace {

constexpr int64_t kTileElements = 4096;

bool is_complex_type(aclDataType dtype) { return category_of(dtype) == Category::kComplex; }

}  // namespace

MatrixBatch::MatrixBatch(const Operand& operand)
    : count_(batch_axes(operand).count()),
      rows_(operand.dims[operand.rank - 2]),
      columns_(operand.dims[operand.rank - 1]),
      is_complex_(is_complex_type(operand.dtype)),
      lines_(Rows::along_last_axes(transposed(operand), 1,
                                   is_complex_ ? ACL_COMPLEX128 : ACL_DOUBLE)) {}

MatrixBatch MatrixBatch::of_vectors(const Operand& operand) {
  return MatrixBatch(with_new_axis(operand, operand.rank));
}

MatrixBatch MatrixBatch::of_numbers(const Operand& operand) {
  return of_vectors(with_new_axis(operand, operand.rank));
}

void MatrixBatch::for_each_tile(
    const Task& task, int64_t index,
    FunctionRef<void(const TileScratch&, const Tile&, int64_t)> visit) const {
  if (rows_ == 0 || columns_ == 0) return;
  const int64_t step = std::clamp<int64_t>(kTileElements / rows_, 1, columns_);
  const TileScratch scratch(task, 1, step * rows_);
  for (int64_t column = 0; column < columns_; column += step) {
    visit(scratch, {index * columns_ + column, std::min(step, columns_ - column), 0, rows_},
          column * rows_);
  }
}

MatrixBatch matrices_of(const Operand& operand) {
  if (operand.rank < 2) {
    refuse("{} has shape {}, but it must be [..., M, N]", operand.name, list_text(operand.shape()));
  }
  return MatrixBatch(operand);
}

MatrixBatch square_matrices_of(const Operand& operand) {
  if (operand.rank < 2 || operand.dims[operand.rank - 1] != operand.dims[operand.rank - 2]) {
    refuse("{} has shape {}, but it must be [..., M, M]", operand.name, list_text(operand.shape()));
  }
  return MatrixBatch(operand);
}

const Operand& batched_output(Output out, const Operand& input, std::initializer_list<int64_t> last,
                              aclDataType dtype) {
  std::vector<int64_t> shape(input.shape().begin(), input.shape().end() - 2);
  shape.insert(shape.end(), last);
  const Operand& result = out.with_shape(shape, dtype, "one result for each matrix");
  if (is_complex_type(result.dtype) != is_complex_type(dtype)) {
    throw Error::of_dtype(text("{} has dtype {}, but it must be {}, as its values are", result.name,
                               name_of(result.dtype), is_complex_type(dtype) ? "complex" : "real"));
  }
  return result;
}

void require_unwanted(Output out, aclDataType dtype, const char* reason) {
  if (!out) return;
  const Operand& given = out.given_or(std::array<int64_t, 1>{0}, dtype);
  if (given.count() > 0) {
    refuse("{} has shape {}, but it must be empty or null, as {}", given.name,
           list_text(given.shape()), reason);
  }
}

}  // namespace foothill::linalg
