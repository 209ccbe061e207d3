// A call of an operator on the caller's own thread and memory, with no handles and no stream.
#pragma once

#include <vector>

#include "base/export.h"
#include "opbase/binder.h"

namespace foothill {

// Give binder() each argument, then plan, then give each operand its memory, then run.
class FOOTHILL_API DirectCall {
 public:
  // It has at most `tensors` operands.
  DirectCall(const OperatorSpec& spec, const Rules& rules, size_t tensors)
      : binder_(spec, rules, plan_, tensors), data_(tensors) {}

  Binder& binder() { return binder_; }
  const std::vector<Operand>& operands() const { return plan_.operands; }

  // Strides count elements.
  const Operand& add_tensor(int parameter, aclDataType dtype, std::span<const int64_t> shape,
                            std::span<const int64_t> strides, void* data);
  const Operand& add_tensor(int parameter, const View& view, void* data);

  void set_data(const Operand& operand, void* data) {
    data_[operand.slot] = static_cast<std::byte*>(data);
  }
  const std::byte* data(const Operand& operand) const { return data_[operand.slot]; }

  // Returns the estimate of the time on one thread, in nanoseconds.
  double plan(Binder::LayOut lay_out);
  void run();

 private:
  Plan plan_;
  Binder binder_;
  std::vector<std::byte*> data_;  // By slot.
};

}  // namespace foothill
