#pragma once

#include <array>

#include "kernels/row.h"

namespace foothill {

// Row kernels in a chain, run as one pass over memory: what lies between them stays in the first
// cache. Only the first may have several inputs.
class Pipeline {
 public:
  // The first kernel takes elements of `input_bits` from each input.
  explicit Pipeline(int input_bits, int inputs = 1, float first_attribute = 0)
      : inputs_(inputs), output_bits_(input_bits) {
    input_bits_.fill(input_bits);
    attributes_.set(0, first_attribute);
  }

  Attributes& attributes() { return attributes_; }

  // Passes one input through `conversion` first, which has at most two steps and gives at most 64
  // bits. If it takes no input, it stands for one that the pipeline lacks.
  void decode_input(int input, const Pipeline& conversion);

  // The kernel sees `parts` of its own elements for each of ours, as with complex numbers.
  void add(RowKernel kernel, int output_bits, int parts = 1);

  bool empty() const { return length_ == 0; }

  // Bytes from one row to the next.
  struct Pitches {
    std::array<ptrdiff_t, kMaxRowInputs> in;
    ptrdiff_t out;
  };

  // For rows of any length. It touches no byte outside them.
  void run(const Row& row) const { run(row, 1, {}); }
  void run(Row first, size_t rows, const Pitches& pitches) const;

 private:
  struct Step {
    RowKernel kernel;
    int parts;
  };

  int narrowest_input_bits() const;
  void advance(Row& row, size_t count) const;
  void run_streaming(Row row) const;
  void run_with_padded_tail(Row row) const;
  void run_blocks(const Row& row) const;
  void run_chain(Row row) const;
  void run_partial_block(const Row& row, size_t count) const;

  int inputs_;
  std::array<int, kMaxRowInputs> input_bits_;
  int output_bits_;
  int length_ = 0;
  bool decodes_ = false;
  bool one_kernel_ = false;
  Attributes attributes_;
  std::array<std::array<RowKernel, 2>, kMaxRowInputs> decoders_{};
  std::array<Step, 6> steps_{};
};

}  // namespace foothill
