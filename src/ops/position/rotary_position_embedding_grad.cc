#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/float_or_double.h"
#include "loops/reduce/sums.h"
#include "opbase/steps.h"
#include "ops/position/pairs.h"
#include "ops/position/plans.h"

namespace foothill {
namespace {

// In each formula, 1 and 2 stand for the elements of a pair.
struct TurnedBack : ComputesIn<float, double> {
  template <class T>
  std::array<T, 2> operator()(T dy1, T dy2, T cos1, T cos2, T sin1, T sin2) const {
    return {dy1 * cos1 + dy2 * sin2, dy2 * cos2 - dy1 * sin1};
  }
};

struct CosineTerms : ComputesIn<float, double> {
  template <class T>
  std::array<T, 2> operator()(T dy1, T dy2, T x1, T x2) const {
    return {dy1 * x1, dy2 * x2};
  }
};

struct SineTerms : ComputesIn<float, double> {
  template <class T>
  std::array<T, 2> operator()(T dy1, T dy2, T x1, T x2) const {
    return {-dy1 * x2, dy2 * x1};
  }
};

}  // namespace

Work plan_rotary_position_embedding_grad(const Operand& dy, const Operand& cos, const Operand& sin,
                                         const Operand* x, int64_t mode, Output dx, Output dcos,
                                         Output dsin) {
  check_pairs(dy, mode);
  if (x != nullptr) require_same_shape(*x, dy);
  const auto dys = pairs_of(dy, mode);
  const auto cosines = pairs_of(broadcast_to(cos, dy), mode);
  const auto sines = pairs_of(broadcast_to(sin, dy), mode);
  const auto dxs = pairs_of(dx.like(dy), mode);
  Steps steps;
  steps.add(map<TurnedBack>({dys[0], dys[1], cosines[0], cosines[1], sines[0], sines[1]},
                            {dxs[0], dxs[1]}));
  const auto add_sum = [&](const Formula& formula, const Operand& table, Output out) {
    if (!out) return;
    const Operand& gradient = out.like(table);
    if (x == nullptr) return;
    const Operand terms = steps.temporary(dy.shape(), float_or_double({&dy, x, &gradient}));
    const auto xs = pairs_of(*x, mode);
    const auto halves = pairs_of(terms, mode);
    steps.add(map(formula, {dys[0], dys[1], xs[0], xs[1]}, {halves[0], halves[1]}));
    steps.add(sum_along(terms, repeated_axes(dy, table), gradient));
    steps.release(terms);
  };
  add_sum(formula_of<CosineTerms>(), cos, dcos);
  add_sum(formula_of<SineTerms>(), sin, dsin);
  return steps.finish();
}

}  // namespace foothill
