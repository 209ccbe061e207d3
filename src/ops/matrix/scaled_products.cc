// beta * self + alpha * a product. With a beta of 0, self is not read, so it is an indexed operand.
#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/matrix/batches.h"
#include "loops/matrix/product.h"
#include "loops/matrix/shared_type.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "loops/wrapping.h"
#include "opbase/steps.h"
#include "ops/matrix/factors.h"
#include "ops/matrix/plans.h"

namespace foothill {
namespace {

struct ScaledSum : ComputesIn<int64_t, float, double, Complex64, Complex128> {
  static constexpr int kAttributes = 2;

  template <class T>
  T operator()(T x, T y, T addend, T alpha, T beta) const {
    return static_cast<T>(wrapping(alpha) * wrapping(x) * wrapping(y) +
                          wrapping(beta) * wrapping(addend));
  }
};

class Scales {
 public:
  // `dtype` is the one that the tensors promote to. For integers, a scale loses its fraction.
  Scales(const Scalar& beta, const Scalar& alpha, aclDataType dtype)
      : beta_(checked("beta", beta, dtype)), alpha_(checked("alpha", alpha, dtype)) {}

  bool reads_self() const { return !is(beta_, 0); }
  bool only_adds() const { return is(alpha_, 1) && (is(beta_, 0) || is(beta_, 1)); }

  // out = alpha * x * y + beta * self
  Work combine(const Operand& x, const Input& y, const Operand& self, const Operand& out) const {
    const Input addend = reads_self() ? Input(self) : Input(scalar_of(false));
    return not_in_place(map<ScaledSum>({x, y, addend, alpha_, beta_}, {out}));
  }

  // `work`, after telling the observers what it does with the indexed operands.
  Work announced(Work work, const Operand& self, const Operand& out) const {
    work.run = [self, out, reads = reads_self(), run = std::move(work.run)](const Task& task) {
      const auto announce = [&](const Operand& operand, Usage use) {
        operand.for_each_run([&](ByteRange bytes) { task.announce(operand.slot, bytes, use); });
      };
      if (any_observer() && reads) announce(self, Usage::kRead);
      run(task);
      if (any_observer() && out.access == Access::kScatter) announce(out, Usage::kWrite);
    };
    return work;
  }

 private:
  static bool is(const Scalar& scalar, double number) {
    return value_of<Complex128>(scalar) == number;
  }

  static Scalar checked(const char* name, const Scalar& scalar, aclDataType dtype) {
    const Category category = category_of(dtype);
    if (category != Category::kComplex) require_real(name, scalar, dtype);
    if (category >= Category::kFloat) return scalar;
    if (const auto number = value_of<double>(scalar); !std::isfinite(number)) {
      refuse("{} is {}, but it must be finite, as the tensors have dtype {}", name, number,
             name_of(dtype));
    }
    return converted(scalar, dtype == ACL_BOOL ? ACL_BOOL : ACL_INT64);
  }

