#include "python/torch/verdicts.h"

#include <algorithm>

namespace foothill::python::torch {

using enum Verdict;

bool is_dense_in_order(const View& view, const AxisOrder& order) {
  const View dense = laid_out(view, order);
  for (int axis = 0; axis < view.rank; ++axis) {
    if (view.dims[axis] > 1 && view.strides[axis] != dense.strides[axis]) return false;
  }
  return true;
}

Verdict format_of(const View& image) {
  if (image.strides[1] == 0) return kContiguous;
  int64_t least = 0;
  for (const int axis : {1, 3, 2, 0}) {
    if (image.strides[axis] < least || (axis == 0 && least == image.strides[1])) return kContiguous;
    least = image.strides[axis] * image.dims[axis];
  }
  return kChannelsLast;
}

namespace {

bool is_dense(const View& view) {
  return !view.may_overlap_itself() && view.extent()->size() == view.count() * bytes_of(view.dtype);
}

// For a result of this size, a plain loop on either side waits for memory. A smaller one is in the
// cache, and a larger one gets fresh pages, of which ours are huge.
bool waits_for_memory(int64_t elements, aclDataType dtype) {
  const int64_t bytes = elements * bytes_of(dtype);
  return bytes >= int64_t{3} << 19 && bytes < int64_t{32} << 20;
}

bool is_plain_float_loop(const View& view) {
  return view.dtype == ACL_FLOAT && waits_for_memory(view.count(), view.dtype);
}

// Only inputs that lie alike and have no gaps, for which the result's layout is plain to see.
Verdict elementwise(const View& first, const View& second) {
  if (!std::ranges::equal(first.shape(), second.shape()) || is_plain_float_loop(first))
    return kLeaveToPyTorch;
  if (first.is_contiguous() && second.is_contiguous()) return kContiguous;
  if (first.rank == 4 && is_dense_in_order(first, kChannelsLastOrder) &&
      is_dense_in_order(second, kChannelsLastOrder)) {
    return kChannelsLast;
  }
  return first.strides == second.strides && is_dense(first) ? kLikeFirstArgument : kLeaveToPyTorch;
}

// Past the largest float16, PyTorch's answer depends on the dtype.
bool is_usual_threshold(const Argument& lambd) { return *lambd.real >= 0 && *lambd.real <= 65504; }

}  // namespace

Verdict shrink(const Request& request) {
  if (!is_usual_threshold(request.arguments[1])) return kLeaveToPyTorch;
  return elementwise(request.tensors[0], request.tensors[0]);
}

Verdict shrink_backward(const Request& request) {
  if (!is_usual_threshold(request.arguments[2]) ||
      request.tensors[1].dtype != request.tensors[0].dtype) {
    return kLeaveToPyTorch;
  }
  return elementwise(request.tensors[0], request.tensors[1]);
}

Verdict resize(const Request& request) {
  return request.tensors[0].rank == 4 ? format_of(request.tensors[0]) : kLeaveToPyTorch;
}

// PyTorch has vector code for pixels of many channels.
Verdict bilinear(const Request& request) {
  const Verdict format = resize(request);
  const View& image = request.tensors[0];
  return format == kChannelsLast && image.dtype == ACL_FLOAT && image.dims[1] >= 32
             ? kLeaveToPyTorch
             : format;
}

Verdict bicubic_backward(const Request& request) {
  return request.tensors[0].rank == 4 ? kContiguous : kLeaveToPyTorch;
}

// PyTorch has no 16-bit kernel, and for a result of one column it departs from its own formula.
Verdict antialiased(const Request& request) {
  const IntArray& sizes = request.arguments[1].integers;
  if (request.tensors[0].dtype != ACL_FLOAT || sizes.size() != 2 || sizes[1] == 1)
    return kLeaveToPyTorch;
  return resize(request);
}

Verdict antialiased_backward(const Request& request) {
  return request.tensors[0].dtype == ACL_FLOAT ? bicubic_backward(request) : kLeaveToPyTorch;
}

Verdict nearest(const Request& request) {
  const IntArray& sizes = request.arguments[1].integers;
  if (sizes.size() != 2) return kLeaveToPyTorch;
  for (const int axis : {0, 1}) {
    const double scale = request.arguments[2 + axis].real.value_or(0);
    if (scale <= 0) continue;
    // Our operator takes its scales as float, and rounding one can move a pixel.
    const double rounded = static_cast<float>(scale);
    if (static_cast<float>(1 / rounded) != static_cast<float>(1 / scale)) return kLeaveToPyTorch;
    // Some of PyTorch's kernels heed a scale that contradicts these sizes, and some do not.
    const double ratio =
        static_cast<double>(sizes[axis]) / static_cast<double>(request.tensors[0].dims[2 + axis]);
    if ((ratio == 1 || ratio == 2) && scale != ratio) return kLeaveToPyTorch;
  }
  const Verdict format = resize(request);
  if (format == kLeaveToPyTorch) return format;
  // Both sides only copy, and PyTorch reads no more than it needs.
  const View& image = request.tensors[0];
  const double growth = static_cast<double>(sizes[0]) / static_cast<double>(image.dims[2]) *
                        static_cast<double>(sizes[1]) / static_cast<double>(image.dims[3]);
  const bool is_large = growth * static_cast<double>(image.count() * bytes_of(image.dtype)) >= 4e6;
  const bool is_as_fast = format == kChannelsLast
                              ? is_large && image.dims[1] >= 32
                              : image.dtype == ACL_FLOAT && (is_large || growth < 1);
  return is_as_fast ? kLeaveToPyTorch : format;
}

// The gradient of a shrinking image is mostly zeros, which PyTorch writes as fast.
Verdict nearest_backward(const Request& request) {
  const Verdict format = resize(request);
  const IntArray& sizes = request.arguments[2].integers;
  const View& grad = request.tensors[0];
  const bool shrank = sizes.size() == 4 && (sizes[2] > grad.dims[2] || sizes[3] > grad.dims[3]);
  return format == kChannelsLast && grad.dtype == ACL_FLOAT && shrank ? kLeaveToPyTorch : format;
}

Verdict loss(const Request& /*request*/) { return kContiguous; }

Verdict loss_backward(const Request& request) {
  const View& scores = request.tensors[1];
  return waits_for_memory(scores.count(), scores.dtype) ? kLeaveToPyTorch : kContiguous;
}

// PyTorch gives the gradient the strides of the scores, and refuses most others.
Verdict pixel_loss_backward(const Request& request) {
  const View& scores = request.tensors[1];
  return scores.strides == laid_out(scores, kRowMajor).strides ? kContiguous : kLeaveToPyTorch;
}

Verdict softmax(const Request& request) {
  const bool half_to_float = request.arguments[2].integer != 0;
  return half_to_float ? kLeaveToPyTorch : kContiguous;
}

Verdict log_softmax_backward(const Request& request) {
  const View& grad = request.tensors[0];
  const int64_t dim = request.arguments[2].integer;
  const bool has_long_rows =
      grad.rank > 0 && (dim == -1 || dim == grad.rank - 1) && grad.dims[grad.rank - 1] >= 256;
  const bool is_as_fast = has_long_rows && waits_for_memory(grad.count(), grad.dtype);
  return dtype_of(request.arguments[3].integer) != grad.dtype || is_as_fast ? kLeaveToPyTorch
                                                                            : kContiguous;
}

Verdict softmax_backward(const Request& request) {
  return is_plain_float_loop(request.tensors[0]) ? kLeaveToPyTorch : log_softmax_backward(request);
}

}  // namespace foothill::python::torch
