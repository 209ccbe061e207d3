// Merging sorted runs, and the calls on region proposals.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "ascendc/calls/lanes.h"
#include "ascendc/language/merge_params.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(MrgSort, PIPE_V, kProbablyReal);
FOOTHILL_ROW(MrgSort4, PIPE_V, kProbablyReal);
FOOTHILL_ROW(RpSort16, PIPE_V, kProbablyReal);
FOOTHILL_ROW(ProposalConcat, PIPE_V, kProbablyReal);
FOOTHILL_ROW(ProposalExtract, PIPE_V, kProbablyReal);

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int kRunCount = 4;
constexpr int64_t kLongestRun = 4095;
constexpr int64_t kSortedRecordBytes = 8;
constexpr int64_t kProposalFields = 8;
constexpr int64_t kNamedProposalFields = 6;
constexpr int64_t kScoreField = 4;
constexpr int64_t kProposalsInRepeat = 16;

using RunNumbers = std::array<int64_t, kRunCount>;

// Records of one kind in a core's memory.
struct Records {
  LocalMemory& memory;
  Element element;
  int64_t bytes;
  int64_t key_offset;

  float key(int64_t address) const {
    return decoded<float>(element, lane_at(memory.data(address + key_offset), 0, element.bits));
  }
  // The order is downward, with NaN first.
  bool goes_before(int64_t a, int64_t b) const {
    return key(a) > key(b) || (std::isnan(key(a)) && !std::isnan(key(b)));
  }

  // Lays the records at these addresses side by side. They may lie where they are put.
  void collect(const std::vector<int64_t>& addresses, int64_t to) const {
    constexpr int64_t kPiece = 2;  // The narrowest field, so that each keeps its own garbage.
    std::vector<Value> pieces;
    for (const int64_t address : addresses) {
      for (int64_t at = 0; at < bytes; at += kPiece)
        pieces.push_back(memory.value_at(address + at, kPiece));
    }
    for (int64_t i = 0; i < std::ssize(pieces); ++i)
      memory.set_value(to + i * kPiece, kPiece, pieces[i]);
  }
};

void require_key_type(Core& core, Element element) {
  core.require_type("dst", element);
  if (element.bits != 16 && element.bits != 32)
    core.stop(Check::kUnsupportedType, [] { return "dst must have elements of 2 or 4 bytes"; });
}

Records proposals_of(Core& core, Element element) {
  if (const Chip& chip = *core.cluster.launch.chip; profile_of(chip.family).has_split_cores) {
    core.warn(Check::kUnsupportedType, [&] {
      return text("{} is thought not to have this call: it sorts with Sort32 and MrgSort",
                  chip.name);
    });
  }
  const int64_t size = bytes_in(element, 1);
  return {core.memory, element, kProposalFields * size, kScoreField * size};
}

// Gives `take` the address of each record in turn, and returns how many came from each run.
template <class Take>
RunNumbers merge_runs(const Records& records, const RunNumbers& starts, const RunNumbers& lengths,
                      bool stops_early, const Take& take) {
  RunNumbers taken{};
  const auto head = [&](int run) { return starts[run] + taken[run] * records.bytes; };
  for (;;) {
    int best = -1;
    for (int run = 0; run < kRunCount; ++run) {
      if (taken[run] < lengths[run] && (best < 0 || records.goes_before(head(run), head(best))))
        best = run;
    }
    if (best < 0) return taken;
    take(head(best));
    if (++taken[best] == lengths[best] && stops_early) return taken;
  }
}

// The lengths of the runs that take part, and 0 for the others.
RunNumbers checked_lengths(Core& core, const AscendC::MrgSort4Info& info) {
  if (info.validBit < 0 || info.validBit >= 1 << kRunCount) {
    core.stop(Check::kBadArgument, [&] {
      return text("validBit is {}, but must have a bit for each of four runs", info.validBit);
    });
  }
  if (info.repeatTimes > 1 && info.ifExhaustedSuspension)
    core.stop(Check::kBadArgument, [] { return "a merge that may stop early cannot repeat"; });
  RunNumbers lengths{};
  for (int run = 0; run < kRunCount; ++run) {
    if ((info.validBit >> run & 1) == 0) continue;
    lengths[run] = info.elementLengths[run];
    core.require_size("a run's length", lengths[run]);
    if (lengths[run] <= kLongestRun) continue;
    core.warn(Check::kRepeatLimit, [&] {
      return text("run {} has {} records, but the most is thought to be {}", run + 1, lengths[run],
                  kLongestRun);
    });
  }
  return lengths;
}

Local moved_on(Local tensor, int64_t bytes) {
  tensor.address += bytes;
  return tensor;
}

