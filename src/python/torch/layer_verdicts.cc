// The verdicts on a network's layers: convolution, products, batch norm and pooling.
#include <algorithm>

#include "base/machine.h"
#include "base/settings.h"
#include "python/torch/verdicts.h"

namespace foothill::python::torch {

using enum Verdict;

namespace {

bool is_absent(const View& view) { return view.dtype == ACL_DT_UNDEFINED; }

bool has_shape(const View& view, std::span<const int64_t> shape) {
  return std::ranges::equal(view.shape(), shape);
}

// Where an axis has one element, PyTorch's kernels differ in the format that they see.
Verdict plain_format(const View& view) {
  if (view.strides == laid_out(view, kRowMajor).strides) {
    return view.rank != 4 || format_of(view) == kContiguous ? kContiguous : kLeaveToPyTorch;
  }
  const bool has_channels_last = view.rank == 4 && !view.is_contiguous() &&
                                 view.strides == laid_out(view, kChannelsLastOrder).strides;
  return has_channels_last ? kChannelsLast : kLeaveToPyTorch;
}

// Each has one element for each channel, or is absent.
bool are_by_channel(const Request& request, std::initializer_list<int> places, int64_t channels) {
  return std::ranges::all_of(places, [&](int place) {
    const View& view = request.tensors[place];
    return is_absent(view) || (has_shape(view, {&channels, 1}) && view.is_contiguous());
  });
}

bool have_size(const Request& request, std::initializer_list<int> places, size_t size) {
  return std::ranges::all_of(
      places, [&](int place) { return request.arguments[place].integers.size() == size; });
}

// The arguments from `stride` on are the same for a convolution and its gradient.
Verdict convolve(const Request& request, const View& input, const View& weight, int stride) {
  const int transposed = stride + 3;
  if (input.rank != 4 || weight.rank != 4 || request.arguments[transposed].integer != 0 ||
      !have_size(request, {stride, stride + 1, stride + 2, transposed + 1}, 2) ||
      request.arguments[transposed + 1].integers != IntArray{0, 0}) {
    return kLeaveToPyTorch;
  }
  const bool is_depthwise = weight.dims[1] == 1 && input.dims[1] > 1;
  const bool is_pointwise = weight.dims[2] * weight.dims[3] == 1;
  const Verdict format = plain_format(input);
  // With wider instructions, only depthwise FLOAT has been measured to gain.
  const bool is_faster = has_only_avx2()
                             ? input.dtype != ACL_FLOAT || !is_pointwise || format == kContiguous
                             : input.dtype == ACL_FLOAT && is_depthwise && format == kContiguous;
  if (!is_faster) return kLeaveToPyTorch;
  return format == kContiguous && format_of(weight) != kContiguous ? kLeaveToPyTorch : format;
}

// With channels last, PyTorch has vector code too. A small image does not repay the detour.
Verdict pool(const View& image) {
  constexpr int64_t kFewestElements = 1024;
  return image.rank == 4 && image.count() >= kFewestElements && plain_format(image) == kContiguous
             ? kContiguous
             : kLeaveToPyTorch;
}

// `window` is the place of the kernel's size, which the stride and the padding follow.
Verdict pool(const Request& request, const View& image, int window) {
  const IntArray& size = request.arguments[window].integers;
  const IntArray& padding = request.arguments[window + 2].integers;
  const bool is_plain =
      have_size(request, {window, window + 2}, 2) &&
      (have_size(request, {window + 1}, 2) || have_size(request, {window + 1}, 0)) &&
      padding[0] <= size[0] / 2 && padding[1] <= size[1] / 2;
  return is_plain ? pool(image) : kLeaveToPyTorch;
}

bool divides_by_zero(const Argument& divisor) { return divisor.is_given && divisor.integer == 0; }

}  // namespace

bool has_only_avx2() { return best_simd() == Simd::kAvx2; }

Verdict convolution(const Request& request) {
  const View& weight = request.tensors[1];
  return are_by_channel(request, {2}, weight.dims[0])
             ? convolve(request, request.tensors[0], weight, 3)
             : kLeaveToPyTorch;
}

Verdict convolution_backward(const Request& request) {
  return convolve(request, request.tensors[1], request.tensors[2], 4);
}

// Our operator would broadcast a batch of one, which PyTorch refuses.
Verdict narrow_product(const Request& request) {
  const View& left = request.tensors[0];
  const bool has_same_batch = left.rank != 3 || left.dims[0] == request.tensors[1].dims[0];
  return left.dtype != ACL_FLOAT && has_same_batch ? kContiguous : kLeaveToPyTorch;
}

// Outside training it only streams memory, as PyTorch's does. PyTorch keeps the statistics of a
// 16-bit input in that type, and Foothill does not.
Verdict batch_norm(const Request& request) {
  const View& input = request.tensors[0];
  const Verdict verdict =
      input.dtype == ACL_FLOAT && input.rank >= 2 ? plain_format(input) : kLeaveToPyTorch;
  const bool is_plain = verdict != kLeaveToPyTorch && request.arguments[5].integer != 0 &&
                        input.count() > input.dims[1] &&
                        is_absent(request.tensors[3]) == is_absent(request.tensors[4]) &&
                        are_by_channel(request, {1, 2, 3, 4}, input.dims[1]);
  return is_plain ? verdict : kLeaveToPyTorch;
}

Verdict max_pool(const Request& request) {
  return have_size(request, {4}, 2) ? pool(request, request.tensors[0], 1) : kLeaveToPyTorch;
}

Verdict average_pool(const Request& request) {
  return divides_by_zero(request.arguments[6]) ? kLeaveToPyTorch
                                               : pool(request, request.tensors[0], 1);
}

Verdict average_pool_backward(const Request& request) {
  return divides_by_zero(request.arguments[7]) ? kLeaveToPyTorch
                                               : pool(request, request.tensors[1], 2);
}

Verdict adaptive_pool(const Request& request) {
  const IntArray& sides = request.arguments[1].integers;
  return sides.size() == 2 && sides[0] > 0 && sides[1] > 0 ? pool(request.tensors[0])
                                                           : kLeaveToPyTorch;
}

}  // namespace foothill::python::torch
