#include "kernels/pipeline.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/arithmetic.h"
#include "base/scratch.h"

namespace foothill {
namespace {

constexpr size_t kWidestElementBytes = 16;
constexpr size_t kTileElements = 8 * kRowBlock;

// Below this, the partial blocks at both ends cost more than streaming saves.
constexpr size_t kShortestUnalignedStream = 16 * kRowBlock;

size_t bytes_for(size_t count, int bits) { return (count * bits + 7) / 8; }

}  // namespace

void Pipeline::add(RowKernel kernel, int output_bits, int parts) {
  steps_.at(length_++) = {kernel, parts};
  output_bits_ = output_bits;
}

void Pipeline::advance(Row& row, size_t count) const {
  for (int i = 0; i < inputs_; ++i) row.in[i] += bytes_for(count, input_bits_);
  row.out += bytes_for(count, output_bits_);
  row.count -= count;
}

void Pipeline::run(Row row) const {
  row.attribute = attribute_;
  const size_t bits_to_line = -reinterpret_cast<uintptr_t>(row.out) % kCacheLineBytes * 8;
  if (row.stream && bits_to_line > 0) {
    const size_t head = bits_to_line / output_bits_;
    row.stream = row.count >= kShortestUnalignedStream && head < kRowBlock &&
                 bits_to_line % output_bits_ == 0 && head * input_bits_ % 8 == 0;
    if (row.stream) {
      run_partial_block(row, head);
      advance(row, head);
    }
  }
  const size_t tail = row.count % kRowBlock;
  row.count -= tail;
  if (row.count > 0) run_blocks(row);
  if (tail > 0) {
    advance(row, row.count);
    run_partial_block(row, tail);
  }
}

void Pipeline::run_blocks(Row row) const {
  if (length_ == 1) {
    row.count *= steps_[0].parts;
    return steps_[0].kernel(row);
  }
  alignas(kCacheLineBytes) std::byte between[2][kTileElements * kWidestElementBytes];
  while (row.count > 0) {
    const size_t count = std::min(row.count, kTileElements);
    Row stage = row;
    for (int i = 0; i < length_; ++i) {
      const bool last = i + 1 == length_;
      stage.out = last ? row.out : between[i % 2];
      stage.count = count * steps_[i].parts;
      stage.stream = last && row.stream;
      steps_[i].kernel(stage);
      stage.in[0] = stage.out;
    }
    advance(row, count);
  }
}

void Pipeline::run_partial_block(const Row& row, size_t count) const {
  alignas(kCacheLineBytes) std::byte blocks[kMaxRowInputs + 1][kRowBlock * kWidestElementBytes];
  Row padded{.out = blocks[kMaxRowInputs], .count = kRowBlock, .attribute = attribute_};
  for (int i = 0; i < inputs_; ++i) {
    std::memset(blocks[i], 0, bytes_for(kRowBlock, input_bits_));
    std::memcpy(blocks[i], row.in[i], bytes_for(count, input_bits_));
    padded.in[i] = blocks[i];
  }
  run_blocks(padded);
  std::memcpy(row.out, padded.out, bytes_for(count, output_bits_));
}

}  // namespace foothill
