#include "kernels/formula_pipeline.h"

#include "kernels/convert_steps.h"
#include "kernels/row_cutter.h"

namespace foothill {

FormulaPipeline::FormulaPipeline(FormulaKernel kernel, bool streams, size_t operands)
    : kernel_(kernel), streams_(streams) {
  ports_.reserve(operands);
}

FormulaPipeline::FormulaPipeline(const Pipeline& conversion) : outputs_(1), copy_(conversion) {}

void FormulaPipeline::add_output(const Pipeline& from_kernel) {
  const int bits = from_kernel.input_bits();
  if (outputs_++ == 0 && !streams_) {
    copy_ = Pipeline(bits);
    copy_.add(copy_elements(bits), bits);
  }
  ports_.push_back({from_kernel});
  converts_ = converts_ || !from_kernel.empty();
  tile_bits_ += bits;
}

void FormulaPipeline::add_input(const Pipeline& to_kernel) {
  ports_.push_back({to_kernel});
  converts_ = converts_ || !to_kernel.empty();
  tile_bits_ += to_kernel.output_bits();
}

void FormulaPipeline::add_scalar(std::span<const std::byte> element) {
  ports_.push_back({Pipeline(0), std::ssize(scalars_)});
  const size_t bytes = kRowBlock * element.size();
  scalars_.resize(scalars_.size() + bytes);
  std::byte* block = &scalars_[ports_.back().scalar_place];
  std::memcpy(block, element.data(), element.size());
  for (size_t done = element.size(); done < bytes; done *= 2)
    std::memcpy(block + done, block, done);
}

void FormulaPipeline::run(std::span<const Cursor> tensors, size_t count, size_t rows,
                          bool stream) const {
  if (kernel_ == nullptr) {
    return copy_.run({tensors[1].data, tensors[0].data, count, stream, tensors[1].lead}, rows,
                     {tensors[1].pitch, tensors[0].pitch});
  }
  Cursor operands[kMaxRowOperands];
  for (size_t i = 0, tensor = 0; i < ports_.size(); ++i) {
    const ptrdiff_t place = ports_[i].scalar_place;
    operands[i] =
        place < 0 ? tensors[tensor++] : Cursor{const_cast<std::byte*>(&scalars_[place]), 0, 0, 0};
  }
  const auto compute = [this](const Blocks& blocks) {
    converts_ || (blocks.stream && !streams_) ? run_in_tiles(blocks) : kernel_(blocks);
  };
  RowCutter({operands, ports_.size()}, outputs_, compute).run(count, rows, stream);
}

void FormulaPipeline::run_in_tiles(const Blocks& blocks) const {
  constexpr size_t kMostBlocks = 8;
  alignas(kCacheLineBytes) std::byte room[kMaxRowOperands * kRowBlock * kWidestElementBytes];
  const size_t tile = std::min(sizeof(room) * 8 / kRowBlock / tile_bits_, kMostBlocks) * kRowBlock;
  const auto conversion_of = [&](size_t i) -> const Pipeline& {
    const bool copies = i == 0 && blocks.stream && !streams_ && ports_[0].conversion.empty();
    return copies ? copy_ : ports_[i].conversion;
  };

  Cursor staged[kMaxRowOperands];
  std::byte* unused = room;
  for (size_t i = 0; i < ports_.size(); ++i) {
    const Pipeline& conversion = conversion_of(i);
    staged[i] = blocks.operands[i];
    if (conversion.empty()) continue;
    staged[i] = {unused, i < outputs_ ? conversion.input_bits() : conversion.output_bits(), 0, 0};
    unused += staged[i].bytes_for(tile);
  }

  for (size_t done = 0; done < blocks.count; done += tile) {
    const size_t count = std::min(tile, blocks.count - done);
    const auto home = [&](size_t i) {
      return blocks.operands[i].data + blocks.operands[i].bytes_for(done);
    };
    for (size_t i = 0; i < ports_.size(); ++i) {
      if (conversion_of(i).empty()) {
        staged[i].data = home(i);
      } else if (i >= outputs_) {
        conversion_of(i).run_blocks(
            {home(i), staged[i].data, count, false, blocks.operands[i].lead});
      }
    }
    kernel_({staged, count, blocks.stream && conversion_of(0).empty()});
    for (size_t i = 0; i < outputs_; ++i) {
      if (conversion_of(i).empty()) continue;
      conversion_of(i).run_blocks({staged[i].data, home(i), count, blocks.stream});
    }
  }
}

}  // namespace foothill
