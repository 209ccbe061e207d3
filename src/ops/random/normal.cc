#include <array>
#include <cmath>
#include <numbers>

#include "base/arithmetic.h"
#include "loops/matrix/shared_type.h"
#include "loops/promotion.h"
#include "opbase/steps.h"
#include "ops/random/parameter.h"
#include "ops/random/plans.h"

namespace foothill {
namespace {

constexpr double kNormalNanoseconds = 3;

double* standard_normals(const Stretch& stretch, const Generator& generator, int64_t each) {
  auto* values = stretch.results<double>();
  random_kernels().to_normal(stretch.draws(generator, each),
                             ceil_div(stretch.count() * each, kDrawGroup), values);
  return values;
}

// Each part of a complex result has `mean`. If there are `shifts`, they are added.
Work normals_around(const Operand& result, double mean, double deviation,
                    const Generator& generator, const Operand* shifts = nullptr) {
  if (std::isnan(deviation) || deviation < 0) {
    refuse("std is {}, but must be at least 0", deviation);
  }
  const int64_t parts = category_of(result.dtype) == Category::kComplex ? 2 : 1;
  // The parts of a complex number share its variance.
  const double factor = parts == 2 ? deviation / std::numbers::sqrt2 : deviation;
  const aclDataType as = parts == 2 ? ACL_COMPLEX128 : ACL_DOUBLE;
  const Rows out = in_order(result, as);
  const auto shift_rows = shifts != nullptr ? std::optional(in_order(*shifts, as)) : std::nullopt;
  return map_stretches(result.count(), kNormalNanoseconds, [=](const Stretch& stretch) {
    double* values = standard_normals(stretch, generator, parts);
    for (int64_t i = 0; i < stretch.count() * parts; ++i) values[i] = mean + factor * values[i];
    if (shift_rows) {
      const auto* added = stretch.read<double>(*shift_rows);
      for (int64_t i = 0; i < stretch.count() * parts; ++i) values[i] += added[i];
    }
    stretch.write_results(out);
  });
}

Work normals_spread_by(const Operand& deviation_tensor, const Operand& result,
                       const DistributionParameter& mean, const Generator& generator) {
  const DistributionParameter deviation(deviation_tensor, result);
  const Rows out = in_order(result, ACL_DOUBLE);
  const auto fill = [=](const Stretch& stretch) {
    const double* means = mean.read(stretch, Stretch::kFirstArea);
    const double* deviations = deviation.read(stretch, Stretch::kSecondArea);
    double* values = standard_normals(stretch, generator, 1);
    for (int64_t i = 0; i < stretch.count(); ++i) values[i] = means[i] + deviations[i] * values[i];
    stretch.write_results(out);
  };
  return in_turn({check_elements(deviation_tensor, 0, HUGE_VAL, "at least 0"),
                  map_stretches(result.count(), kNormalNanoseconds, fill)});
}

}  // namespace

Work plan_inplace_normal(const Operand& self_ref, float mean, float std, int64_t seed,
                         int64_t offset) {
  return normals_around(self_ref, mean, std, {seed, offset});
}

Work plan_inplace_normal_tensor(const Operand& self_ref, float mean, float std,
                                const Operand& seed_tensor, const Operand& offset_tensor,
                                int64_t offset) {
  return normals_around(self_ref, mean, std, {seed_tensor, offset_tensor, offset});
}

Work plan_normal_float_float(float mean, float std, int64_t seed, int64_t offset,
                             const Operand& out) {
  return normals_around(out, mean, std, {seed, offset});
}

Work plan_normal_tensor_float(const Operand& mean, float std, int64_t seed, int64_t offset,
                              Output out) {
  const Operand& result = out.like(mean);
  require_same_category(result, mean);
  return normals_around(result, 0, std, {seed, offset}, &mean);
}

Work plan_normal_float_tensor(float mean, const Operand& std, int64_t seed, int64_t offset,
                              Output out) {
  return normals_spread_by(std, out.like(std), DistributionParameter(mean), {seed, offset});
}

Work plan_normal_tensor_tensor(const Operand& mean, const Operand& std, int64_t seed,
                               int64_t offset, Output out) {
  const Operand& result = out.with_shape(broadcast_shape(std::array{&mean, &std}).shape(),
                                         mean.dtype, "to which mean and std broadcast");
  return normals_spread_by(std, result, {mean, result}, {seed, offset});
}

}  // namespace foothill
