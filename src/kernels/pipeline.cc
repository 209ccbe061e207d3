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
  one_kernel_ = length_ == 1 && parts == 1 && !decodes_;
}

void Pipeline::decode_input(int input, const Pipeline& conversion) {
  for (int i = 0; i < conversion.length_; ++i)
    decoders_.at(input).at(i) = conversion.steps_[i].kernel;
  input_bits_[input] = conversion.input_bits_[0];
  decodes_ = true;
  one_kernel_ = false;
}

int Pipeline::narrowest_input_bits() const { return std::ranges::min(input_bits_); }

void Pipeline::advance(Row& row, size_t count) const {
  for (int i = 0; i < inputs_; ++i) row.in[i] += bytes_for(count, input_bits_[i]);
  row.out += bytes_for(count, output_bits_);
  row.count -= count;
}

void Pipeline::run(Row first, size_t rows, const Pitches& pitches) const {
  const auto to_next_row = [&](Row& row) {
    for (int i = 0; i < inputs_; ++i) row.in[i] += pitches.in[i];
    row.out += pitches.out;
  };
  first.attributes = &attributes_;
  const size_t tail = first.count % kRowBlock;
  const bool aligned =
      (reinterpret_cast<uintptr_t>(first.out) | pitches.out) % kCacheLineBytes == 0;
  first.stream =
      first.stream && ((aligned && tail == 0) || first.count >= kShortestUnalignedStream);
  const bool in_place = std::ranges::find(first.in, first.out) != first.in.end();
  const bool splits_a_byte = tail * std::min(narrowest_input_bits(), output_bits_) % 8 != 0;
  if (first.stream || first.count < kRowBlock || (tail > 0 && (in_place || splits_a_byte))) {
    for (size_t row = 0; row < rows; ++row, to_next_row(first)) {
      first.stream ? run_streaming(first) : run_with_padded_tail(first);
    }
    return;
  }

  // The cheapest way to do a tail is as part of a last block that overlaps the one before.
  Row last = first;
  advance(last, first.count - kRowBlock);
  first.count -= tail;
  for (size_t row = 0; row < rows; ++row, to_next_row(first), to_next_row(last)) {
    run_blocks(first);
    if (tail > 0) run_blocks(last);
  }
}

void Pipeline::run_streaming(Row row) const {
  const size_t bits_to_line = -reinterpret_cast<uintptr_t>(row.out) % kCacheLineBytes * 8;
  const size_t head = bits_to_line / output_bits_;
  row.stream = head < kRowBlock && bits_to_line % output_bits_ == 0 &&
               head * narrowest_input_bits() % 8 == 0;
  if (row.stream && head > 0) {
    run_partial_block(row, head);
    advance(row, head);
  }
  run_with_padded_tail(row);
}

void Pipeline::run_with_padded_tail(Row row) const {
  const size_t tail = row.count % kRowBlock;
  row.count -= tail;
  if (row.count > 0) run_blocks(row);
  if (tail > 0) {
    advance(row, row.count);
    run_partial_block(row, tail);
  }
}

void Pipeline::run_blocks(const Row& row) const {
  if (one_kernel_) return steps_[0].kernel(row);
  run_chain(row);
}

void Pipeline::run_chain(Row row) const {
  alignas(kCacheLineBytes) std::byte between[2][kTileElements * kWidestElementBytes];
  alignas(kCacheLineBytes) std::byte decoded[kMaxRowInputs][kTileElements * sizeof(double)];
  while (row.count > 0) {
    const size_t count = std::min(row.count, kTileElements);
    Row stage = row;
    for (int i = 0; decodes_ && i < kMaxRowInputs; ++i) {
      const auto [first, second] = decoders_[i];
      if (first == nullptr) continue;
      first({.in = {row.in[i]},
             .out = second != nullptr ? between[0] : decoded[i],
             .count = count,
             .attributes = &attributes_,
             .lead = {row.lead[i]}});
      if (second != nullptr) second({.in = {between[0]}, .out = decoded[i], .count = count});
      stage.in[i] = decoded[i];
    }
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
  Row padded{.out = blocks[kMaxRowInputs], .count = kRowBlock, .attributes = &attributes_};
  for (int i = 0; i < inputs_; ++i) {
    std::memset(blocks[i], 0, bytes_for(kRowBlock, input_bits_[i]));
    std::memcpy(blocks[i], row.in[i], bytes_for(count, input_bits_[i]));
    padded.in[i] = blocks[i];
  }
  run_blocks(padded);
  std::memcpy(row.out, padded.out, bytes_for(count, output_bits_));
}

}  // namespace foothill
