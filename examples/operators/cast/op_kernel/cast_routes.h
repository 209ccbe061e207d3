// How each kernel class gets from one type to another. The vector unit's Cast joins only some
// pairs, so most classes go by way of scratch buffers.
#ifndef CAST_ROUTES_H_
#define CAST_ROUTES_H_

#include "kernel_operator.h"

namespace casting {

using namespace AscendC;

template <typename T>
constexpr bool kIsReal = !std::is_integral_v<T>;

// Vector calls do not take bool, so its bytes are handled as uint8_t.
template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

// A class has only the buffers that kNarrowBuffers and kWideBuffers give it.
struct Scratch {
  TBuf<TPosition::VECCALC> narrow[3];
  TBuf<TPosition::VECCALC> wide;
};

// One Cast, of a pair that the vector unit has.
template <typename To, typename From>
__aicore__ inline void Step(const LocalTensor<To>& y, const LocalTensor<From>& x, int32_t count) {
  if constexpr (kIsReal<From> && !kIsReal<To>) {
    Cast(y, x, RoundMode::CAST_TRUNC, count);
  } else if constexpr (std::is_same_v<From, int64_t> && kIsReal<To>) {
    Cast(y, x, RoundMode::CAST_ROUND, count);
  } else if constexpr (kIsReal<To> && sizeof(To) <= sizeof(From)) {
    Cast(y, x, RoundMode::CAST_RINT, count);
  } else {
    Cast(y, x, RoundMode::CAST_NONE, count);
  }
}

// ceil(min(|x|, 1)) is 0 for a zero and 1 for any other number. Both change `x`.
__aicore__ inline void ToBool(const LocalTensor<uint8_t>& y, const LocalTensor<half>& x,
                              int32_t count) {
  Abs(x, x, count);
  Mins(x, x, static_cast<half>(1.0F), count);
  Cast(y, x, RoundMode::CAST_CEIL, count);
}
__aicore__ inline void ToBool(const LocalTensor<uint8_t>& y, const LocalTensor<float>& x,
                              const LocalTensor<half>& spare, int32_t count) {
  Abs(x, x, count);
  Cast(spare, x, RoundMode::CAST_CEIL, count);  // Upward, so that a tiny number does not vanish.
  ToBool(y, spare, count);
}

// Keeps the low byte, where Cast would saturate. It changes `x`, and `mask` may be `spare`.
template <typename To>
__aicore__ inline void Wrap(const LocalTensor<To>& y, const LocalTensor<int16_t>& x,
                            const LocalTensor<int16_t>& mask, const LocalTensor<half>& spare,
                            int32_t count) {
  Duplicate(mask, static_cast<int16_t>(255), count);
  And(x, x, mask, count);
  if constexpr (std::is_same_v<To, int8_t>) {  // 128 to 255 become -128 to -1.
    Adds(x, x, static_cast<int16_t>(128), count);
    And(x, x, mask, count);
    Adds(x, x, static_cast<int16_t>(-128), count);
  }
  Step(spare, x, count);
  Step(y, spare, count);
}

// Classes 1 to 7. `To` may be bool, and `x` may be changed.
template <int32_t kClass, typename To, typename From>
__aicore__ inline void Convert(const LocalTensor<Stored<To>>& y, const LocalTensor<From>& x,
                               Scratch& scratch, int32_t count) {
  constexpr bool kToBool = std::is_same_v<To, bool>;
  auto& narrow = scratch.narrow;

  if constexpr (kClass == 1) {  // At once.
    if constexpr (kToBool) {
      ToBool(y, x, count);
    } else {
      Step(y, x, count);
    }

  } else if constexpr (kClass == 2) {  // By way of a 32-bit type.
    using Middle = std::conditional_t<sizeof(From) == 8 && !kIsReal<To>, int32_t, float>;
    const LocalTensor<Middle> middle = scratch.wide.Get<Middle>();
    Step(middle, x, count);
    Step(y, middle, count);

  } else if constexpr (kClass == 3) {  // From 16 bits to a byte, or from 32 to bool.
    const LocalTensor<int16_t> whole = narrow[0].Get<int16_t>();
    const LocalTensor<half> real = narrow[1].Get<half>();
    if constexpr (std::is_same_v<From, float>) {
      ToBool(y, x, real, count);
    } else if constexpr (std::is_same_v<From, int32_t>) {
      Step(whole, x, count);
      Step(real, whole, count);
      ToBool(y, real, count);
    } else if constexpr (std::is_same_v<From, half>) {
      Step(whole, x, count);
      Wrap(y, whole, narrow[1].Get<int16_t>(), real, count);
    } else {
      Wrap(y, x, whole, real, count);
    }

  } else if constexpr (kClass == 4) {  // From 32 bits to a byte.
    Step(narrow[0].Get<int16_t>(), x, count);
    Wrap(y, narrow[0].Get<int16_t>(), narrow[1].Get<int16_t>(), narrow[2].Get<half>(), count);

  } else if constexpr (kClass == 5) {  // By way of half.
    const LocalTensor<half> real = narrow[0].Get<half>();
    Step(real, x, count);
    Convert<1, To>(y, real, scratch, count);

  } else if constexpr (kClass == 6) {  // By way of half and a 32-bit type.
    const LocalTensor<half> real = narrow[0].Get<half>();
    if constexpr (kToBool) {
      Step(scratch.wide.Get<float>(), x, count);
      ToBool(y, scratch.wide.Get<float>(), real, count);
    } else {
      Step(real, x, count);
      Convert<2, To>(y, real, scratch, count);
    }

  } else {  // To int32_t, and from there to a byte.
    static_assert(kClass == 7);
    Step(scratch.wide.Get<int32_t>(), x, count);
    Convert<4, To>(y, scratch.wide.Get<int32_t>(), scratch, count);
  }
}

}  // namespace casting

#endif
