// Elementary functions of one number.
#include "loops/elementwise/vector_formula.h"
#include "ops/math/plans.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/math/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

struct Sqrt : QuickOnFloatsAndComplex {
  template <class T>
  T operator()(T x) const {
    return sqrt(x);
  }
};

struct Rsqrt : QuickOnFloatsAndComplex {
  template <class T>
  T operator()(T x) const {
    return T(1) / sqrt(x);
  }
};

struct Reciprocal : QuickOnFloatsAndComplex {
  template <class T>
  T operator()(T x) const {
    return T(1) / x;
  }
};

struct Log : OnFloatsAndComplex {
  template <class T>
  T operator()(T x) const {
    return log(x);
  }
};

struct Exp : OnFloatsAndComplex {
  template <class T>
  T operator()(T x) const {
    return exp(x);
  }
};

struct Sin : OnFloatsAndComplex {
  template <class T>
  T operator()(T x) const {
    return sin(x);
  }
};

struct Cos : OnFloatsAndComplex {
  template <class T>
  T operator()(T x) const {
    return cos(x);
  }
};

struct Tanh : OnFloatsAndComplex {
  template <class T>
  T operator()(T x) const {
    return tanh(x);
  }
};

struct Erf : OnFloats {
  template <class T>
  T operator()(T x) const {
    return erf(x);
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "ops/math/formula_plans.h"
#endif
