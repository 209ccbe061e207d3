#include "kernels/softmax.h"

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

template <bool kStore>
HWY_INLINE Sums sum_exponentials(const Line& line) {
  const VFloat maximum = line.maximum();
  // A part of a line that is all -inf must add 0 to the sum, and not NaN.
  const VFloat shift = at_least(std::numeric_limits<float>::lowest(), maximum);
  return {maximum, line.sum<kStore>([=](VFloat x, VFloat /*same*/)
                                        HWY_ATTR { return exp_of_small(x - shift); })};
}

struct Softmax {
  static HWY_INLINE Sums sum_up(const Line& line) { return sum_exponentials<false>(line); }

  static HWY_INLINE void map(const Line& line, Sums sums) {
    const VFloat scale = all(1) / sums.sum;
    line.map([=](VFloat x, VFloat /*same*/)
                 HWY_ATTR { return exp_of_small(x - sums.maximum) * scale; });
  }

  static HWY_INLINE void whole(const Line& line) {
    const VFloat scale = all(1) / sum_exponentials<true>(line).sum;
    line.results().map([=](VFloat term, VFloat /*same*/) HWY_ATTR { return term * scale; });
  }
};

struct LogSoftmax {
  static HWY_INLINE Sums sum_up(const Line& line) { return sum_exponentials<false>(line); }

  static HWY_INLINE void map(const Line& line, Sums sums) {
    const VFloat log = hn::IfThenElse(hn::IsNaN(sums.sum), sums.sum, hn::Log(Floats(), sums.sum));
    // Adding the two shifts first would lose the smaller one.
    line.map([=](VFloat x, VFloat /*same*/) HWY_ATTR { return (x - sums.maximum) - log; });
  }
};

struct SoftmaxBackward {
  static HWY_INLINE Sums sum_up(const Line& line) {
    return {all(0), line.sum([](VFloat gradient, VFloat y) HWY_ATTR { return gradient * y; })};
  }

  static HWY_INLINE void map(const Line& line, Sums sums) {
    line.map([=](VFloat gradient, VFloat y) HWY_ATTR { return (gradient - sums.sum) * y; });
  }
};

struct LogSoftmaxBackward {
  static HWY_INLINE Sums sum_up(const Line& line) {
    return {all(0), line.sum([](VFloat gradient, VFloat /*y*/) HWY_ATTR { return gradient; })};
  }

  static HWY_INLINE void map(const Line& line, Sums sums) {
    line.map([=](VFloat gradient, VFloat y)
                 HWY_ATTR { return hn::NegMulAdd(exp(y), sums.sum, gradient); });
  }
};

LineKernels softmax() { return LineKernelsOf<Softmax>::get(); }
LineKernels log_softmax() { return LineKernelsOf<LogSoftmax>::get(); }
LineKernels softmax_backward() { return LineKernelsOf<SoftmaxBackward>::get(); }
LineKernels log_softmax_backward() { return LineKernelsOf<LogSoftmaxBackward>::get(); }

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

LineKernels softmax_kernels() { return FOOTHILL_DISPATCH(softmax)(); }
LineKernels log_softmax_kernels() { return FOOTHILL_DISPATCH(log_softmax)(); }
LineKernels softmax_backward_kernels() { return FOOTHILL_DISPATCH(softmax_backward)(); }
LineKernels log_softmax_backward_kernels() { return FOOTHILL_DISPATCH(log_softmax_backward)(); }

}  // namespace foothill
#endif
