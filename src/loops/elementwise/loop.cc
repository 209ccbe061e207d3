#include "loops/elementwise/loop.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "loops/elementwise/operand_set.h"
#include "loops/elementwise/strided_loop.h"

namespace foothill {
namespace {

bool is_one_row(const Operand* operand) {
  const bool whole_bytes =
      bits_of(operand->dtype) >= 8 || (operand->offset | operand->count()) % 2 == 0;
  return whole_bytes && operand->is_contiguous();
}

// The usual case. For a small tensor, planning a loop nest would take longer than the work.
class OneRow {
 public:
  OneRow(const Pipeline& pipeline, std::span<const Operand* const> operands)
      : pipeline_(pipeline), operands_(operands), count_(operands[kOutput]->count()) {
    for (int view = 0; view < operands_.size; ++view) offsets_[view] = operands[view]->offset;
  }

  double nanoseconds() const { return operands_.nanoseconds; }

  void operator()(const Task& task) const {
    const OperandSet::Addresses bases = operands_.bases(task);
    const bool stream = operands_.should_stream(bases);
    parallel_for(ceil_div(count_, kShareGranule), nanoseconds(), [&](int64_t begin, int64_t end) {
      const int64_t first = begin * kShareGranule;
      OperandSet::Addresses starts{};
      for (int view = 0; view < operands_.size; ++view) {
        starts[view] = operands_.element(bases[view], view, offsets_[view] + first);
      }
      pipeline_.run(row_at(starts, std::min(count_, end * kShareGranule) - first, stream));
      if (stream) finish_streaming();
    });
  }

 private:
  Pipeline pipeline_;
  OperandSet operands_;
  int64_t count_;
  std::array<int64_t, kMaxViews> offsets_{};
};

}  // namespace

Work map_elements(const Pipeline& pipeline, std::initializer_list<const Operand*> inputs,
                  const Operand& output) {
  if (output.count() == 0) return {.in_place = true, .run = [](const Task& /*task*/) {}};
  std::array<const Operand*, kMaxViews> all{&output};
  std::copy(inputs.begin(), inputs.end(), all.begin() + 1);
  const std::span operands(all.data(), 1 + inputs.size());
  if (!std::ranges::all_of(operands, is_one_row)) return map_strided_elements(pipeline, operands);
  const OneRow loop(pipeline, operands);
  return {loop.nanoseconds(), true, loop};
}

}  // namespace foothill
