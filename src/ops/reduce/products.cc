// Products of elements, which are kept in doubles or wrap around as 64-bit integers.
#include "loops/complex.h"
#include "loops/promotion.h"
#include "loops/reduce/float_fold.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/reduction.h"
#include "loops/wrapping.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

template <class T>
struct ProductOf {
  using In = std::tuple<T>;
  using Out = std::tuple<T>;
  using State = T;

  State identity() const { return 1; }
  State of(T value) const { return value; }
  State merge(State a, State b) const { return static_cast<T>(wrapping(a) * wrapping(b)); }
  Out finish(State product, int64_t /*count*/) const { return product; }
};

Work product_along(const Operand& self, const IntArray& dims, bool keep_dim, aclDataType dtype,
                   Output result) {
  const uint32_t axes = reduced_axes(self, dims);
  const Operand& out = reduced_output(result, self, axes, keep_dim, dtype);
  require_dtype_of_out(dtype, out);
  const Category category = category_of(dtype);
  if (category == Category::kBool) return plan_all(self, dims, keep_dim, out);
  if (category == Category::kInteger) return reduce(ProductOf<int64_t>(), {self}, axes, {out});
  if (category == Category::kFloat && computing_type(self.dtype) == ACL_FLOAT) {
    using Product = FloatFolder<FloatFold::kProduct>;
    return reduce(Product(), {self}, axes, {out}, Product::kNanosecondsPerElement);
  }
  return category == Category::kFloat ? reduce(ProductOf<double>(), {self}, axes, {out})
                                      : reduce(ProductOf<Complex128>(), {self}, axes, {out});
}

}  // namespace

Work plan_prod(const Operand& self, aclDataType dtype, Output out) {
  return product_along(self, {}, false, dtype, out);
}

Work plan_prod_dim(const Operand& self, int64_t dim, bool keep_dim, aclDataType dtype, Output out) {
  return product_along(self, {dim}, keep_dim, dtype, out);
}

}  // namespace foothill
