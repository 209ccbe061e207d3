#include "loops/elementwise/loop.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "loops/elementwise/operand_set.h"
#include "loops/elementwise/strided_loop.h"

namespace foothill {
namespace {

// Whether it has `count` adjacent elements, in whole bytes.
bool is_one_row(const Operand& operand, int64_t count) {
  int64_t adjacent = 1;
  for (int axis = operand.rank - 1; axis >= 0; --axis) {
    if (operand.dims[axis] != 1 && operand.strides[axis] != adjacent) return false;
    adjacent *= operand.dims[axis];
  }
  return adjacent == count && (bits_of(operand.dtype) >= 8 || (operand.offset | count) % 2 == 0);
}

// The usual case. For a small tensor, planning a loop nest would take longer than the work.
class OneRow {
 public:
  OneRow(FormulaPipeline&& pipeline, const OperandSet& operands,
         std::span<const Operand* const> tensors)
      : operands_(operands), pipeline_(std::move(pipeline)) {
    for (int view = 0; view < operands_.size; ++view) offsets_[view] = tensors[view]->offset;
  }

  double nanoseconds() const { return operands_.nanoseconds; }

  void operator()(const Task& task) const {
    OperandSet::Addresses bases;
    operands_.find_bases(task, bases);
    const bool stream = operands_.should_stream(bases);
    const int64_t count = operands_.count;
    parallel_for(ceil_div(count, kShareGranule), nanoseconds(), [&](int64_t begin, int64_t end) {
      const int64_t first = begin * kShareGranule;
      OperandSet::Cursors starts;
      for (int view = 0; view < operands_.size; ++view) {
        starts[view] = operands_.cursor(bases[view], view,
                                        offsets_[view] + (operands_.repeats(view) ? 0 : first));
      }
      pipeline_.run(starts, std::min(count, end * kShareGranule) - first, 1, stream);
      if (stream) finish_streaming();
    });
  }

 private:
  OperandSet operands_;
  FormulaPipeline pipeline_;
  std::array<int64_t, kMaxRowOperands> offsets_{};
};

}  // namespace

Work map_elements(FormulaPipeline&& pipeline, std::span<const Operand* const> tensors,
                  double nanoseconds) {
  const OperandSet operands(tensors, pipeline, nanoseconds);
  if (operands.count == 0) return {.in_place = true, .run = [](const Task& /*task*/) {}};
  for (int view = 0; view < operands.size; ++view) {
    if (operands.repeats(view) || is_one_row(*tensors[view], operands.count)) continue;
    return map_strided_elements(std::move(pipeline), operands, tensors);
  }
  return {operands.nanoseconds, true, OneRow(std::move(pipeline), operands, tensors)};
}

}  // namespace foothill
