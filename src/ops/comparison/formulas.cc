// Comparing, and choosing by the result.
#include "loops/elementwise/formula_kernels.h"
#include "ops/comparison/plans.h"

namespace foothill {
namespace {

struct Equal : OnNumbers {
  static constexpr bool kCompares = true;
  template <class T>
  bool operator()(T x, T y) const {
    return x == y;
  }
};

struct Greater : OnReals {
  static constexpr bool kCompares = true;
  template <class T>
  bool operator()(T x, T y) const {
    return x > y;
  }
};

struct Where : OnNumbers {
  template <class T>
  T operator()(bool condition, T x, T y) const {
    return condition ? x : y;
  }
};

}  // namespace
}  // namespace foothill

#include "ops/comparison/formula_plans.h"
