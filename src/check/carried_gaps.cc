#include "check/carried_gaps.h"

#include <algorithm>
#include <span>
#include <vector>

namespace foothill::check {
namespace {

void add_shifted_gaps(Gaps& gaps, WrittenBytes& source, const Footprint& bytes, int64_t shift) {
  source.for_each_gap(bytes, [&](ByteRange gap) {
    gaps.add({gap.begin + shift, gap.end + shift});
    return true;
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

// Visits each element's two offsets.
void for_each_copied_element(std::span<const CopyAxis> axes, int64_t from, int64_t to,
                             FunctionRef<void(int64_t, int64_t)> visit) {
  if (axes.empty()) return visit(from, to);
  const CopyAxis& axis = axes.front();
  for (int64_t i = 0; i < axis.length; ++i, from += axis.from_stride, to += axis.to_stride) {
    for_each_copied_element(axes.subspan(1), from, to, visit);
  }
}

int64_t first_element_of(const OperandUse& operand) {
  return operand.offset + operand.view.offset * bytes_of(operand.view.dtype);
}

Gaps gaps_by_element(WrittenBytes& source, const OperandUse& from, const OperandUse& to) {
  Gaps unwritten(from.bound.bytes.extent());
  add_shifted_gaps(unwritten, source, from.bound.bytes, 0);
  unwritten.finish_adding();
  Gaps gaps(to.bound.bytes.extent());
  const int64_t size = bytes_of(to.view.dtype);
  for_each_copied_element(axes_of_copy(from.view, to.view), first_element_of(from),
                          first_element_of(to), [&](int64_t read, int64_t written) {
                            if (unwritten.contains(read)) gaps.add({written, written + size});
                          });
  return gaps;
}

}  // namespace

Gaps gaps_after_copy(WrittenBytes& source, const OperandUse& from, const OperandUse& to) {
  Gaps gaps(to.bound.bytes.extent());
  if (!source.first_gap(from.bound.bytes)) return gaps;
  for (int64_t row = 0; row < from.view.dims[0]; ++row) {
    const int64_t start = from.offset + row * from.view.strides[0];
    add_shifted_gaps(gaps, source, Footprint(ByteRange{start, start + from.view.dims[1]}),
                     to.offset + row * to.view.strides[0] - start);
  }
  return gaps;
}

Gaps gaps_after_tensor_copy(WrittenBytes& source, const OperandUse& from, const OperandUse& to) {
  Gaps gaps(to.bound.bytes.extent());
  if (!source.first_gap(from.bound.bytes)) return gaps;
  const ByteRange read = from.bound.bytes.extent();
  const ByteRange written = to.bound.bytes.extent();
  if (source.has_none_of(from.bound.bytes)) {
    to.bound.bytes.for_each_run([&](ByteRange run) { return gaps.add(run), true; });
  } else if (from.view.is_contiguous() && to.view.is_contiguous() &&
             from.view.dtype == to.view.dtype && read.size() == written.size()) {
    add_shifted_gaps(gaps, source, from.bound.bytes, written.begin - read.begin);
  } else if (bits_of(from.view.dtype) % 8 == 0 && bits_of(to.view.dtype) % 8 == 0) {
    return gaps_by_element(source, from, to);
  }
  return gaps;
}

}  // namespace foothill::check
