// The loops are plain, and the compiler vectorises them for each target.
#include "kernels/one_hot.h"

#include <cstring>
#include <limits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/one_hot.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// This much is cleared at a time, and is still in the first cache when its elements are set.
constexpr int64_t kStretchBytes = 8 << 10;

template <class Target>
HWY_INLINE bool read_classes(const NllInputs in, const std::byte* targets, int64_t stride,
                             int64_t count, int64_t* __restrict hot) {
  int64_t changed = 0;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t target = load_unaligned<Target>(targets + i * stride);
    const int64_t ignored = -static_cast<int64_t>(target == in.ignore_index);
    const int64_t clamped = std::max<int64_t>(0, std::min(target, in.classes - 1));
    changed |= (clamped ^ target) & ~ignored;
    hot[i] = clamped | ignored;
  }
  return changed != 0;
}

template <class Target>
bool classes_of(const NllInputs& in, int64_t first_row, int64_t count, int64_t* hot) {
  const std::byte* targets = in.targets + first_row * in.target_stride;
  return in.target_stride == sizeof(Target)
             ? read_classes<Target>(in, targets, sizeof(Target), count, hot)
             : read_classes<Target>(in, targets, in.target_stride, count, hot);
}

// Where samples are adjacent, each element is written once.
template <class Code>
void write_class_by_class(const OneHot all) {
  Code hot[kOneHotSamples];
  Code values[kOneHotSamples];
  for (int64_t i = 0; i < all.count; ++i) hot[i] = static_cast<Code>(all.hot[i]);
  std::memcpy(values, all.values, all.count * sizeof(Code));
  for (int64_t index = 0; index < all.classes; ++index) {
    const auto which = static_cast<Code>(index);
    std::byte* out = all.out + index * all.class_stride;
    for (int64_t i = 0; i < all.count; ++i) {
      store_unaligned<Code>(values[i] & -static_cast<Code>(hot[i] == which),
                            out + i * sizeof(Code));
    }
  }
}

template <class Code>
void clear(const OneHot& all, std::byte* out, int64_t samples) {
  constexpr int64_t kSize = sizeof(Code);
  if (all.class_stride == kSize && all.sample_stride == all.classes * kSize) {
    std::memset(out, 0, samples * all.sample_stride);
    return;
  }
  for (int64_t i = 0; i < samples; ++i) {
    for (int64_t which = 0; which < all.classes; ++which) {
      store_unaligned(Code{0}, out + i * all.sample_stride + which * all.class_stride);
    }
  }
}

template <class Code>
void write(const OneHot& given) {
  const OneHot all = given;
  constexpr int64_t kSize = sizeof(Code);
  if (!all.already_zero && all.sample_stride == kSize &&
      static_cast<uint64_t>(all.classes) < std::numeric_limits<Code>::max()) {
    return write_class_by_class<Code>(all);
  }
  const int64_t stretch =
      all.already_zero ? all.count : ceil_div(kStretchBytes, all.classes * kSize);
  std::byte nowhere[kSize];  // Saves a branch, as ignored samples are often scattered.
  for (int64_t first = 0; first < all.count; first += stretch) {
    const int64_t end = std::min(all.count, first + stretch);
    if (!all.already_zero) clear<Code>(all, all.out + first * all.sample_stride, end - first);
    for (int64_t i = first; i < end; ++i) {
      const int64_t hot = all.hot[i];
      std::byte* place =
          hot < 0 ? nowhere : all.out + i * all.sample_stride + hot * all.class_stride;
      store_unaligned(load_unaligned<Code>(all.values + i * kSize), place);
    }
  }
}

OneHotKernels kernels_for(int bits, aclDataType targets) {
  return {targets == ACL_INT32 ? classes_of<int32_t> : classes_of<int64_t>,
          bits == 16 ? write<uint16_t> : write<uint32_t>};
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

OneHotKernels one_hot_kernels(int bits, aclDataType targets) {
  OneHotKernels kernels = FOOTHILL_DISPATCH(kernels_for)(bits, targets);
  // These two are rare, so they are built for one SIMD target only.
  if (targets == ACL_UINT8) kernels.classes_of = N_SCALAR::classes_of<uint8_t>;
  if (bits == 64) kernels.write = N_SCALAR::write<uint64_t>;
  return kernels;
}

}  // namespace foothill
#endif