int64_t sum_of(const RunNumbers& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), int64_t{0});
}

// The number of proposals, or 0 if there is nothing to do.
int64_t proposals_in(Core& core, Element element, int64_t repeat) {
  require_key_type(core, element);
  check_repeat(core, repeat);
  return core.skips_vector_work() ? 0 : repeat * kProposalsInRepeat;
}

}  // namespace

void merge(Callee callee, const Operand& dst, const SortedRuns& runs,
           const AscendC::MrgSort4Info& info) {
  Core& core = enter(callee);
  require_key_type(core, dst.element);
  check_repeat(core, info.repeatTimes);
  const RunNumbers lengths = checked_lengths(core, info);
  if (core.skips_vector_work()) return;
  const Records records = callee.row == &rows::kMrgSort4
                              ? proposals_of(core, dst.element)
                              : Records{core.memory, dst.element, kSortedRecordBytes, 0};
  const bool stops_early = info.ifExhaustedSuspension;
  core.memory.require_aligned("dst", dst.tensor);
  core.registers.merged = {};
  for (int64_t repeat = 0; repeat < info.repeatTimes; ++repeat) {
    const int64_t offset = repeat * sum_of(lengths) * records.bytes;
    RunNumbers starts{};
    for (int run = 0; run < kRunCount; ++run) {
      constexpr const char* kNames[] = {"src1", "src2", "src3", "src4"};
      if (lengths[run] == 0) continue;
      starts[run] = vector_access(core, kNames[run], moved_on(runs.each[run], offset),
                                  lengths[run] * records.bytes, Use::kRead, kSortedRecordBytes);
    }
    core.registers.merged =
        stops_early ? merge_runs(records, starts, lengths, true, [](int64_t) {}) : lengths;
    const int64_t bytes = sum_of(core.registers.merged) * records.bytes;
    const int64_t to = vector_access(core, "dst", moved_on(dst.tensor, offset), bytes, Use::kWrite,
                                     kSortedRecordBytes);
    for (int run = 0; run < kRunCount; ++run) {
      if (lengths[run] == 0 || starts[run] >= to + bytes ||
          to >= starts[run] + lengths[run] * records.bytes)
        continue;
      core.warn(Check::kOperandOverlap, [&] {
        return text("dst meets src{}, so a device may write over records that it has not read",
                    run + 1);
      });
    }
    std::vector<int64_t> order;
    merge_runs(records, starts, lengths, stops_early, [&](int64_t at) { order.push_back(at); });
    records.collect(order, to);
  }
}

int64_t merged_from(int run) { return enter("GetMrgSortResult").registers.merged[run]; }

void sort_proposals(const Operand& dst, const Local& src, int64_t repeat) {
  Core& core = enter(rows::kRpSort16);
  const int64_t count = proposals_in(core, dst.element, repeat);
  if (count == 0) return;
  const Records records = proposals_of(core, dst.element);
  const int64_t from = vector_access(core, "src", src, count * records.bytes, Use::kRead);
  const int64_t to = vector_access(core, "dst", dst.tensor, count * records.bytes, Use::kWrite);
  std::vector<int64_t> order(count);
  for (int64_t i = 0; i < count; ++i) order[i] = from + i * records.bytes;
  for (auto first = order.begin(); first != order.end(); first += kProposalsInRepeat) {
    std::stable_sort(first, first + kProposalsInRepeat,
                     [&](int64_t a, int64_t b) { return records.goes_before(a, b); });
  }
  records.collect(order, to);
}

void move_proposal_field(Callee callee, const Operand& dst, const Local& src, int64_t repeat,
                         int64_t field) {
  Core& core = enter(callee);
  if (field < 0 || field >= kNamedProposalFields) {
    core.stop(Check::kBadArgument, [&] {
      return text("the field is {}, but must be from 0 to {}", field, kNamedProposalFields - 1);
    });
  }
  const int64_t count = proposals_in(core, dst.element, repeat);
  if (count == 0) return;
  const int64_t size = bytes_in(dst.element, 1);
  const int64_t record = proposals_of(core, dst.element).bytes;
  const bool fills = callee.row == &rows::kProposalConcat;
  const int64_t from_step = fills ? size : record;
  const int64_t to_step = fills ? record : size;
  const int64_t from =
      vector_access(core, "src", src, count * from_step, Use::kRead) + (fills ? 0 : field * size);
  const int64_t to = vector_access(core, "dst", dst.tensor, count * to_step, Use::kWrite) +
                     (fills ? field * size : 0);
  for (int64_t i = 0; i < count; ++i)
    core.memory.set_value(to + i * to_step, size, core.memory.value_at(from + i * from_step, size));
}

}  // namespace foothill::kernel
