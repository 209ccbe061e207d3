// Calls on registers that compute: lane by lane, comparisons, casts and reductions.
#pragma once

#include "ascendc/language/ascend950/registers.h"

namespace AscendC::Reg {

enum class RegLayout : int8_t { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode : int8_t { UNKNOWN = -1, NO_SAT, SAT };

// A CastTrait as a template argument. A reference would do, but it crashes g++ 12 when the trait is
// a local of a template and the call's types are fixed.
enum class FoothillCastCode : uint32_t {};

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;

  constexpr operator FoothillCastCode() const {
    return __builtin_bit_cast(FoothillCastCode, *this);
  }
};

// Foothill's results are always those of the precise mode.
struct DivSpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
};
using SqrtSpecificMode = DivSpecificMode;

enum class ReduceType : uint8_t { SUM, MAX, MIN };
enum class PairReduce : uint8_t { SUM };
enum class HistogramsBinType : uint8_t { BIN0, BIN1 };
enum class HistogramsType : uint8_t { FREQUENCY, ACCUMULATE };

}  // namespace AscendC::Reg

namespace foothill::kernel {

#pragma GCC visibility push(default)
void apply_to_lanes(Callee callee, const Gate& gate, const Lanes& dst, const Lanes& a,
                    const Lanes& b = {});
void compare_lanes(Callee callee, const Gate& gate, const Lanes& dst, const Lanes& a,
                   const Lanes& b, AscendC::CMPMODE mode);
void cast_lanes(Register* mask, const Lanes& dst, const Lanes& src,
                const AscendC::Reg::CastTrait& trait);
void truncate_lanes(const Gate& gate, const Lanes& dst, const Lanes& src, RoundMode mode);
void reduce_lanes(Callee callee, const Gate& gate, const Lanes& dst, const Lanes& src,
                  AscendC::Reg::ReduceType how, Group group);
void count_bytes(Register* mask, const Lanes& dst, const Lanes& src, int first, bool accumulates);
void multiply_long(Register* mask, const Lanes& low, const Lanes& high, const Lanes& a,
                   const Lanes& b);
// `carry_in` may be absent.
void add_with_carry(Callee callee, bool subtracts, Register* mask, const Lanes& carry,
                    const Lanes& dst, const Lanes& a, const Lanes& b, const Lanes& carry_in);
#pragma GCC visibility pop

FOOTHILL_INLINE Gate gate(const MaskReg& mask, const AscendC::Reg::DivSpecificMode* mode) {
  return gate(mask, mode->mrgMode);
}

}  // namespace foothill::kernel

