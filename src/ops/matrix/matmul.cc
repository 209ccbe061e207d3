// Matrix products, and the calls that prepare weights for them on a device.
#include <algorithm>

#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "base/arithmetic.h"
#include "base/boundary.h"
#include "loops/matrix/product.h"
#include "loops/matrix/shared_type.h"
#include "loops/reduce/float_fold.h"
#include "loops/reduce/reduction.h"
#include "opbase/descriptors.h"
#include "ops/matrix/factors.h"
#include "ops/matrix/plans.h"

namespace foothill {

Work plan_matmul(const Operand& self, const Operand& mat2, Output out, int8_t cube_math_type) {
  check_cube_math_type(cube_math_type);
  const Factors factors(self, mat2);
  return factors.multiply_into(factors.output(out, shared_type({&self, &mat2})));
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

Work plan_dot(const Operand& self, const Operand& tensor, Output out) {
  require_rank(self, 1, "[K]");
  require_same_shape(tensor, self);
  // A product's threads share out its results, so only a reduction can share one long sum.
  constexpr int64_t kShortestSharedSum = 64 << 10;
  if (self.count() < kShortestSharedSum || self.dtype != ACL_FLOAT || tensor.dtype != ACL_FLOAT) {
    return plan_matmul(self, tensor, out, 0);
  }
  using Sum = FloatFolder<FloatFold::kSumOfProducts>;
  return reduce(Sum(), {self, tensor}, Axes::kAll, {Factors(self, tensor).output(out, ACL_FLOAT)},
                Sum::kNanosecondsPerElement);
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
