// DataCopy between slices of two tensors.
#include <array>

#include "ascendc/calls/copies.h"
#include "ascendc/language/copy_params.h"

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int kMostSlicedAxes = AscendC::ShapeInfo::kMostAxes;
// More than any memory holds, and small enough that sums of offsets cannot overflow.
constexpr int64_t kLargestSlicedTensor = int64_t{1} << 48;

// Where the pieces of one side lie, in bytes.
struct Pieces {
  int64_t first = 0;
  std::array<int64_t, kMostSlicedAxes> counts{};
  std::array<int64_t, kMostSlicedAxes> steps{};

  int64_t offset_of(int64_t piece, int64_t rank) const {
    int64_t offset = first;
    for (int axis = 0; axis < rank; piece /= counts[axis++])
      offset += piece % counts[axis] * steps[axis];
    return offset;
  }
};

Pieces pieces_of(Core& core, const char* name, const Sliced& side, int64_t rank) {
  const int64_t size = bytes_in(side.tensor.element, 1);
  Pieces pieces;
  int64_t pitch = size;
  for (int axis = 0; axis < rank; ++axis) {
    const AscendC::SliceInfo& slice = side.axes[axis];
    const auto require = [&](bool holds, const char* rule) {
      if (holds) return;
      core.stop(Check::kBadArgument,
                [&] { return text("in axis {} of {}'s slices, {}", axis, name, rule); });
    };
    for (const int64_t field :
         {slice.startIndex, slice.endIndex, slice.stride, slice.burstLen, slice.shapeValue})
      core.require_size("a field of SliceInfo", field);
    const int64_t whole = slice.shapeValue != 0 ? slice.shapeValue : side.shape.shape[axis];
    const int64_t length = axis == 0 ? slice.burstLen * kBlockBytes / size : 1;
    const int64_t step = length + slice.stride;
    const int64_t span = slice.endIndex + 1 - slice.startIndex;
    require(axis == 0 ? length > 0 : slice.burstLen == 1,
            "burstLen must be at least 1 for the first axis, and 1 for any other");
    require(slice.endIndex < whole, "endIndex must be less than shapeValue, or the tensor's shape");
    require(span >= length && (span - length) % step == 0, "endIndex must be the end of a piece");
    require(whole <= kLargestSlicedTensor / pitch, "the shape is too large");
    pieces.first += slice.startIndex * pitch;
    pieces.counts[axis] = (span - length) / step + 1;
    pieces.steps[axis] = pieces.counts[axis] > 1 ? step * pitch : 0;
    pitch *= whole;
  }
  return pieces;
}

void require_piece_aligned(Core& core, const char* name, const Place& side, int64_t offset) {
  if (side.is_global) return;
  Local piece = side.local;
  piece.address += offset;
  core.memory.require_aligned(name, piece);
}

}  // namespace

void copy_slices(const Sliced& to, const Sliced& from, int64_t rank) {
  Core& core = enter("DataCopy");
  if (rank < 1 || rank > kMostSlicedAxes || to.tensor.element.bits < 8) {
    core.stop(Check::kBadArgument, [&] {
      return text("slices need from 1 to {} axes and elements of whole bytes, but have {} axes",
                  kMostSlicedAxes, rank);
    });
  }
  const Pieces dst = pieces_of(core, "dst", to, rank);
  const Pieces src = pieces_of(core, "src", from, rank);
  if (dst.counts != src.counts || to.axes[0].burstLen != from.axes[0].burstLen) {
    core.stop(Check::kBadArgument, [] {
      return "dst's and src's slices must have the same burstLen, and as many pieces in each axis";
    });
  }
  const int64_t bytes = to.axes[0].burstLen * kBlockBytes;
  if (!begin_copy(core, to.tensor, from.tensor, bytes)) return;
  int64_t count = 1;
  for (int axis = 0; axis < rank; ++axis) count *= dst.counts[axis];
  for (int64_t piece = 0; piece < count; ++piece) {
    const int64_t to_offset = dst.offset_of(piece, rank);
    const int64_t from_offset = src.offset_of(piece, rank);
    require_piece_aligned(core, "a piece of dst", to.tensor, to_offset);
    require_piece_aligned(core, "a piece of src", from.tensor, from_offset);
    copy_burst(core, to.tensor, to_offset, from.tensor, from_offset, bytes);
  }
}

}  // namespace foothill::kernel