namespace AscendC {

#define FOOTHILL_UNARY(Name, Row)                                                             \
  FOOTHILL_DECLARE_ROW(Row)                                                                   \
  namespace Reg {                                                                             \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class R,               \
            class = fhk::IfRegister<R>>                                                       \
  FOOTHILL_INLINE void Name(R& dst, const R& src, const MaskReg& mask) {                      \
    fhk::apply_to_lanes(FOOTHILL_AS(Row, Name), fhk::gate(mask, mode), fhk::lanes_of<T>(dst), \
                        fhk::lanes_of(src));                                                  \
  }                                                                                           \
  }

#define FOOTHILL_BINARY(Name, Row)                                                            \
  FOOTHILL_DECLARE_ROW(Row)                                                                   \
  namespace Reg {                                                                             \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class R,               \
            class = fhk::IfRegister<R>>                                                       \
  FOOTHILL_INLINE void Name(R& dst, const R& src0, const R& src1, const MaskReg& mask) {      \
    fhk::apply_to_lanes(FOOTHILL_AS(Row, Name), fhk::gate(mask, mode), fhk::lanes_of<T>(dst), \
                        fhk::lanes_of(src0), fhk::lanes_of(src1));                            \
  }                                                                                           \
  }

// `Scalar` is the type that the scalar is converted to.
#define FOOTHILL_WITH_SCALAR(Name, Row, Scalar)                                                   \
  FOOTHILL_DECLARE_ROW(Row)                                                                       \
  namespace Reg {                                                                                 \
  template <class T = DefaultType, class S, MaskMergeMode mode = MaskMergeMode::ZEROING, class R, \
            class Own = fhk::IfRegister<R>>                                                       \
  FOOTHILL_INLINE void Name(R& dst, const R& src, S scalar, const MaskReg& mask) {                \
    fhk::apply_to_lanes(FOOTHILL_AS(Row, Name), fhk::gate(mask, mode), fhk::lanes_of<T>(dst),     \
                        fhk::lanes_of(src), fhk::every_lane<Scalar>(scalar));                     \
  }                                                                                               \
  }

// The second register has signed counts, whatever the type of the first.
#define FOOTHILL_SHIFT(Name)                                                                   \
  FOOTHILL_WITH_SCALAR(Name##s, Name, int16_t)                                                 \
  namespace Reg {                                                                              \
  template <class T = DefaultType, class U = DefaultType,                                      \
            MaskMergeMode mode = MaskMergeMode::ZEROING, class R, class Counts,                \
            class = fhk::IfRegister<R>, class = fhk::IfRegister<Counts>>                       \
  FOOTHILL_INLINE void Name(R& dst, const R& src0, const Counts& src1, const MaskReg& mask) {  \
    static_assert(sizeof(typename R::ActualT) == sizeof(typename Counts::ActualT));            \
    fhk::apply_to_lanes(FOOTHILL_AS(Name, Name), fhk::gate(mask, mode), fhk::lanes_of<T>(dst), \
                        fhk::lanes_of(src0), fhk::lanes_of<U>(src1));                          \
  }                                                                                            \
  }

#define FOOTHILL_ON_MASKS(Name, Row)                                                 \
  namespace Reg {                                                                    \
  FOOTHILL_INLINE void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1,  \
                            const MaskReg& mask) {                                   \
    fhk::apply_to_lanes(FOOTHILL_AS(Row, Name), fhk::gate(mask), fhk::lanes_of(dst), \
                        fhk::lanes_of(src0), fhk::lanes_of(src1));                   \
  }                                                                                  \
  }
#define FOOTHILL_LOGIC(Name, Row) \
  FOOTHILL_BINARY(Name, Row) FOOTHILL_ON_MASKS(Name, Row) FOOTHILL_ON_MASKS(Mask##Name, Row)

FOOTHILL_UNARY(Abs, Abs)
FOOTHILL_UNARY(Neg, RegNeg)
FOOTHILL_UNARY(Relu, Relu)
FOOTHILL_UNARY(Exp, Exp)
FOOTHILL_UNARY(Ln, Ln)
FOOTHILL_UNARY(Log, Ln)
FOOTHILL_UNARY(Log2, Log2)
FOOTHILL_UNARY(Log10, Log10)
FOOTHILL_UNARY(Sqrt, Sqrt)
FOOTHILL_UNARY(Not, Not)

FOOTHILL_BINARY(Add, Add)
FOOTHILL_BINARY(Sub, Sub)
FOOTHILL_BINARY(Mul, Mul)
FOOTHILL_BINARY(Div, Div)
FOOTHILL_BINARY(Max, Max)
FOOTHILL_BINARY(Min, Min)
FOOTHILL_BINARY(Prelu, LeakyRelu)
FOOTHILL_BINARY(MulAddDst, MulAddDst)
FOOTHILL_BINARY(MulDstAdd, FusedMulAdd)
FOOTHILL_BINARY(FusedMulDstAdd, FusedMulAdd)
FOOTHILL_BINARY(AbsSub, RegAbsSub)
FOOTHILL_BINARY(FusedAbsSub, RegAbsSub)
FOOTHILL_LOGIC(And, And)
FOOTHILL_LOGIC(Or, Or)
FOOTHILL_LOGIC(Xor, Xor)

FOOTHILL_WITH_SCALAR(Adds, Adds, Own)
FOOTHILL_WITH_SCALAR(Muls, Muls, Own)
FOOTHILL_WITH_SCALAR(Maxs, Maxs, Own)
FOOTHILL_WITH_SCALAR(Mins, Mins, Own)
FOOTHILL_WITH_SCALAR(LeakyRelu, LeakyRelu, Own)
FOOTHILL_WITH_SCALAR(Axpy, Axpy, Own)
FOOTHILL_SHIFT(ShiftLeft)
FOOTHILL_SHIFT(ShiftRight)

#undef FOOTHILL_UNARY
#undef FOOTHILL_BINARY
#undef FOOTHILL_WITH_SCALAR
#undef FOOTHILL_SHIFT
#undef FOOTHILL_ON_MASKS
#undef FOOTHILL_LOGIC

FOOTHILL_DECLARE_ROW(Compare)
FOOTHILL_DECLARE_ROW(CompareScalar)
FOOTHILL_DECLARE_ROW(RegExpSub)
FOOTHILL_DECLARE_ROW(RegAddCarry)
FOOTHILL_DECLARE_ROW(RegReduce)

namespace Reg {

#define FOOTHILL_NOT(Name)                                                           \
  FOOTHILL_INLINE void Name(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { \
    fhk::apply_to_lanes(FOOTHILL_AS(Not, Name), fhk::gate(mask), fhk::lanes_of(dst), \
                        fhk::lanes_of(src));                                         \
  }
FOOTHILL_NOT(Not)
FOOTHILL_NOT(MaskNot)
#undef FOOTHILL_NOT

// Comparisons.

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class R, class = fhk::IfRegister<R>>
FOOTHILL_INLINE void Compare(MaskReg& dst, const R& src0, const R& src1, const MaskReg& mask) {
  const fhk::Lanes first = fhk::lanes_of<T>(src0);
  fhk::compare_lanes(FOOTHILL_AS(Compare, Compare), fhk::gate(mask),
                     fhk::lanes_of(dst, first.count), first, fhk::lanes_of(src1), mode);
}

#define FOOTHILL_COMPARE(Name)                                                               \
  template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class R, class S,             \
            class Own = fhk::IfRegister<R>>                                                  \
  FOOTHILL_INLINE void Name(MaskReg& dst, const R& src, S scalar, const MaskReg& mask) {     \
    const fhk::Lanes first = fhk::lanes_of<T>(src);                                          \
    fhk::compare_lanes(FOOTHILL_AS(CompareScalar, Name), fhk::gate(mask),                    \
                       fhk::lanes_of(dst, first.count), first, fhk::every_lane<Own>(scalar), \
                       mode);                                                                \
  }
FOOTHILL_COMPARE(Compares)
FOOTHILL_COMPARE(CompareScalar)
#undef FOOTHILL_COMPARE

// Casts, and calls that include one.

template <class T = DefaultType, class U = DefaultType, FoothillCastCode trait, class To,
          class From, class = fhk::IfRegister<To>>
FOOTHILL_INLINE void Cast(To& dst, const From& src, const MaskReg& mask) {
  fhk::cast_lanes(fhk::inside(mask), fhk::lanes_of<T>(dst), fhk::lanes_of<U>(src),
                  __builtin_bit_cast(CastTrait, trait));
}

template <class T = DefaultType, RoundMode round = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class R, class = fhk::IfRegister<R>>
FOOTHILL_INLINE void Truncate(R& dst, const R& src, const MaskReg& mask) {
  fhk::truncate_lanes(fhk::gate(mask, mode), fhk::lanes_of<T>(dst), fhk::lanes_of(src), round);
}

// exp(src0 - src1). For a float result from half, `layout` picks the even or the odd lanes.
#define FOOTHILL_EXP_SUB(Name)                                                                     \
  template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO,      \
            MaskMergeMode mode = MaskMergeMode::ZEROING, class To, class From,                     \
            class = fhk::IfRegister<To>>                                                           \
  FOOTHILL_INLINE void Name(To& dst, const From& src0, const From& src1, const MaskReg& mask) {    \
    if constexpr (std::is_same_v<To, From>) {                                                      \
      fhk::apply_to_lanes(FOOTHILL_AS(RegExpSub, Name), fhk::gate(mask, mode),                     \
                          fhk::lanes_of<T>(dst), fhk::lanes_of<U>(src0), fhk::lanes_of(src1));     \
    } else {                                                                                       \
      To wide[2];                                                                                  \
      Cast<T, U, CastTrait{layout}>(wide[0], src0, mask);                                          \
      Cast<T, U, CastTrait{layout}>(wide[1], src1, mask);                                          \
      fhk::apply_to_lanes(FOOTHILL_AS(RegExpSub, Name), fhk::gate(mask, mode), fhk::lanes_of(dst), \
                          fhk::lanes_of(wide[0]), fhk::lanes_of(wide[1]));                         \
    }                                                                                              \
  }

// src times scalar, as half in the even or the odd lanes.
#define FOOTHILL_MULS_CAST(Name)                                                                   \
  template <class T = DefaultType, class U = DefaultType, class S,                                 \
            RegLayout layout = RegLayout::ZERO, class To, class From, class = fhk::IfRegister<To>> \
  FOOTHILL_INLINE void Name(To& dst, const From& src, S scalar, const MaskReg& mask) {             \
    From product;                                                                                  \
    Muls(product, src, scalar, mask);                                                              \
    Cast<T, U, CastTrait{layout}>(dst, product, mask);                                             \
  }
FOOTHILL_EXP_SUB(ExpSub)
FOOTHILL_EXP_SUB(FusedExpSub)
FOOTHILL_MULS_CAST(MulsCast)
FOOTHILL_MULS_CAST(FusedMulsCast)
#undef FOOTHILL_EXP_SUB
#undef FOOTHILL_MULS_CAST

// Integers that are wider than a lane.

template <class T = DefaultType, class R, class Own = fhk::IfRegister<R>>
FOOTHILL_INLINE void Mull(R& low, R& high, const R& src0, const R& src1, const MaskReg& mask) {
  static_assert(std::is_integral_v<Own> && sizeof(Own) == 4, "Mull takes 32-bit integers");
  fhk::multiply_long(fhk::inside(mask), fhk::lanes_of<T>(low), fhk::lanes_of(high),
                     fhk::lanes_of(src0), fhk::lanes_of(src1));
}

// After a subtraction, a carry of 1 means that nothing was borrowed.
#define FOOTHILL_CARRY(Name, WithCarryIn, subtracts)                                         \
  template <class T = DefaultType, class R, class = fhk::IfRegister<R>>                      \
  FOOTHILL_INLINE void Name(MaskReg& carry, R& dst, const R& src0, const R& src1,            \
                            const MaskReg& mask) {                                           \
    const fhk::Lanes result = fhk::lanes_of<T>(dst);                                         \
    fhk::add_with_carry(FOOTHILL_AS(RegAddCarry, Name), subtracts, fhk::inside(mask),        \
                        fhk::lanes_of(carry, result.count), result, fhk::lanes_of(src0),     \
                        fhk::lanes_of(src1), {});                                            \
  }                                                                                          \
  template <class T = DefaultType, class R, class = fhk::IfRegister<R>>                      \
  FOOTHILL_INLINE void WithCarryIn(MaskReg& carry, R& dst, const R& src0, const R& src1,     \
                                   const MaskReg& carryIn, const MaskReg& mask) {            \
    const fhk::Lanes result = fhk::lanes_of<T>(dst);                                         \
    fhk::add_with_carry(FOOTHILL_AS(RegAddCarry, WithCarryIn), subtracts, fhk::inside(mask), \
                        fhk::lanes_of(carry, result.count), result, fhk::lanes_of(src0),     \
                        fhk::lanes_of(src1), fhk::lanes_of(carryIn, result.count));          \
  }
FOOTHILL_CARRY(Add, AddC, false)
FOOTHILL_CARRY(Sub, SubC, true)
FOOTHILL_CARRY(AddCarryOut, AddCarryOuts, false)
FOOTHILL_CARRY(SubCarryOut, SubCarryOuts, true)
#undef FOOTHILL_CARRY

// Reductions.

// The last arguments are the template's parameters before `mode`.
#define FOOTHILL_REDUCE(Name, how, group, U, ...)                                                 \
  template <__VA_ARGS__, MaskMergeMode mode = MaskMergeMode::ZEROING, class To, class From,       \
            class = fhk::IfRegister<To>>                                                          \
  FOOTHILL_INLINE void Name(To& dst, const From& src, const MaskReg& mask) {                      \
    fhk::reduce_lanes(FOOTHILL_AS(RegReduce, Name), fhk::gate(mask, mode), fhk::lanes_of<T>(dst), \
                      fhk::lanes_of<U>(src), how, fhk::Group::group);                             \
  }
FOOTHILL_REDUCE(Reduce, type, kRepeat, U, ReduceType type = ReduceType::SUM, class T = DefaultType,
                class U = DefaultType)
FOOTHILL_REDUCE(ReduceSum, ReduceType::SUM, kRepeat, U, class T = DefaultType,
                class U = DefaultType)
FOOTHILL_REDUCE(ReduceMax, ReduceType::MAX, kRepeat, T, class T = DefaultType)
FOOTHILL_REDUCE(ReduceMin, ReduceType::MIN, kRepeat, T, class T = DefaultType)
FOOTHILL_REDUCE(ReduceDataBlock, type, kBlock, T, ReduceType type = ReduceType::SUM,
                class T = DefaultType)
FOOTHILL_REDUCE(ReduceSumWithDataBlock, ReduceType::SUM, kBlock, T, class T = DefaultType)
FOOTHILL_REDUCE(ReduceMaxWithDataBlock, ReduceType::MAX, kBlock, T, class T = DefaultType)
FOOTHILL_REDUCE(ReduceMinWithDataBlock, ReduceType::MIN, kBlock, T, class T = DefaultType)
FOOTHILL_REDUCE(PairReduceElem, ReduceType::SUM, kPair, T, PairReduce = PairReduce::SUM,
                class T = DefaultType)
FOOTHILL_REDUCE(PairReduceSum, ReduceType::SUM, kPair, T, class T = DefaultType)
#undef FOOTHILL_REDUCE

// Adds to lane i of dst the number of bytes that equal i, or i + 128 for BIN1. ACCUMULATE also
// counts the smaller bytes.
template <class T = DefaultType, class U = DefaultType, HistogramsBinType bins, HistogramsType type>
FOOTHILL_INLINE void Histograms(RegTensor<uint16_t>& dst, const RegTensor<uint8_t>& src,
                                const MaskReg& mask) {
  fhk::count_bytes(fhk::inside(mask), fhk::lanes_of<U>(dst), fhk::lanes_of<T>(src),
                   bins == HistogramsBinType::BIN0 ? 0 : fhk::kLaneCount<uint16_t>,
                   type == HistogramsType::ACCUMULATE);
}

}  // namespace Reg
}  // namespace AscendC
