// Matrix products, and the calls that prepare weights for them on a device.
#include <algorithm>

#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "base/arithmetic.h"
#include "base/boundary.h"
#include "loops/matrix/batches.h"
#include "loops/matrix/onednn.h"
#include "loops/matrix/product.h"
#include "loops/matrix/shared_type.h"
#include "opbase/descriptors.h"
#include "ops/matrix/plans.h"

namespace foothill {
namespace {

// The three have the same batch axes.
Work multiply_batches(Operand left, Operand right, Operand out) {
  const aclDataType as = computing_type_for({&left, &right, &out});
  const int rows = out.rank - 2;
  const int columns = out.rank - 1;
  if (out.dims[columns] <= kFewRows && out.dims[columns] < out.dims[rows]) {
    left = transposed(std::exchange(right, transposed(left)));
    out = transposed(out);
  }
  // Matrices that share their right factor are one taller matrix.
  int64_t height = out.dims[rows];
  int outer = rows;
  while (outer > 0 && stride_of(right, outer - 1) == 0 && out.count() > 0)
    height *= out.dims[--outer];
  const Axes batches = Axes::of(right, (1U << outer) - 1);
  Work own = work_of({as, height, Rows::along_last_axes(left, 1, as),
                      std::make_shared<DenseFactor>(right, batches, rows, columns, as),
                      Rows::along_last_axes(out, 1, as)});
  return preferring_onednn(std::move(own), left, right, out);
}

}  // namespace

Work plan_matmul(const Operand& self, const Operand& mat2, Output out, int8_t cube_math_type) {
  check_cube_math_type(cube_math_type);
  for (const Operand* operand : {&self, &mat2}) {
    if (operand->rank == 0) refuse("{} has rank 0, but it must have an axis", operand->name);
  }
  Operand left = self.rank == 1 ? with_new_axis(self, 0) : self;
  Operand right = mat2.rank == 1 ? with_new_axis(mat2, 1) : mat2;
  if (left.dims[left.rank - 1] != right.dims[right.rank - 2]) {
    refuse("{} has shape {}, but it must have {} rows, as self has shape {}", mat2.name,
           list_text(mat2.shape()), left.dims[left.rank - 1], list_text(self.shape()));
  }
  broadcast_batches(left, right);
  std::vector<int64_t> shape(left.dims.begin(), left.dims.begin() + left.rank - 2);
  if (self.rank > 1) shape.push_back(left.dims[left.rank - 2]);
  if (mat2.rank > 1) shape.push_back(right.dims[right.rank - 1]);
  Operand result = out.with_shape(shape, shared_type({&self, &mat2}), "that of the product");
  if (self.rank == 1) result = with_new_axis(result, left.rank - 2);
  if (mat2.rank == 1) result = with_new_axis(result, left.rank - 1);
  return multiply_batches(left, right, result);
}

Work plan_mm(const Operand& self, const Operand& mat2, Output out, int8_t cube_math_type) {
  require_rank(self, 2, "[M, K]");
  require_rank(mat2, 2, "[K, N]");
  return plan_matmul(self, mat2, out, cube_math_type);
}

Work plan_batch_mat_mul(const Operand& self, const Operand& mat2, Output out,
                        int8_t cube_math_type) {
  require_rank(self, 3, "[B, M, K]");
  require_rank(mat2, 3, "[B, K, N]");
  return plan_matmul(self, mat2, out, cube_math_type);
}

Work plan_mv(const Operand& self, const Operand& vec, Output out, int8_t cube_math_type) {
  require_rank(self, 2, "[M, K]");
  require_rank(vec, 1, "[K]");
  return plan_matmul(self, vec, out, cube_math_type);
}

// Products here read a weight by its strides, so there is nothing to move.
Work plan_trans_matmul_weight(const Operand& weight) {
  if (weight.rank < 2) {
    refuse("weight has shape {}, but it must have rank 2 or more", list_text(weight.shape()));
  }
  return {.run = [](const Task& /*task*/) {}};
}

}  // namespace foothill

aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* shape, aclDataType dtype,
                                             uint64_t* size) {
  using namespace foothill;
  return aclnn_call(__func__, [&] {
    require_not_null(size, "size");
    const IntArray dims = *look_up(shape, "shape");
    if (dims.size() < 2 || std::ranges::min(dims) < 0) {
      refuse("shape is {}, but must be 2 or more sizes, none negative", list_text(dims));
    }
    if (!DTypeSet{ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_INT8}.contains(dtype)) {
      refuse("dtype is {}, but must be FLOAT, FLOAT16, BF16 or INT8", name_of(dtype));
    }
    const uint64_t tile_rows = 16;
    const uint64_t tile_columns = dtype == ACL_INT8 ? 32 : 16;
    uint64_t bytes = bytes_of(dtype);
    for (size_t i = 0, left = dims.size(); left > 0; ++i, --left) {
      const uint64_t multiple = left == 1 ? tile_columns : left == 2 ? tile_rows : 1;
      if (__builtin_mul_overflow(bytes, round_up<uint64_t>(dims[i], multiple), &bytes)) {
        refuse("shape is {}, whose size overflows", list_text(dims));
      }
    }
    *size = bytes;
  });
}
