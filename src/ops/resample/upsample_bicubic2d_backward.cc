// The one resizing operator that has rules for each chip.
#include <algorithm>
#include <cmath>

#include "base/report.h"
#include "loops/elementwise/copy.h"
#include "ops/resample/image.h"
#include "ops/resample/plans.h"
#include "ops/resample/resize.h"
#include "runtime/findings.h"

namespace foothill {
namespace {

using enum ChipFamily;

void warn_if_not_deterministic(const Rules& rules, const View& source, const View& target) {
  const auto ratio = [&](ImageAxis axis) {
    return static_cast<double>(target.dims[axis]) / static_cast<double>(source.dims[axis]);
  };
  const auto width = static_cast<double>(target.dims[kWidth]);
  const double rows = static_cast<double>(target.count()) / width;
  if (width > 130000 || ratio(kHeight) > 50 || (ratio(kWidth) > 50 && rows > width * 0.5) ||
      (ratio(kHeight) < 0.02 && ratio(kWidth) < 0.02 && rows > width * 10000)) {
    print_first_of_kind(
        {Severity::kWarning, "not-deterministic",
         text("aclnnUpsampleBicubic2dBackward: ACL_OPT_DETERMINISTIC is on, but {} has no "
              "deterministic kernel for gradOut {} and gradInput {}",
              rules.chip->name, list_text(source.shape()), list_text(target.shape()))});
  }
}

// A scale that was worked out from the sizes may have been rounded either way.
void warn_if_contradicted(const char* name, double scale, int64_t input, int64_t output) {
  constexpr double kRounding = 1e-6;
  const double product = static_cast<double>(input) * scale;
  const auto size = static_cast<double>(output);
  if (!(scale > 0) ||
      (size >= std::floor(product * (1 - kRounding)) && size <= product * (1 + kRounding)))
    return;
  report_finding(Check::kDeviceHazard,
                 text("{} is {}, which takes a size of {} to {}, but outputSize has {}\na device "
                      "needs the two to agree: pass a scale of 0 to go by the sizes",
                      name, scale, input, std::floor(product), output));
}

}  // namespace

Work plan_upsample_bicubic2d_backward(const Rules& rules, const Operand& grad_out,
                                      const IntArray& output_size, const IntArray& input_size,
                                      bool align_corners, double scales_h, double scales_w,
                                      Output result) {
  const Operand& grad_input =
      checked_gradient(grad_out, output_size, input_size, result, rules.follows_pytorch() ? 0 : 1);
  require_same_dtype(grad_input, grad_out);
  const Operand source = channels_first(grad_out);
  const Operand target = channels_first(grad_input);
  if (rules.deterministic && rules.chip_is_in({kA2, kA3})) {
    warn_if_not_deterministic(rules, source, target);
  }
  if (source.dims == target.dims) return plan_copy(grad_out, grad_input);
  if (is_checked(Check::kDeviceHazard) && !align_corners) {
    warn_if_contradicted("scalesH", scales_h, target.dims[kHeight], source.dims[kHeight]);
    warn_if_contradicted("scalesW", scales_w, target.dims[kWidth], source.dims[kWidth]);
  }
  return resize_backward({Filter::kBicubic, align_corners, scales_h, scales_w}, grad_out,
                         grad_input);
}

}  // namespace foothill
