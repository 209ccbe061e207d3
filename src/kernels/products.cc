#include "kernels/products.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int64_t kWidth = kLanes;

void split_nibbles(const int8_t* __restrict pairs, int64_t rows, int64_t columns,
                   int8_t* __restrict codes) {
  for (int64_t row = 0; row < rows; ++row, pairs += columns, codes += 2 * columns) {
    for (int64_t i = 0; i < columns; ++i) {
      const auto both = static_cast<uint8_t>(pairs[i] ^ 0x88);
      codes[i] = static_cast<int8_t>((both & 15) - 8);
      codes[columns + i] = static_cast<int8_t>((both >> 4) - 8);
    }
  }
}

void dequantise(const int8_t* codes, int64_t rows, int64_t columns, const float* offsets,
                const float* scales, float* out) {
  const Floats d;
  int64_t i = 0;
  for (; i + kWidth <= columns; i += kWidth) {
    const VFloat offset = offsets != nullptr ? hn::LoadU(d, offsets + i) : hn::Zero(d);
    const VFloat scale = hn::LoadU(d, scales + i);
    for (int64_t at = i; at < rows * columns; at += columns) {
      const VInt code =
          load_widened<int8_t>(Ints(), reinterpret_cast<const std::byte*>(codes + at));
      hn::StoreU((hn::ConvertTo(d, code) + offset) * scale, d, out + at);
    }
  }
  for (; i < columns; ++i) {
    for (int64_t at = i; at < rows * columns; at += columns) {
      out[at] = (static_cast<float>(codes[at]) + (offsets != nullptr ? offsets[i] : 0)) * scales[i];
    }
  }
}

ProductKernels functions() { return {split_nibbles, dequantise}; }

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

ProductKernels product_kernels() { return FOOTHILL_DISPATCH(functions)(); }

}  // namespace foothill
#endif
