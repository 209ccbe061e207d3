// Layer and RMS norms, whose sets are the last axes.
#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "loops/float_or_double.h"
#include "loops/promotion.h"
#include "ops/norm/complex_rms_norm.h"
#include "ops/norm/normalisation.h"
#include "ops/norm/plans.h"
#include "ops/norm/shapes.h"

namespace foothill {
namespace {

std::optional<Statistic> statistic(const Operand* operand, const Rows& x) {
  if (operand == nullptr) return std::nullopt;
  check_statistic(*operand, x.rows().count());
  return Statistic(*operand);
}

bool is_complex(const Operand& operand) { return category_of(operand.dtype) == Category::kComplex; }

void require_complex(const Operand& operand) {
  if (!is_complex(operand)) {
    throw Error::of_dtype(text("{} has dtype {}, but it must be complex, as another tensor is",
                               operand.name, name_of(operand.dtype)));
  }
}

// One that is made keeps the last axes with length 1, and is FLOAT for a 16-bit input too.
const Operand* statistic_of_last_axes(Output output, const Operand& x, int axes,
                                      aclDataType dtype) {
  if (!output) return nullptr;
  auto dims = x.dims;
  std::fill_n(dims.begin() + x.rank - axes, axes, 1);
  return &output.given_or(std::span(dims).first(x.rank), computing_type(dtype));
}

std::optional<Rows> one_row(const Operand* operand, std::span<const int64_t> shape,
                            aclDataType type) {
  if (operand == nullptr) return std::nullopt;
  require_shape(*operand, shape, "which is normalizedShape");
  return Rows::along(*operand, Axes::kAll, type);
}

// `addend` and `sum` are both given, or neither is.
Work plan_root_mean_square(const Operand& x, const Operand* addend, const Operand& gamma,
                           double eps, Output result, Output rstd_out, Output sum) {
  const int axes = check_last_axes(x, "the shape of gamma", gamma.shape());
  const aclDataType dtype = addend != nullptr ? common_type(x.dtype, addend->dtype) : x.dtype;
  const Operand* x_sum = sum ? &sum.like(x, dtype) : nullptr;
  const Operand& y = result.like(x, dtype);
  const Operand* rstd = statistic_of_last_axes(rstd_out, x, axes, dtype);
  if (is_complex(x) || is_complex(gamma) || is_complex(y) || is_complex(*rstd)) {
    for (const Operand* operand : {&x, &y, rstd}) require_complex(*operand);
    check_statistic(*rstd, Axes::of(x, ~(Axes::kAll << (x.rank - axes))).count());
    return complex_rms_norm(x, gamma, eps, y, *rstd);
  }
  const aclDataType type = float_or_double({&x, addend, &gamma, &y, rstd, x_sum});
  const auto rows_of = [&](const Operand& operand) {
    return Rows::along_last_axes(operand, axes, type);
  };
  auto job = std::make_shared<Normalisation>(type, rows_of(x), rows_of(y), false, eps);
  job->weight = rows_of(gamma);
  job->rstd = statistic(rstd, job->x);
  if (addend != nullptr) job->addend = rows_of(*addend);
  if (x_sum != nullptr) job->x_sum = rows_of(*x_sum);
  return normalise_rows(std::move(job));
}

}  // namespace

Work plan_layer_norm(const Operand& input, const IntArray& normalized_shape, const Operand* weight,
                     const Operand* bias, double eps, Output result, Output mean_out,
                     Output rstd_out) {
  const int axes = check_last_axes(input, "normalizedShape", normalized_shape);
  const Operand& out = result.like(input);
  const Operand* mean = statistic_of_last_axes(mean_out, input, axes, input.dtype);
  const Operand* rstd = statistic_of_last_axes(rstd_out, input, axes, input.dtype);
  const aclDataType type = float_or_double({&input, weight, bias, &out, mean, rstd});
  auto job = std::make_shared<Normalisation>(type, Rows::along_last_axes(input, axes, type),
                                             Rows::along_last_axes(out, axes, type), true, eps);
  job->weight = one_row(weight, normalized_shape, type);
  job->bias = one_row(bias, normalized_shape, type);
  job->mean = statistic(mean, job->x);
  job->rstd = statistic(rstd, job->x);
  return normalise_rows(std::move(job));
}

Work plan_fast_layer_norm(const Operand& input, const IntArray& normalized_shape,
                          const Operand* weight, const Operand* bias, double eps, Output out,
                          Output mean, Output rstd) {
  return plan_layer_norm(input, normalized_shape, weight, bias, eps, out, mean, rstd);
}

Work plan_rms_norm(const Operand& x, const Operand& gamma, double eps, Output y, Output rstd) {
  return plan_root_mean_square(x, nullptr, gamma, eps, y, rstd, {});
}

Work plan_add_rms_norm(const Operand& x1, const Operand& x2, const Operand& gamma, double eps,
                       Output y, Output rstd, Output x_sum) {
  require_same_shape(x2, x1);
  return plan_root_mean_square(x1, &x2, gamma, eps, y, rstd, x_sum);
}

}  // namespace foothill
