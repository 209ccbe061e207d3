#pragma once

#include <array>

#include "kernels/row.h"

namespace foothill {

// The steps of a conversion, run as one pass over memory: what lies between them stays in the first
// cache.
class Pipeline {
 public:
  explicit Pipeline(int input_bits) : input_bits_(input_bits), output_bits_(input_bits) {}

  // The kernel sees `parts` of its own elements for each of ours, as with complex numbers.
  void add(RowKernel kernel, int output_bits, int parts = 1);

  bool empty() const { return length_ == 0; }
  bool is_only(RowKernel kernel) const { return length_ == 1 && kernels_[0] == kernel; }
  int input_bits() const { return input_bits_; }
  int output_bits() const { return output_bits_; }

  // Bytes from one row to the next.
  struct Pitches {
    ptrdiff_t in;
    ptrdiff_t out;
  };

  // For rows of any length. It touches no byte outside them.
  void run(const Row& row) const { run(row, 1, {}); }
  void run(const Row& first, size_t rows, const Pitches& pitches) const;

  // For a row of whole blocks.
  void run_blocks(const Row& row) const {
    length_ == 1 && parts_[0] == 1 ? kernels_[0](row) : run_chain(row);
  }

 private:
  static constexpr int kMostSteps = 6;

  void run_chain(Row row) const;

  int input_bits_;
  int output_bits_;
  uint8_t length_ = 0;
  std::array<uint8_t, kMostSteps> parts_{};
  std::array<RowKernel, kMostSteps> kernels_{};
};

}  // namespace foothill
