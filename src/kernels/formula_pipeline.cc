#include "kernels/formula_pipeline.h"

#include "kernels/convert_steps.h"
#include "kernels/row_cutter.h"

namespace foothill {

FormulaPipeline::FormulaPipeline(FormulaKernel kernel, bool streams)
    : kernel_(kernel), streams_(streams) {}

FormulaPipeline::FormulaPipeline(const Pipeline& conversion) : outputs_(1), copy_(conversion) {}

void FormulaPipeline::add_tensor(const Pipeline& conversion, int kernels_bits) {
  if (!conversion.empty()) {
    constexpr size_t kUsualOperands = 4;
    conversions_.reserve(kUsualOperands);
    conversions_.resize(operands_, Pipeline(0));
    conversions_.push_back(conversion);
  }
  ++operands_;
  tile_bits_ += kernels_bits;
}

void FormulaPipeline::add_output(const Pipeline& from_kernel) {
  const int bits = from_kernel.input_bits();
  if (outputs_++ == 0 && !streams_) {
    copy_ = Pipeline(bits);
    copy_.add(copy_elements(bits), bits);
  }
  add_tensor(from_kernel, bits);
}

void FormulaPipeline::add_input(const Pipeline& to_kernel) {
  add_tensor(to_kernel, to_kernel.output_bits());
}

void FormulaPipeline::add_scalar(std::span<const std::byte> element) {
  scalar_bytes_[operands_] = static_cast<uint8_t>(element.size());
  Pattern& pattern = scalars_[operands_++];
  for (size_t i = 0; i < pattern.size(); ++i) pattern[i] = element[i & (element.size() - 1)];
}

void FormulaPipeline::run(std::span<const Cursor> tensors, size_t count, size_t rows,
                          bool stream) const {
  if (kernel_ == nullptr) {
    return copy_.run({tensors[1].data, tensors[0].data, count, stream, tensors[1].lead}, rows,
                     {tensors[1].pitch, tensors[0].pitch});
  }
  alignas(kCacheLineBytes) Pattern copies[kMaxRowOperands * kRowBlock];
  Pattern* unused = copies;
  Cursor operands[kMaxRowOperands];
  for (size_t i = 0, tensor = 0; i < operands_; ++i) {
    if (scalar_bytes_[i] == 0) {
      operands[i] = tensors[tensor++];
    } else {
      operands[i] = {unused->data(), 0, 0, 0};
      unused = std::fill_n(unused, kRowBlock * scalar_bytes_[i] / sizeof(Pattern), scalars_[i]);
    }
  }

  constexpr size_t kFew = 4;
  if (conversions_.empty() && (streams_ || !stream) && operands_ <= kFew && rows > 1) {
    // Further scalars, which the kernel does not read, make the number of operands a constant.
    std::fill(operands + operands_, operands + kFew, Cursor{});
    return RowCutter(std::span(operands).first<kFew>(), outputs_, kernel_).run(count, rows, stream);
  }
  const auto compute = [this](const Blocks& blocks) {
    conversions_.empty() && (streams_ || !blocks.stream) ? kernel_(blocks) : run_in_tiles(blocks);
  };
  RowCutter(std::span(operands, operands_), outputs_, compute).run(count, rows, stream);
}

void FormulaPipeline::run_in_tiles(const Blocks& blocks) const {
  constexpr size_t kMostBlocks = 8;
  alignas(kCacheLineBytes) std::byte room[kMaxRowOperands * kRowBlock * kWidestElementBytes];
  const size_t tile = std::min(sizeof(room) * 8 / kRowBlock / tile_bits_, kMostBlocks) * kRowBlock;
  std::array<const Pipeline*, kMaxRowOperands> conversions{};
  if (blocks.stream && !streams_) conversions[0] = &copy_;
  for (size_t i = 0; i < conversions_.size(); ++i) {
    if (!conversions_[i].empty()) conversions[i] = &conversions_[i];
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
    kernel_({staged, count, blocks.stream && conversions[0] == nullptr});
    for (size_t i = 0; i < outputs_; ++i) {
      if (conversions[i] == nullptr) continue;
      conversions[i]->run_blocks({staged[i].data, home(i), count, blocks.stream});
    }
  }
}

}  // namespace foothill
