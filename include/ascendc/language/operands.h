// How the typed layer describes its arguments to the library. None of it is a promise to users.
#pragma once

#include "ascendc/language/modes.h"
#include "ascendc/language/numbers.h"

namespace foothill::kernel {

// Takes any integer at its full width, so that the rules see what the author wrote.
struct Whole {
  template <class Number, class = decltype(static_cast<int64_t>(std::declval<Number>())),
            class = std::enable_if_t<!std::is_pointer_v<Number>>>
  constexpr Whole(Number number) : value(static_cast<int64_t>(number)) {}
  int64_t value;
};

enum class Type : uint8_t {
  kBool,
  kInt4,
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kHalf,
  kBfloat16,
  kFloat,
  kDouble,
  kFloat8E4M3,
  kFloat8E5M2,
  kFloat8E8M0,
  kHiFloat8,
  kFloat4E2M1,
  kFloat4E1M2,
  kOther,
};

struct Element {
  Type type;
  int32_t bits;
};

template <class Qualified>
constexpr Element element_of() {
  using T = std::remove_cv_t<Qualified>;
  constexpr int32_t kBits = 8 * sizeof(T);
  if (std::is_same_v<T, bool>) return {Type::kBool, kBits};
  if (std::is_same_v<T, int4b_t>) return {Type::kInt4, 4};
  if (std::is_same_v<T, half>) return {Type::kHalf, kBits};
  if (std::is_same_v<T, bfloat16_t>) return {Type::kBfloat16, kBits};
  if (std::is_same_v<T, float>) return {Type::kFloat, kBits};
  if (std::is_same_v<T, double>) return {Type::kDouble, kBits};
  if (!std::is_integral_v<T>) return {Type::kOther, kBits};
  const int place = 2 * __builtin_ctz(kBits / 8) + (std::is_signed_v<T> ? 0 : 1);
  return {static_cast<Type>(static_cast<int>(Type::kInt8) + place), kBits};
}

template <class T>
inline constexpr Element kElementOf = element_of<T>();

// A place in a core's own memory.
struct Local {
  int64_t address = 0;
  int64_t bytes = 0;   // What GetSize reports. Accesses are held to the buffer, not to this.
  int64_t buffer = 0;  // 0: none.
  int64_t lease = 0;   // Which AllocTensor of a queue's buffer this comes from.
};

// A place in global memory. `base`, as SetGlobalBuffer had it, decides whose bounds apply.
struct Global {
  const void* base = nullptr;
  const void* address = nullptr;
};

// One side of a copy, or a matrix.
struct Place {
  Element element;
  bool is_global;
  Local local;
  Global global;
};

// An operand of a vector call: a tensor with its strides in blocks, or one value for every lane.
struct Operand {
  Element element = {Type::kOther, 0};
  Local tensor = {};
  int64_t block_stride = 1;
  int64_t repeat_stride = 8;
  bool is_scalar = false;
  uint64_t scalar_bits = 0;
};

// A number of any type, converted to a tensor's. A parameter of this type takes no part in
// deducing that.
template <class T>
struct ScalarOfType {
  using Parameter = ScalarOfType;

  template <class Number, class = decltype(static_cast<T>(std::declval<Number>()))>
  FOOTHILL_INLINE ScalarOfType(Number number) : value(static_cast<T>(number)) {}

  FOOTHILL_INLINE uint64_t bits() const {
    uint64_t result = 0;
    __builtin_memcpy(&result, &value, sizeof(T) < sizeof(result) ? sizeof(T) : sizeof(result));
    return result;
  }
  FOOTHILL_INLINE Operand operand() const { return {kElementOf<T>, {}, 1, 8, true, bits()}; }

  T value;
};

template <class T>
using Scalar = typename ScalarOfType<T>::Parameter;

// A repeat form's mask: a number of lanes, or an array with a bit for each.
struct Mask {
  template <class Number, class = std::enable_if_t<std::is_constructible_v<Whole, Number>>>
  constexpr Mask(Number number) : lanes(Whole(number).value) {}
  constexpr Mask(const uint64_t* words) : bits(words) {}

  int64_t lanes = 0;
  const uint64_t* bits = nullptr;
};

// Which lanes a vector call works on.
struct Extent {
  enum Form : uint8_t { kCount, kRepeat, kRepeatWithCoresMask };

  Form form;
  Mask mask;  // In the count form, the count.
  int64_t repeat;
};

constexpr Extent counted(Whole count) { return {Extent::kCount, count.value, 1}; }

constexpr Extent repeated(bool sets_mask, Mask mask, Whole repeat) {
  return {sets_mask ? Extent::kRepeat : Extent::kRepeatWithCoresMask, mask, repeat.value};
}

}  // namespace foothill::kernel

// The typed layer's short name for all this. It is odd so that it meets no name of an author's.
namespace fhk = foothill::kernel;
