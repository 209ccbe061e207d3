// The 950's vector and mask registers, and the functions that work on them.
#pragma once

#include "ascendc/language/ascend950/small_floats.h"
#include "ascendc/language/rows.h"
#include "ascendc/language/simulator.h"

namespace foothill::kernel {

constexpr int kRegisterBytes = 256;

// Every type of register has this layout, since authors cast one to another. There is room for a
// pair of registers. A mask has one bit for each byte of a register.
struct Register {
  std::byte data[2 * kRegisterBytes];
  std::byte shadow[2 * kRegisterBytes];
  uint16_t origin;
  bool is_set = false;  // If not, the rest has no value yet.
};

// A register as lanes of one type, or with no register one value for every lane. Two values of a
// 4-bit type share a lane.
struct Lanes {
  Register* held = nullptr;
  Element element = {Type::kOther, 0};
  int count = 0;
  uint64_t scalar_bits = 0;
};

// Which lanes a call computes. The others become 0, or keep their values if it merges.
struct Gate {
  Register* mask = nullptr;  // Null: all of them.
  bool merges = false;
};

#pragma GCC visibility push(default)
void begin_vector_function();
void end_vector_function();
#pragma GCC visibility pop

struct VectorScope {
  FOOTHILL_INLINE VectorScope() { begin_vector_function(); }
  FOOTHILL_INLINE ~VectorScope() { end_vector_function(); }
  VectorScope(const VectorScope&) = delete;
  VectorScope& operator=(const VectorScope&) = delete;
};

}  // namespace foothill::kernel

// NOLINTBEGIN(bugprone-reserved-identifier)
#undef __VEC_SCOPE__
#undef __simd_vf__
#define __VEC_SCOPE__ if (const ::foothill::kernel::VectorScope foothill_scope; true)
#define __simd_vf__
#define __simd_callee__
#define __no_simd_vf_fusion__
#ifndef __local_mem__
#define __local_mem__
#endif
// NOLINTEND(bugprone-reserved-identifier)

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = fhk::kRegisterBytes;
constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

namespace Reg {

// As a call's first template argument, this stands for the registers' own type.
struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1};
inline constexpr RegTrait RegTraitNumTwo = {2};

template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor : private fhk::Register {
  static_assert(regTrait.REG_NUM == 1 || sizeof(T) == 8, "RegTraitNumTwo is for 64-bit types");

  using ActualT = T;
  static constexpr RegTrait trait = regTrait;
  static constexpr int REG_NUM = regTrait.REG_NUM;
};

struct MaskReg : private fhk::Register {};

enum class MaskMergeMode : uint8_t { UNKNOWN, MERGING, ZEROING };
enum class HighLowPart : uint8_t { LOWEST, HIGHEST };

}  // namespace Reg

namespace MicroAPI = Reg;  // NOLINT(misc-unused-alias-decls)

}  // namespace AscendC

namespace foothill::kernel {

using AscendC::Reg::MaskMergeMode;
using AscendC::Reg::MaskReg;
using AscendC::Reg::RegTensor;
using AscendC::Reg::RegTrait;

// Keeps a call on registers apart from the call on tensors that has its name.
template <class R>
using IfRegister = typename R::ActualT;

template <class T, const RegTrait& trait = AscendC::Reg::RegTraitNumOne>
inline constexpr int kLaneCount = (trait.REG_NUM * kRegisterBytes) / sizeof(T);

// The library gives a register that nothing has written its garbage, so it is never const.
template <class R>
FOOTHILL_INLINE Register* inside(const R& any) {
  return reinterpret_cast<Register*>(const_cast<R*>(&any));
}

// `Named` is the type that the call's template argument gives.
template <class Named = AscendC::Reg::DefaultType, class T, const RegTrait& trait>
FOOTHILL_INLINE Lanes lanes_of(const RegTensor<T, trait>& vector) {
  static_assert(std::is_same_v<Named, AscendC::Reg::DefaultType> || std::is_same_v<Named, T>,
                "the call's template argument must be the type of its registers");
  return {inside(vector), kElementOf<T>, kLaneCount<T, trait>};
}

// A mask that is divided into `count` lanes. The lowest bit of a lane says whether it is on.
FOOTHILL_INLINE Lanes lanes_of(const MaskReg& mask, int count = kRegisterBytes) {
  return {inside(mask), {Type::kBool, kRegisterBytes / count}, count};
}

template <class T, class Number>
FOOTHILL_INLINE Lanes every_lane(Number value) {
  return {nullptr, kElementOf<T>, 0, ScalarOfType<T>(value).bits()};
}

FOOTHILL_INLINE Gate gate(const MaskReg& mask, MaskMergeMode mode = MaskMergeMode::ZEROING) {
  return {inside(mask), mode == MaskMergeMode::MERGING};
}

}  // namespace foothill::kernel

// In namespace AscendC::Reg, the row `Row` under the name `Name`.
#define FOOTHILL_AS(Row, Name) \
  fhk::Callee { fhk::rows::k##Row, "Reg::" #Name }
