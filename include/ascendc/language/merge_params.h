// How a merge is described, and the library's side of merging.h.
#pragma once

#include "ascendc/language/simulator.h"

namespace AscendC {

struct MrgSort4Info {
  constexpr MrgSort4Info() = default;
  template <class Length>
  constexpr MrgSort4Info(const Length* lengths, bool stops_early, fhk::Whole valid,
                         fhk::Whole repeat)
      : elementLengths{fhk::Whole(lengths[0]).value, fhk::Whole(lengths[1]).value,
                       fhk::Whole(lengths[2]).value, fhk::Whole(lengths[3]).value},
        ifExhaustedSuspension(stops_early),
        validBit(valid.value),
        repeatTimes(repeat.value) {}

  int64_t elementLengths[4] = {};      // In records.
  bool ifExhaustedSuspension = false;  // Stop as soon as one run is used up.
  int64_t validBit = 0;                // A bit for each run that takes part.
  int64_t repeatTimes = 1;             // Each repeat moves on by the sum of the lengths.
};

}  // namespace AscendC

namespace foothill::kernel {

struct SortedRuns {
  Local each[4];
};

#pragma GCC visibility push(default)
void merge(Callee callee, const Operand& dst, const SortedRuns& runs,
           const AscendC::MrgSort4Info& info);
int64_t merged_from(int run);
void sort_proposals(const Operand& dst, const Local& src, int64_t repeat);
// ProposalConcat moves values into one field of each proposal, and ProposalExtract out of it.
void move_proposal_field(Callee callee, const Operand& dst, const Local& src, int64_t repeat,
                         int64_t field);
#pragma GCC visibility pop

}  // namespace foothill::kernel
