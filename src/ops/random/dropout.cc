#include "kernels/dropout.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "loops/float_or_double.h"
#include "opbase/steps.h"
#include "ops/random/plans.h"
#include "ops/random/stretches.h"

namespace foothill {
namespace {

constexpr int64_t kMaskPaddingBits = 128;

const Operand& mask_for(int64_t elements, Output mask) {
  const int64_t bytes = ceil_div(elements, kMaskPaddingBits) * (kMaskPaddingBits / 8);
  return mask.with_shape(std::array{bytes}, ACL_UINT8,
                         "which has a bit for each element, rounded up to 128 bits");
}

Work draw_mask(const Operand& mask, double probability, const Generator& generator) {
  constexpr int64_t kGroupBytes = kKeepBitGroup / 8;
  const Rows out = in_order(mask, ACL_UINT8);
  return map_stretches(mask.count(), 4, [=](const Stretch& stretch) {
    random_kernels().keep_bits(generator.stream(stretch.scratch().task()),
                               stretch.first() / kGroupBytes, stretch.count() / kGroupBytes,
                               drop_threshold(probability), stretch.results<uint8_t>());
    stretch.write_results(out);
  });
}

Work mask_of_shape(const IntArray& shape, double probability, aclDataType probability_type,
                   const Generator& generator, Output out) {
  require_probability("prob", probability);
  if (bits_of(probability_type) == 0) {
    refuse("probDataType is {}, but must be a type of numbers", name_of(probability_type));
  }
  int64_t elements = std::ranges::count(shape, 0) > 0 ? 0 : 1;
  for (const int64_t length : shape) {
    if (length < 0 || __builtin_mul_overflow(elements, length, &elements)) {
      refuse("shape is {}, which no tensor can have", list_text(shape));
    }
  }
  return draw_mask(mask_for(elements, out), probability, generator);
}

template <class T>
Work scale_kept_in(const Operand& self, const Operand& mask, double scale, const Operand& result) {
  const Rows values = in_order(self, kDTypeOf<T>);
  const Rows bytes = in_order(mask, ACL_UINT8);
  const Rows out = in_order(result, kDTypeOf<T>);
  return map_stretches(self.count(), 0.5, [=](const Stretch& stretch) {
    const Tile own_bytes{0, 1, stretch.first() / 8, ceil_div<int64_t>(stretch.count(), 8)};
    const auto* bits = bytes.read<uint8_t>(stretch.scratch(), own_bytes, Stretch::kSecondArea);
    apply_dropout(stretch.read<T>(values), stretch.count(), bits, 0, static_cast<T>(scale),
                  stretch.results<T>());
    stretch.write_results(out);
  });
}

Work scale_kept(const Operand& self, const Operand& mask, double scale, const Operand& result) {
  if (mask.count() < ceil_div<int64_t>(self.count(), 8)) {
    refuse("{} has {} bytes, but it must have a bit for each of the {} elements of {}", mask.name,
           mask.count(), self.count(), self.name);
  }
  return float_or_double({&self, &result}) == ACL_DOUBLE
             ? scale_kept_in<double>(self, mask, scale, result)
             : scale_kept_in<float>(self, mask, scale, result);
}

double scale_for(double probability) { return probability == 1 ? 0 : 1 / (1 - probability); }

Work draw_and_drop(const Operand& input, double probability, const Generator& generator, Output out,
                   Output mask_out) {
  require_probability("p", probability);
  const Operand& mask = mask_for(input.count(), mask_out);
  return in_turn({draw_mask(mask, probability, generator),
                  scale_kept(input, mask, scale_for(probability), out.like(input))});
}

}  // namespace

Work plan_dropout_gen_mask_v2(const IntArray& shape, double prob, int64_t seed, int64_t offset,
                              aclDataType prob_data_type, Output out) {
  return mask_of_shape(shape, prob, prob_data_type, {seed, offset}, out);
}

Work plan_dropout_gen_mask(const IntArray& shape, double prob, int64_t seed, int64_t offset,
                           Output out) {
  return mask_of_shape(shape, prob, ACL_DOUBLE, {seed, offset}, out);
}

Work plan_dropout_gen_mask_v2_tensor(const IntArray& shape, double prob, const Operand& seed_tensor,
                                     const Operand& offset_tensor, int64_t offset,
                                     aclDataType prob_data_type, Output out) {
  return mask_of_shape(shape, prob, prob_data_type, {seed_tensor, offset_tensor, offset}, out);
}

Work plan_dropout_do_mask(const Operand& self, const Operand& mask, double prob, Output out) {
  require_probability("prob", prob);
  return scale_kept(self, mask, scale_for(prob), out.like(self));
}

Work plan_dropout_v3(const Operand& input, double p, int64_t seed, int64_t offset, Output out,
                     Output mask_out) {
  return draw_and_drop(input, p, {seed, offset}, out, mask_out);
}

Work plan_dropout_v3_tensor(const Operand& input, double p, const Operand& seed_tensor,
                            const Operand& offset_tensor, int64_t offset, Output out,
                            Output mask_out) {
  return draw_and_drop(input, p, {seed_tensor, offset_tensor, offset}, out, mask_out);
}

Work plan_dropout_v3_grad(const Operand& grad_output, const Operand& mask, double scale,
                          Output out) {
  return scale_kept(grad_output, mask, scale, out.like(grad_output));
}

}  // namespace foothill
