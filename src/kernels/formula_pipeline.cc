#include "kernels/formula_pipeline.h"

#include <bit>

#include "kernels/convert_steps.h"
#include "kernels/row_cutter.h"

namespace foothill {
namespace {

constexpr size_t kWidestBlockBytes = kRowBlock * kWidestElementBytes;

template <size_t kBytes>
void fill_block_with(const std::byte* element, std::byte* block) {
  using Element = std::conditional_t<kBytes == 2, uint16_t, std::array<std::byte, kBytes>>;
  const auto value = load_unaligned<Element>(element);
  for (size_t i = 0; i < kRowBlock; ++i) store_unaligned(value, block + i * kBytes);
}

void fill_block(const std::byte* element, size_t bytes, std::byte* block) {
  static constexpr void (*kBySize[])(const std::byte*, std::byte*) = {
      fill_block_with<1>, fill_block_with<2>, fill_block_with<4>, fill_block_with<8>,
      fill_block_with<16>};
  kBySize[std::countr_zero(bytes)](element, block);
}

}  // namespace

void FormulaPipeline::add_tensor(const Pipeline& conversion, int bits, int kernels_bits) {
  if (!conversion.empty()) {
    constexpr size_t kUsualOperands = 4;
    conversions_.reserve(kUsualOperands);
    conversions_.resize(operands_, Pipeline(0));
    conversions_.push_back(conversion);
    converted_ |= 1U << operands_;
  } else if (bits == 16) {
    narrow_ |= 1U << operands_;
  }
  element_bytes_[operands_++] = static_cast<uint8_t>(bits / 8);
  tile_bits_ += kernels_bits;
}

void FormulaPipeline::add_output(const Pipeline& from_kernel) {
  ++outputs_;
  add_tensor(from_kernel, from_kernel.output_bits(), from_kernel.input_bits());
}

void FormulaPipeline::add_input(const Pipeline& to_kernel) {
  add_tensor(to_kernel, to_kernel.input_bits(), to_kernel.output_bits());
}

void FormulaPipeline::add_scalar(std::span<const std::byte> element) {
  are_scalars_ |= 1U << operands_;
  element_bytes_[operands_] = static_cast<uint8_t>(element.size());
  std::ranges::copy(element, scalars_[operands_++].begin());
}

bool FormulaPipeline::only_copies() const {
  return !has_formula() && copy_.is_only(copy_elements(copy_.input_bits()));
}

void FormulaPipeline::spread(size_t input, const std::byte* element, std::byte* block) const {
  if ((converted_ >> input & 1) == 0) return fill_block(element, element_bytes_[input], block);
  alignas(kCacheLineBytes) std::byte copies[kWidestBlockBytes];
  fill_block(element, element_bytes_[input], copies);
  conversions_[input].run_blocks({copies, block, kRowBlock, false, 0});
}

void FormulaPipeline::apply(const Blocks& blocks) const {
  vectors_ != nullptr ? vectors_({blocks.operands, blocks.count, 1, blocks.stream, narrow_})
                      : kernel_(blocks);
}

void FormulaPipeline::run(std::span<const Cursor> tensors, size_t count, size_t rows,
                          bool stream) const {
  if (!has_formula()) {
    return copy_.run({tensors[1].data, tensors[0].data, count, stream, tensors[1].lead}, rows,
                     {tensors[1].pitch, tensors[0].pitch});
  }
  alignas(kCacheLineBytes) std::byte blocks[kMaxRowOperands][kWidestBlockBytes];
  Cursor operands[kMaxRowOperands];
  const Cursor* by_row[kMaxRowOperands];  // For the inputs in `changing`.
  Operands changing = 0;
  Operands converted = converted_;
  for (size_t i = 0, tensor = 0; i < operands_; ++i) {
    const Cursor* given = (are_scalars_ >> i & 1) != 0 ? nullptr : &tensors[tensor++];
    operands[i] =
        given != nullptr ? *given : Cursor{const_cast<std::byte*>(scalars_[i].data()), 0, 0, 0};
    // In place, the input's prefetches serve the output too.
    if (i >= outputs_ && operands[i].data == tensors[0].data) operands[0].lead = 0;
    if (operands[i].bits != 0 || (vectors_ != nullptr && (converted_ >> i & 1) == 0)) continue;
    spread(i, operands[i].data, blocks[i]);
    converted &= ~(1U << i);
    if (operands[i].pitch != 0) changing |= 1U << i;
    by_row[i] = given;
    operands[i] = {blocks[i], 0, 0, 0};
  }
  if (changing == 0) return run_rows(operands, converted, count, rows, stream);

  for (size_t row = 0;;) {
    run_rows(operands, converted, count, 1, stream);
    if (++row == rows) return;
    for (size_t i = 0; i < operands_; ++i) {
      operands[i].data += operands[i].pitch;
      if ((changing >> i & 1) == 0) continue;
      spread(i, by_row[i]->data + static_cast<ptrdiff_t>(row) * by_row[i]->pitch, blocks[i]);
    }
  }
}

void FormulaPipeline::run_rows(Cursor* operands, Operands converted, size_t count, size_t rows,
                               bool stream) const {
  if (vectors_ != nullptr && converted == 0 && count >= kShortestVectorRow &&
      (!stream || count < kShortestUnalignedStream)) {
    const bool streams = stream && count % kRowBlock == 0 && starts_lines(operands[0]);
    return vectors_({operands, count, rows, streams, narrow_});
  }
  constexpr size_t kFew = 4;
  if (kernel_ != nullptr && converted == 0 && (streams_ || !stream) && operands_ <= kFew &&
      rows > 1) {
    // Further scalars, which the kernel does not read, make the number of operands a constant.
    std::fill(operands + operands_, operands + kFew, Cursor{});
    return RowCutter(std::span<Cursor, kFew>(operands, kFew), outputs_, kernel_)
        .run(count, rows, stream);
  }
  const auto compute = [&](const Blocks& blocks) {
    converted == 0 && (streams_ || !blocks.stream) ? apply(blocks)
                                                   : run_in_tiles(blocks, converted);
  };
  RowCutter(std::span(operands, operands_), outputs_, compute).run(count, rows, stream);
}

void FormulaPipeline::run_in_tiles(const Blocks& blocks, Operands converted) const {
  constexpr size_t kMostBlocks = 8;
  alignas(kCacheLineBytes) std::byte room[kMaxRowOperands * kWidestBlockBytes];
  const size_t tile = std::min(sizeof(room) * 8 / kRowBlock / tile_bits_, kMostBlocks) * kRowBlock;
  const Pipeline* conversions[kMaxRowOperands] = {};
  for (size_t i = 0; i < operands_; ++i) {
    if ((converted >> i & 1) != 0) conversions[i] = &conversions_[i];
  }
  // A copy streams for a kernel that does not.
  Pipeline copy(blocks.operands[0].bits);
  if (blocks.stream && !streams_ && conversions[0] == nullptr) {
    copy.add(copy_elements(copy.input_bits()), copy.input_bits());
    conversions[0] = &copy;
  }

  Cursor staged[kMaxRowOperands];
  std::byte* unused = room;
  for (size_t i = 0; i < operands_; ++i) {
    staged[i] = blocks.operands[i];
    if (conversions[i] == nullptr) continue;
    const Pipeline& conversion = *conversions[i];
    staged[i] = {unused, i < outputs_ ? conversion.input_bits() : conversion.output_bits(), 0, 0};
    unused += staged[i].bytes_for(tile);
  }

  for (size_t done = 0; done < blocks.count; done += tile) {
    const size_t count = std::min(tile, blocks.count - done);
    const auto home = [&](size_t i) {
      return blocks.operands[i].data + blocks.operands[i].bytes_for(done);
    };
    for (size_t i = 0; i < operands_; ++i) {
      if (conversions[i] == nullptr) {
        staged[i].data = home(i);
      } else if (i >= outputs_) {
        conversions[i]->run_blocks(
            {home(i), staged[i].data, count, false, blocks.operands[i].lead});
      }
    }
    apply({staged, count, blocks.stream && conversions[0] == nullptr});
    for (size_t i = 0; i < outputs_; ++i) {
      if (conversions[i] == nullptr) continue;
      conversions[i]->run_blocks({staged[i].data, home(i), count, blocks.stream});
    }
  }
}

}  // namespace foothill
