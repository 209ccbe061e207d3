// Calls on tensors that only the 950 has.
#pragma once

#include "ascendc/language/copies.h"
#include "ascendc/language/rearrange.h"
#include "ascendc/language/routine_forms.h"

namespace foothill::kernel {

#pragma GCC visibility push(default)
// With no `indices` the sorted ones are places in `values`, and with no `sorted_indices` there are
// none.
void sort_values(const Operand& sorted, const Operand& sorted_indices, const Operand& values,
                 const Operand& indices, int64_t count, bool descends);
// Each of the four has `count` elements.
void interleave_tensors(bool undoes, Element element, const Local (&dst)[2], const Local (&src)[2],
                        int64_t count);
#pragma GCC visibility pop

}  // namespace foothill::kernel

namespace AscendC {

FOOTHILL_DECLARE_ROW(Sub)
FOOTHILL_DECLARE_ROW(Div)
FOOTHILL_DECLARE_ROW(LeakyRelu)
FOOTHILL_DECLARE_ROW(RegNeg)
FOOTHILL_DECLARE_ROW(RegAbsSub)
FOOTHILL_DECLARE_ROW(RegExpSub)

template <class T>
FOOTHILL_INLINE void Arange(const LocalTensor<T>& dst, fhk::Scalar<T> first, fhk::Scalar<T> step,
                            fhk::Whole count) {
  ArithProgression(dst, first.value, step.value, count);
}

template <class T>
FOOTHILL_INLINE void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, fhk::Whole count) {
  fhk::apply({fhk::rows::kRegNeg, "Neg"}, fhk::counted(count), fhk::operand(dst),
             fhk::operand(src));
}

#define FOOTHILL_OF(Name, Row, First, first, Second, second)                                       \
  template <class T>                                                                               \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const First<T>& src0,                       \
                            const Second<T>& src1, fhk::Whole count) {                             \
    fhk::apply({fhk::rows::k##Row, #Name}, fhk::counted(count), fhk::operand(dst), first, second); \
  }
#define FOOTHILL_OF_TENSORS(Name, Row) \
  FOOTHILL_OF(Name, Row, LocalTensor, fhk::operand(src0), LocalTensor, fhk::operand(src1))
#define FOOTHILL_WITH_EITHER_SCALAR(Name, Row)                                         \
  FOOTHILL_OF(Name, Row, LocalTensor, fhk::operand(src0), fhk::Scalar, src1.operand()) \
  FOOTHILL_OF(Name, Row, fhk::Scalar, src0.operand(), LocalTensor, fhk::operand(src1))

FOOTHILL_OF_TENSORS(Prelu, LeakyRelu)
FOOTHILL_OF_TENSORS(AbsSub, RegAbsSub)
FOOTHILL_OF_TENSORS(FusedAbsSub, RegAbsSub)
FOOTHILL_OF_TENSORS(ExpSub, RegExpSub)
FOOTHILL_OF_TENSORS(FusedExpSub, RegExpSub)
FOOTHILL_WITH_EITHER_SCALAR(Subs, Sub)
FOOTHILL_WITH_EITHER_SCALAR(Divs, Div)

#undef FOOTHILL_OF
#undef FOOTHILL_OF_TENSORS
#undef FOOTHILL_WITH_EITHER_SCALAR

#define FOOTHILL_INTERLEAVE(Name, undoes)                                             \
  template <class T>                                                                  \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,   \
                            const LocalTensor<T>& src0, const LocalTensor<T>& src1,   \
                            fhk::Whole count) {                                       \
    fhk::interleave_tensors(undoes, fhk::kElementOf<T>,                               \
                            {fhk::local_of(dst0), fhk::local_of(dst1)},               \
                            {fhk::local_of(src0), fhk::local_of(src1)}, count.value); \
  }
FOOTHILL_INTERLEAVE(Interleave, false)
FOOTHILL_INTERLEAVE(DeInterleave, true)
#undef FOOTHILL_INTERLEAVE

// Both kinds of sort give the same result, and keep the source.
enum class SortType : uint8_t { RADIX_SORT, MERGE_SORT };

struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;

  // As a template argument, for the reason that CastTrait gives.
  enum class Order : bool { kAscending, kDescending };
  constexpr operator Order() const { return static_cast<Order>(isDescend); }
};

#define FOOTHILL_SORT(types, sorted_indices, indices, ...)                                       \
  template <FOOTHILL_ITEMS types, bool isReuseSource = false,                                    \
            SortConfig::Order order = SortConfig()>                                              \
  FOOTHILL_INLINE void Sort(const LocalTensor<T>& dst, __VA_ARGS__, fhk::Whole count) {          \
    fhk::sort_values(fhk::operand(dst), sorted_indices, fhk::operand(src), indices, count.value, \
                     static_cast<bool>(order));                                                  \
  }                                                                                              \
  template <FOOTHILL_ITEMS types, bool isReuseSource = false,                                    \
            SortConfig::Order order = SortConfig()>                                              \
  FOOTHILL_INLINE void Sort(const LocalTensor<T>& dst, __VA_ARGS__,                              \
                            const LocalTensor<uint8_t>& tmp, fhk::Whole count) {                 \
    fhk::use_as_scratch("Sort", fhk::local_of(tmp));                                             \
    fhk::sort_values(fhk::operand(dst), sorted_indices, fhk::operand(src), indices, count.value, \
                     static_cast<bool>(order));                                                  \
  }
FOOTHILL_SORT((class T), {}, {}, const LocalTensor<T>& src)
FOOTHILL_SORT((class T), fhk::operand(dstIndex), {}, const LocalTensor<uint32_t>& dstIndex,
              const LocalTensor<T>& src)
FOOTHILL_SORT((class T, class U), fhk::operand(dstIndex), fhk::operand(srcIndex),
              const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,
              const LocalTensor<U>& srcIndex)
#undef FOOTHILL_SORT

}  // namespace AscendC