  Scalar beta_;
  Scalar alpha_;
};

// The product goes through a temporary, a slab of its first axis at a time.
Work scale_in_slabs(const Factors& factors, const Scales& scales, aclDataType computes_in,
                    const Operand& addend, const Operand& out) {
  constexpr int64_t kSlabBytes = 4 << 20;
  // Each slab of rows reads the whole right factor.
  constexpr int64_t kLeastRows = 512;
  const int64_t length = out.dims[0];
  const int64_t fitting = kSlabBytes / bytes_of(computes_in) / (out.count() / length);
  const int64_t slabs = ceil_div(length, std::max(fitting, out.rank > 2 ? 1 : kLeastRows));
  const int64_t thickness = ceil_div(length, slabs);

  Steps steps;
  const Operand room = steps.temporary(narrowed(out, 0, 0, thickness).shape(), computes_in);
  const auto plan_slab = [=](int64_t slab) {
    const int64_t first = slab * thickness;
    const int64_t count = std::min(thickness, length - first);
    const Operand product = narrowed(room, 0, 0, count);
    return in_turn({factors.part(first, count).multiply_into(product),
                    scales.combine(product, scalar_of(true), narrowed(addend, 0, first, count),
                                   narrowed(out, 0, first, count))});
  };
  const Work first = plan_slab(0);
  steps.add(slabs == 1 ? first
                       : in_turn(slabs, first.nanoseconds * static_cast<double>(slabs), plan_slab));
  return steps.finish();
}

Work add_product(const Operand& self, const Operand& first, const Operand& second,
                 const Scalar& beta, const Scalar& alpha, Output result, int8_t cube_math_type) {
  check_cube_math_type(cube_math_type);
  const Factors factors(first, second);
  const Operand& out = factors.output(result, shared_type({&self, &first, &second}));
  const aclDataType dtype = shared_type({&self, &first, &second, &out});
  const Scales scales(beta, alpha, dtype);
  const Operand addend = broadcast_to(self, out);
  const bool needs_no_temporary =
      out.count() == 0 ||
      (scales.only_adds() && !(scales.reads_self() && factors.is_faster_alone(out, addend)));
  return scales.announced(needs_no_temporary
                              ? factors.multiply_into(out, scales.reads_self() ? &addend : nullptr)
                              : scale_in_slabs(factors, scales, computing_type(dtype), addend, out),
                          self, out);
}

void require_batches(const Operand& batch1, const Operand& batch2) {
  require_rank(batch1, 3, "[B, M, K]");
  require_rank(batch2, 3, "[B, K, N]");
}

// The sum of the products is one product, of the matrices laid side by side and end to end.
Work sum_of_products(const Operand& batch1, const Operand& batch2, const Operand& sum) {
  const aclDataType as = sum.dtype;
  return work_of({as, sum.dims[0],
                  Rows(batch1, Axes().add(batch1, 1), Axes().add(batch1, 0).add(batch1, 2), as),
                  std::make_shared<DenseFactor>(batch2, Axes().add(batch2, 0), 1, 2, as),
                  Rows::along_last_axes(sum, 1, as)});
}

// PyTorch's addr is its only scaled product that drops no fraction.
void require_whole_scale(const char* name, const Scalar& scale, aclDataType dtype) {
  const auto number = value_of<double>(scale);
  if (category_of(dtype) < Category::kFloat && number != std::floor(number)) {
    refuse("{} is {}, but it must be an integer, as the tensors have dtype {}", name, number,
           name_of(dtype));
  }
}

Operand transposed_if(const char* name, int64_t flag, const Operand& matrix) {
  if (flag != 0 && flag != 1) refuse("{} is {}, but must be 0 or 1", name, flag);
  require_rank(matrix, 2, "a matrix");
  return flag == 1 ? transposed(matrix) : matrix;
}

}  // namespace

Work plan_addmm(const Operand& self, const Operand& mat1, const Operand& mat2, const Scalar& beta,
                const Scalar& alpha, Output out, int8_t cube_math_type) {
  require_rank(mat1, 2, "[M, K]");
  require_rank(mat2, 2, "[K, N]");
  return add_product(self, mat1, mat2, beta, alpha, out, cube_math_type);
}

Work plan_inplace_addmm(const Operand& self_ref, const Operand& mat1, const Operand& mat2,
                        const Scalar& beta, const Scalar& alpha, int8_t cube_math_type) {
  return plan_addmm(self_ref, mat1, mat2, beta, alpha, self_ref, cube_math_type);
}

Work plan_gemm(const Operand& a, const Operand& b, const Operand& c, float alpha, float beta,
               int64_t trans_a, int64_t trans_b, Output out, int8_t cube_math_type) {
  return add_product(c, transposed_if("transA", trans_a, a), transposed_if("transB", trans_b, b),
                     scalar_of(beta), scalar_of(alpha), out, cube_math_type);
}

Work plan_baddbmm(const Operand& self, const Operand& batch1, const Operand& batch2,
                  const Scalar& beta, const Scalar& alpha, Output out, int8_t cube_math_type) {
  require_batches(batch1, batch2);
  return add_product(self, batch1, batch2, beta, alpha, out, cube_math_type);
}

Work plan_addbmm(const Operand& self, const Operand& batch1, const Operand& batch2,
                 const Scalar& beta, const Scalar& alpha, Output result, int8_t cube_math_type) {
  check_cube_math_type(cube_math_type);
  require_batches(batch1, batch2);
  require_shape(batch2, std::array{batch1.dims[0], batch1.dims[2], batch2.dims[2]},
                "for the batch and the depth of batch1");
  if (int64_t depth = 0; __builtin_mul_overflow(batch1.dims[0], batch1.dims[2], &depth)) {
    refuse("batch1 has shape {}, whose size overflows", list_text(batch1.shape()));
  }
  const Operand& out =
      result.with_shape(std::array{batch1.dims[1], batch2.dims[2]},
                        shared_type({&self, &batch1, &batch2}), "that of the product");
  const aclDataType dtype = shared_type({&self, &batch1, &batch2, &out});
  const Scales scales(beta, alpha, dtype);
  Steps steps;
  const Operand sum = steps.temporary(out.shape(), computing_type(dtype));
  steps.add(sum_of_products(batch1, batch2, sum));
  steps.add(scales.combine(sum, scalar_of(true), broadcast_to(self, out), out));
  return scales.announced(steps.finish(), self, out);
}

Work plan_addmv(const Operand& self, const Operand& mat, const Operand& vec, const Scalar& alpha,
                const Scalar& beta, Output out, int8_t cube_math_type) {
  require_rank(mat, 2, "[M, K]");
  require_rank(vec, 1, "[K]");
  return add_product(self, mat, vec, beta, alpha, out, cube_math_type);
}

Work plan_addr(const Operand& self, const Operand& vec1, const Operand& vec2, const Scalar& beta,
               const Scalar& alpha, Output result) {
  require_rank(vec1, 1, "[M]");
  require_rank(vec2, 1, "[N]");
  const aclDataType dtype = promoted(std::array<Input, 3>{self, vec1, vec2});
  const Operand& out =
      result.with_shape(std::array{vec1.dims[0], vec2.dims[0]}, dtype, "that of the outer product");
  require_whole_scale("beta", beta, dtype);
  require_whole_scale("alpha", alpha, dtype);
  const Scales scales(beta, alpha, dtype);
  return scales.announced(
      scales.combine(with_new_axis(vec1, 1), vec2, broadcast_to(self, out), out), self, out);
}

Work plan_inplace_addr(const Operand& self_ref, const Operand& vec1, const Operand& vec2,
                       const Scalar& beta, const Scalar& alpha) {
  return plan_addr(self_ref, vec1, vec2, beta, alpha, self_ref);
}

}  // namespace foothill
