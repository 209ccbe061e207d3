#include "kernels/softmax.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/softmax.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/exp-inl.h"
#include "kernels/lines-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

struct SumOfExponentials {
  static constexpr int kInputs = 1;
  static constexpr bool kShifts = true;

  static HWY_INLINE VFloat term(VFloat x, VFloat /*y*/, VFloat maximum) {
    return exp_of_small(x - maximum);
  }
};

struct Softmax : SumOfExponentials {
  static constexpr bool kKeepsTerms = true;

  static HWY_INLINE VFloat factor(VFloat sum) { return all(1) / sum; }
  static HWY_INLINE VFloat result(VFloat x, VFloat y, VFloat maximum, VFloat factor) {
    return term(x, y, maximum) * factor;
  }
};

struct LogSoftmax : SumOfExponentials {
  static constexpr bool kKeepsTerms = false;

  // The sum is at least 1, unless it is NaN or the line is all -inf.
  static HWY_INLINE VFloat factor(VFloat sum) {
    return hn::IfThenElse(sum > all(0), hn::Log(Floats(), sum),
                          all(std::numeric_limits<float>::quiet_NaN()));
  }
  static HWY_INLINE VFloat result(VFloat x, VFloat /*y*/, VFloat maximum, VFloat logarithm) {
    return (x - maximum) - logarithm;  // Adding the two shifts first would lose the smaller one.
  }
};

struct Gradient {
  static constexpr int kInputs = 2;
  static constexpr bool kShifts = false;
  static constexpr bool kKeepsTerms = false;

  static HWY_INLINE VFloat factor(VFloat sum) { return sum; }
};

struct SoftmaxBackward : Gradient {
  static HWY_INLINE VFloat term(VFloat gradient, VFloat y, VFloat /*scale*/) {
    return gradient * y;
  }
  static HWY_INLINE VFloat result(VFloat gradient, VFloat y, VFloat /*scale*/, VFloat sum) {
    return (gradient - sum) * y;
  }
};

struct LogSoftmaxBackward : Gradient {
  static HWY_INLINE VFloat term(VFloat gradient, VFloat /*y*/, VFloat /*scale*/) {
    return gradient;
  }
  static HWY_INLINE VFloat result(VFloat gradient, VFloat y, VFloat /*scale*/, VFloat sum) {
    return hn::NegMulAdd(exp(y), sum, gradient);
  }
};

LineKernels softmax(aclDataType dtype) { return line_kernels_of<Softmax>(dtype); }
LineKernels log_softmax(aclDataType dtype) { return line_kernels_of<LogSoftmax>(dtype); }
LineKernels softmax_backward(aclDataType dtype) { return line_kernels_of<SoftmaxBackward>(dtype); }
LineKernels log_softmax_backward(aclDataType dtype) {
  return line_kernels_of<LogSoftmaxBackward>(dtype);
}

void exponentials(const float* x, float shift, float* out, int64_t count) {
  constexpr int64_t kStep = kLanes;
  const auto map = [shift](const float* from, float* to) HWY_ATTR {
    hn::StoreU(exp_of_small(hn::LoadU(Floats(), from) - all(shift)), Floats(), to);
  };
  int64_t done = 0;
  for (; done + kStep <= count; done += kStep) map(x + done, out + done);
  if (done == count) return;
  float tail[kStep];
  std::fill_n(tail, kStep, shift);
  std::copy(x + done, x + count, tail);
  map(tail, tail);
  std::copy_n(tail, count - done, out + done);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

LineKernels softmax_kernels(aclDataType dtype) { return FOOTHILL_DISPATCH(softmax)(dtype); }
LineKernels log_softmax_kernels(aclDataType dtype) { return FOOTHILL_DISPATCH(log_softmax)(dtype); }
LineKernels softmax_backward_kernels(aclDataType dtype) {
  return FOOTHILL_DISPATCH(softmax_backward)(dtype);
}
LineKernels log_softmax_backward_kernels(aclDataType dtype) {
  return FOOTHILL_DISPATCH(log_softmax_backward)(dtype);
}

void shifted_exponentials(const float* x, float shift, float* out, int64_t count) {
  FOOTHILL_DISPATCH(exponentials)(x, shift, out, count);
}

void shifted_exponentials(const double* x, double shift, double* out, int64_t count) {
  for (int64_t i = 0; i < count; ++i) out[i] = std::exp(x[i] - shift);
}

}  // namespace foothill
#endif
