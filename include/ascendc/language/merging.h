// Merging sorted runs of records, and the region proposals that older chips sort in their place.
#pragma once

#include "ascendc/language/merge_params.h"
#include "ascendc/language/tensors.h"

namespace AscendC {

FOOTHILL_DECLARE_ROW(MrgSort)
FOOTHILL_DECLARE_ROW(MrgSort4)
FOOTHILL_DECLARE_ROW(ProposalConcat)
FOOTHILL_DECLARE_ROW(ProposalExtract)

template <class T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                 const LocalTensor<T>& third, const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

}  // namespace AscendC

namespace foothill::kernel {

template <class T>
FOOTHILL_INLINE SortedRuns runs_of(const AscendC::MrgSortSrcList<T>& list) {
  return {{local_of(list.src1), local_of(list.src2), local_of(list.src3), local_of(list.src4)}};
}

}  // namespace foothill::kernel

namespace AscendC {

// How many records the last merge took from each run.
template <class Count>
FOOTHILL_INLINE void GetMrgSortResult(Count& first, Count& second, Count& third, Count& fourth) {
  first = fhk::merged_from(0);
  second = fhk::merged_from(1);
  third = fhk::merged_from(2);
  fourth = fhk::merged_from(3);
}

template <class T>
FOOTHILL_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                             const MrgSort4Info& info) {
  fhk::merge(fhk::rows::kMrgSort, fhk::operand(dst), fhk::runs_of(src), info);
}

// `taken` is filled only if the merge may stop early.
template <class T, bool isExhaustedSuspension = false, class Length, class Count>
FOOTHILL_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                             const Length* lengths, Count* taken, fhk::Whole validBit,
                             fhk::Whole repeat) {
  MrgSort(dst, src, {lengths, isExhaustedSuspension, validBit, repeat});
  if (isExhaustedSuspension) GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
}

// A proposal is eight elements: x1, y1, x2, y2, the score, a label and two spare ones. A repeat is
// 16 proposals, and they are sorted by their scores.
template <class T>
FOOTHILL_INLINE void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                              const MrgSort4Info& info) {
  fhk::merge(fhk::rows::kMrgSort4, fhk::operand(dst), fhk::runs_of(src), info);
}

template <class T>
FOOTHILL_INLINE void RpSort16(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              fhk::Whole repeat) {
  fhk::sort_proposals(fhk::operand(dst), fhk::local_of(src), repeat.value);
}

#define FOOTHILL_PROPOSAL_FIELD(Name, Row)                                                      \
  template <class T>                                                                            \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,               \
                            fhk::Whole repeat, fhk::Whole field) {                              \
    fhk::move_proposal_field({fhk::rows::k##Row, #Name}, fhk::operand(dst), fhk::local_of(src), \
                             repeat.value, field.value);                                        \
  }
FOOTHILL_PROPOSAL_FIELD(ProposalConcat, ProposalConcat)
FOOTHILL_PROPOSAL_FIELD(ProposalExtract, ProposalExtract)
FOOTHILL_PROPOSAL_FIELD(Concat, ProposalConcat)
FOOTHILL_PROPOSAL_FIELD(Extract, ProposalExtract)
#undef FOOTHILL_PROPOSAL_FIELD

}  // namespace AscendC
