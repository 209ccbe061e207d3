#include "kernels/true_flags.h"

#include <bit>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/true_flags.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr size_t kWordFlags = 64;

// A bit for each of the flags from `first` on, up to a word's worth.
HWY_INLINE uint64_t word_of_flags(std::span<const uint8_t> flags, size_t first) {
  uint64_t word = 0;
  if (flags.size() - first < kWordFlags) {
    for (size_t i = first; i < flags.size(); ++i) word |= uint64_t{flags[i] != 0} << (i - first);
    return word;
  }
  const hn::ScalableTag<uint8_t> d;
  for (size_t i = 0; i < kWordFlags; i += hn::Lanes(d)) {
    uint64_t zeros = 0;
    hn::StoreMaskBits(d, hn::Eq(hn::LoadU(d, flags.data() + first + i), hn::Zero(d)),
                      reinterpret_cast<uint8_t*>(&zeros));
    word |= zeros << i;
  }
  return ~word;
}

int64_t count_flags(std::span<const uint8_t> flags) {
  int64_t count = 0;
  for (size_t first = 0; first < flags.size(); first += kWordFlags) {
    count += static_cast<int64_t>(hwy::PopCount(word_of_flags(flags, first)));
  }
  return count;
}

int64_t list_flags(std::span<const uint8_t> flags, int64_t* places) {
  int64_t count = 0;
  for (size_t first = 0; first < flags.size(); first += kWordFlags) {
    for (uint64_t word = word_of_flags(flags, first); word != 0; word &= word - 1) {
      places[count++] = static_cast<int64_t>(first) + std::countr_zero(word);
    }
  }
  return count;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

int64_t count_true(std::span<const uint8_t> flags) { return FOOTHILL_DISPATCH(count_flags)(flags); }

int64_t list_true(std::span<const uint8_t> flags, int64_t* places) {
  return FOOTHILL_DISPATCH(list_flags)(flags, places);
}

}  // namespace foothill
#endif
