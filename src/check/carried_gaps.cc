#include "check/carried_gaps.h"

#include <algorithm>
#include <span>

namespace foothill::check {
namespace {

constexpr size_t kMostCarriedGaps = 1 << 16;

// Returns whether there is room for more.
bool add_gap(std::vector<ByteRange>& gaps, ByteRange gap) {
  if (!gaps.empty() && gaps.back().end == gap.begin) {
    gaps.back().end = gap.end;
  } else {
    gaps.push_back(gap);
  }
  return gaps.size() < kMostCarriedGaps;
}

void add_shifted_gaps(std::vector<ByteRange>& gaps, WrittenBytes& source, const Footprint& bytes,
                      int64_t shift) {
  source.for_each_gap(bytes, [&](ByteRange gap) {
    return add_gap(gaps, {gap.begin + shift, gap.end + shift});
  });
}

struct CopyAxis {
  int64_t length;
  int64_t from_stride;  // In bytes.
  int64_t to_stride;
};

// In the order of the target's memory, so that its gaps come out whole.
std::vector<CopyAxis> axes_of_copy(const View& from, const View& to) {
  std::vector<CopyAxis> axes;
  for (int axis = 0; axis < to.rank; ++axis) {
    const int from_axis = axis + from.rank - to.rank;
    axes.push_back(
        {to.dims[axis], from_axis < 0 ? 0 : from.byte_stride(from_axis), to.byte_stride(axis)});
  }
  std::ranges::sort(axes, std::greater(), &CopyAxis::to_stride);
  return axes;
}

// Visits each element's two offsets. Stops, and returns false, when `visit` does.
bool for_each_copied_element(std::span<const CopyAxis> axes, int64_t from, int64_t to,
                             FunctionRef<bool(int64_t, int64_t)> visit) {
  if (axes.empty()) return visit(from, to);
  const CopyAxis& axis = axes.front();
  for (int64_t i = 0; i < axis.length; ++i, from += axis.from_stride, to += axis.to_stride) {
    if (!for_each_copied_element(axes.subspan(1), from, to, visit)) return false;
  }
  return true;
}

int64_t first_element_of(const OperandUse& operand) {
  return operand.offset + operand.view.offset * bytes_of(operand.view.dtype);
}

std::vector<ByteRange> gaps_by_element(WrittenBytes& source, const OperandUse& from,
                                       const OperandUse& to) {
  std::vector<ByteRange> unwritten;
  add_shifted_gaps(unwritten, source, from.bound.bytes, 0);
  std::ranges::sort(unwritten, {}, &ByteRange::end);
  std::vector<ByteRange> gaps;
  const int64_t size = bytes_of(to.view.dtype);
  for_each_copied_element(axes_of_copy(from.view, to.view), first_element_of(from),
                          first_element_of(to), [&](int64_t read, int64_t written) {
                            const auto gap =
                                std::ranges::upper_bound(unwritten, read, {}, &ByteRange::end);
                            if (gap == unwritten.end() || gap->begin > read) return true;
                            return add_gap(gaps, {written, written + size});
                          });
  return gaps;
}

}  // namespace

std::vector<ByteRange> gaps_after_copy(WrittenBytes& source, const OperandUse& from,
                                       const OperandUse& to) {
  std::vector<ByteRange> gaps;
  if (!source.first_gap(from.bound.bytes)) return gaps;
  for (int64_t row = 0; row < from.view.dims[0] && gaps.size() < kMostCarriedGaps; ++row) {
    const int64_t start = from.offset + row * from.view.strides[0];
    add_shifted_gaps(gaps, source, Footprint(ByteRange{start, start + from.view.dims[1]}),
                     to.offset + row * to.view.strides[0] - start);
  }
  return gaps;
}

std::vector<ByteRange> gaps_after_tensor_copy(WrittenBytes& source, const OperandUse& from,
                                              const OperandUse& to) {
  std::vector<ByteRange> gaps;
  if (!source.first_gap(from.bound.bytes)) return gaps;
  const ByteRange read = from.bound.bytes.extent();
  const ByteRange written = to.bound.bytes.extent();
  if (source.has_none_of(from.bound.bytes)) {
    to.bound.bytes.for_each_run([&](ByteRange run) { return add_gap(gaps, run); });
  } else if (from.view.is_contiguous() && to.view.is_contiguous() &&
             from.view.dtype == to.view.dtype && read.size() == written.size()) {
    add_shifted_gaps(gaps, source, from.bound.bytes, written.begin - read.begin);
  } else if (bits_of(from.view.dtype) % 8 == 0 && bits_of(to.view.dtype) % 8 == 0) {
    return gaps_by_element(source, from, to);
  }
  return gaps;
}

}  // namespace foothill::check
