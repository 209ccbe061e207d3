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
  OneRow(FormulaPipeline&& pipeline, std::span<const Operand* const> tensors, double nanoseconds)
      : operands_(tensors, pipeline.outputs(), nanoseconds),
        pipeline_(std::move(pipeline)),
        count_(tensors[0]->count()) {
    for (int view = 0; view < operands_.size; ++view) offsets_[view] = tensors[view]->offset;
  }

  double nanoseconds() const { return operands_.nanoseconds; }

  void operator()(const Task& task) const {
    OperandSet::Addresses bases;
    operands_.find_bases(task, bases);
    const bool stream = operands_.should_stream(bases);
    parallel_for(ceil_div(count_, kShareGranule), nanoseconds(), [&](int64_t begin, int64_t end) {
      const int64_t first = begin * kShareGranule;
      OperandSet::Cursors starts;
      for (int view = 0; view < operands_.size; ++view) {
        starts[view] = operands_.cursor(bases[view], view, offsets_[view] + first);
      }
      pipeline_.run(starts, std::min(count_, end * kShareGranule) - first, 1, stream);
      if (stream) finish_streaming();
    });
  }

 private:
  OperandSet operands_;
  FormulaPipeline pipeline_;
  int64_t count_;
  std::array<int64_t, kMaxRowOperands> offsets_{};
};

}  // namespace

Work map_elements(FormulaPipeline&& pipeline, std::span<const Operand* const> tensors,
                  double nanoseconds) {
  if (tensors[0]->count() == 0) return {.in_place = true, .run = [](const Task& /*task*/) {}};
  if (!std::ranges::all_of(tensors, is_one_row)) {
    return map_strided_elements(std::move(pipeline), tensors, nanoseconds);
  }
  OneRow loop(std::move(pipeline), tensors, nanoseconds);
  return {loop.nanoseconds(), true, std::move(loop)};
}

}  // namespace foothill
