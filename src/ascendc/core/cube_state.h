// What a core's cube unit keeps between calls, and the memory that those calls work in.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ascendc/core/staged.h"
#include "ascendc/language/operands.h"
#include "base/interval_map.h"

namespace foothill::ascendc {

struct CubeState {
  struct Image {
    int64_t height;
    int64_t width;
    std::array<int64_t, 4> pads;  // Left, right, top and bottom.
  };
  struct Batch {
    int64_t count;
    int64_t source_stride;
    int64_t destination_stride;
  };

  // Settings. Those without a value have not been made.
  bool uses_hf32 = false;
  AscendC::RoundMode hf32_rounding = AscendC::RoundMode::CAST_RINT;
  std::array<std::optional<Image>, 2> images;
  std::optional<uint64_t> image_padding;
  std::optional<Batch> batch;
  std::optional<uint64_t> scale;
  std::optional<kernel::Local> column_scales;

  // The bytes of L0C that a unit flag has passed to the FIX pipe.
  IntervalMap<bool> finished;

  // A call that stops the kernel destroys nothing on its stack, so its memory is here.
  Staged in;
  Staged other;
  Staged out;
};

}  // namespace foothill::ascendc
