#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/pipeline.h"

namespace foothill {

// A formula's kernel with a conversion before each input and after each output, run as one pass
// over memory. Add the outputs first, and all operands in the kernel's order.
class FormulaPipeline {
 public:
  // A kernel that `streams` heeds Blocks::stream.
  FormulaPipeline(FormulaKernel kernel, bool streams);
  // With no formula: one output, and one input that is converted to it.
  explicit FormulaPipeline(const Pipeline& conversion);

  // A conversion may be empty.
  void add_output(const Pipeline& from_kernel);
  void add_input(const Pipeline& to_kernel);
  // An input that has this one element everywhere.
  void add_scalar(std::span<const std::byte> element);

  size_t outputs() const { return outputs_; }

  // For rows of any length. `tensors` has the outputs and the inputs, but not the scalars.
  void run(std::span<const Cursor> tensors, size_t count, size_t rows, bool stream) const;

 private:
  using Pattern = std::array<std::byte, kWidestElementBytes>;

  void add_tensor(const Pipeline& conversion, int kernels_bits);
  void run_in_tiles(const Blocks& blocks) const;

  FormulaKernel kernel_ = nullptr;
  bool streams_ = true;
  size_t operands_ = 0;
  size_t outputs_ = 0;
  int tile_bits_ = 0;  // For one element of every tensor, as the kernel has them.
  // All that runs if there is no formula. Otherwise it streams for a kernel that does not.
  Pipeline copy_{0};
  // The rest is by operand. Without conversions, which is usual, nothing is allocated.
  std::vector<Pipeline> conversions_;
  std::array<uint8_t, kMaxRowOperands> scalar_bytes_{};  // 0 for a tensor.
  std::array<Pattern, kMaxRowOperands> scalars_{};       // Each repeated to fill its pattern.
};

}  // namespace foothill
