#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/pipeline.h"
#include "kernels/vector_kernel.h"

namespace foothill {

// A formula's kernel with a conversion before each input and after each output, run as one pass
// over memory. Add the outputs first, and all operands in the kernel's order.
class FormulaPipeline {
 public:
  // A kernel that `streams` heeds Blocks::stream.
  FormulaPipeline(FormulaKernel kernel, bool streams) : kernel_(kernel), streams_(streams) {}
  explicit FormulaPipeline(VectorKernel kernel) : vectors_(kernel) {}
  // With no formula: one output, and one input that is converted to it.
  explicit FormulaPipeline(const Pipeline& conversion) : outputs_(1), copy_(conversion) {}

  // A conversion may be empty.
  void add_output(const Pipeline& from_kernel);
  void add_input(const Pipeline& to_kernel);
  // An input that has this one element everywhere.
  void add_scalar(std::span<const std::byte> element);

  // For a kernel that reads every tensor as whole rows.
  void forbid_repeats() { takes_repeats_ = false; }

  size_t outputs() const { return outputs_; }
  bool has_formula() const { return kernel_ != nullptr || vectors_ != nullptr; }
  bool takes_repeats() const { return has_formula() && takes_repeats_; }
  // Whether short rows cost little more than long ones, down to kShortestVectorRow.
  bool suits_short_rows() const { return vectors_ != nullptr && converted_ == 0; }
  bool only_copies() const;

  // For rows of any length. `tensors` has the outputs and the inputs, but not the scalars. If it
  // takes repeats, an input whose cursor has no bits is one element for each row, which repeats
  // along it.
  void run(std::span<const Cursor> tensors, size_t count, size_t rows, bool stream) const;

 private:
  using Pattern = std::array<std::byte, kWidestElementBytes>;
  using Operands = uint32_t;  // A bit for each.

  void add_tensor(const Pipeline& conversion, int bits, int kernels_bits);
  void spread(size_t input, const std::byte* element, std::byte* block) const;
  void apply(const Blocks& blocks) const;
  void run_rows(Cursor* operands, Operands converted, size_t count, size_t rows, bool stream) const;
  void run_in_tiles(const Blocks& blocks, Operands converted) const;

  FormulaKernel kernel_ = nullptr;
  VectorKernel vectors_ = nullptr;
  bool streams_ = true;
  bool takes_repeats_ = true;
  uint8_t operands_ = 0;
  uint8_t outputs_ = 0;
  int tile_bits_ = 0;  // For one element of every tensor, as the kernel has them.
  Operands converted_ = 0;
  Operands are_scalars_ = 0;
  Operands narrow_ = 0;  // As in VectorRows.
  // All that runs if there is no formula.
  Pipeline copy_{0};
  // The rest is by operand. Without conversions, which is usual, nothing is allocated.
  std::vector<Pipeline> conversions_;
  std::array<uint8_t, kMaxRowOperands> element_bytes_{};
  std::array<Pattern, kMaxRowOperands> scalars_;
};

}  // namespace foothill
