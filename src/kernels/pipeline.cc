#include "kernels/pipeline.h"

#include "kernels/row_cutter.h"

namespace foothill {

void Pipeline::add(RowKernel kernel, int output_bits, int parts) {
  kernels_.at(length_) = kernel;
  parts_[length_++] = static_cast<uint8_t>(parts);
  output_bits_ = output_bits;
}

void Pipeline::run(const Row& first, size_t rows, const Pitches& pitches) const {
  Cursor operands[] = {{first.out, output_bits_, pitches.out, 0},
                       {const_cast<std::byte*>(first.in), input_bits_, pitches.in, first.lead}};
  const auto convert = [this](const Blocks& blocks) {
    const Cursor& in = blocks.operands[1];
    run_blocks({in.data, blocks.operands[0].data, blocks.count, blocks.stream, in.lead});
  };
  RowCutter(std::span(operands), 1, convert).run(first.count, rows, first.stream);
}

void Pipeline::run_chain(Row row) const {
  constexpr size_t kTileElements = 8 * kRowBlock;
  alignas(kCacheLineBytes) std::byte between[2][kTileElements * kWidestElementBytes];
  while (row.count > 0) {
    const size_t count = std::min(row.count, kTileElements);
    Row stage = row;
    for (int i = 0; i < length_; ++i) {
      const bool last = i + 1 == length_;
      stage.out = last ? row.out : between[i % 2];
      stage.count = count * parts_[i];
      stage.stream = last && row.stream;
      kernels_[i](stage);
      stage.in = stage.out;
    }
    row.in += count * input_bits_ / 8;
    row.out += count * output_bits_ / 8;
    row.count -= count;
  }
}

}  // namespace foothill
