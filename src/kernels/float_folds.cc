#include "kernels/float_folds.h"

#include <cmath>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/float_folds.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

template <FloatFold kFold>
class Folder {
 public:
  static void fold(const FoldedFloats& given, double* totals) {
    const FoldedFloats x = given;
    for (int64_t row = 0; row < x.rows; ++row) {
      const float* a = x.a + row * x.a_pitch;
      const float* b = x.b + row * x.b_pitch;
      if (x.keeps_columns) {
        fold_into_columns(a, b, x.columns, totals);
      } else {
        totals[row] = fold_row(totals[row], a, b, x.columns);
      }
    }
  }

 private:
  using Doubles = hn::ScalableTag<double>;
  using OneDouble = hn::CappedTag<double, 1>;
  static constexpr int64_t kWidth = hn::MaxLanes(Doubles());
  static constexpr int64_t kParts = 4;  // Enough to hide the latency of a step.
  static constexpr bool kMultiplies = kFold == FloatFold::kProduct;

  template <class T>
  static HWY_INLINE T joined(T x, T y) {
    return kMultiplies ? x * y : x + y;
  }

  template <class D>
  static HWY_INLINE hn::Vec<D> step(D d, hn::Vec<D> total, const float* a, const float* b) {
    const auto x = hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>(), a));
    const auto y = hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>(), b));
    if constexpr (kMultiplies) return total * x;
    if constexpr (kFold == FloatFold::kSumOfProducts) return hn::MulAdd(x, y, total);
    return hn::MulAdd(x - y, x - y, total);
  }

  static HWY_INLINE double step(double total, const float* a, const float* b) {
    return hn::GetLane(step(OneDouble(), hn::Set(OneDouble(), total), a, b));
  }

  static HWY_INLINE void fold_into_columns(const float* a, const float* b, int64_t count,
                                           double* totals) {
    int64_t i = 0;
    for (; i + kWidth <= count; i += kWidth) {
      hn::StoreU(step(Doubles(), hn::LoadU(Doubles(), totals + i), a + i, b + i), Doubles(),
                 totals + i);
    }
    for (; i < count; ++i) totals[i] = step(totals[i], a + i, b + i);
  }

  static HWY_INLINE double fold_row(double total, const float* a, const float* b, int64_t count) {
    const int64_t in_vectors = count - count % (kParts * kWidth);
    int64_t done = 0;
    if (in_vectors > 0) {
      // The factors of one lane may leave the range where those in their own order do not.
      const double part = fold_in_vectors(a, b, in_vectors);
      if (!kMultiplies || std::isnormal(part)) {
        total = joined(total, part);
        done = in_vectors;
      }
    }
    for (; done < count; ++done) total = step(total, a + done, b + done);
    return total;
  }

  // A product is NaN if one of its parts has left the normal range.
  static HWY_INLINE double fold_in_vectors(const float* a, const float* b, int64_t count) {
    constexpr double kIdentity = kMultiplies ? 1 : 0;
    hn::Vec<Doubles> parts[kParts];
    for (auto& part : parts) part = hn::Set(Doubles(), kIdentity);
    auto least = parts[0];
    for (int64_t at = 0; at < count; at += kParts * kWidth) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < kParts; ++i) {
        parts[i] = step(Doubles(), parts[i], a + at + i * kWidth, b + at + i * kWidth);
      }
      if constexpr (kMultiplies) {
        least = hn::Min(least, hn::Min(hn::Min(hn::Abs(parts[0]), hn::Abs(parts[1])),
                                       hn::Min(hn::Abs(parts[2]), hn::Abs(parts[3]))));
      }
    }
    if constexpr (!kMultiplies) {
      return hn::GetLane(hn::SumOfLanes(Doubles(), (parts[0] + parts[1]) + (parts[2] + parts[3])));
    }
    if (!std::isnormal(hn::GetLane(hn::MinOfLanes(Doubles(), least)))) return std::nan("");
    double lanes[kParts * kWidth];
    for (int64_t i = 0; i < kParts; ++i) hn::StoreU(parts[i], Doubles(), lanes + i * kWidth);
    double product = 1;
    for (const double lane : lanes) {
      product *= lane;
      if (!std::isnormal(product)) return std::nan("");
    }
    return product;
  }
};

FoldFloats folder_for(FloatFold fold) {
  using enum FloatFold;
  if (fold == kProduct) return Folder<kProduct>::fold;
  return fold == kSumOfProducts ? Folder<kSumOfProducts>::fold : Folder<kSumOfSquaredGaps>::fold;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

FoldFloats fold_floats_kernel(FloatFold fold) { return FOOTHILL_DISPATCH(folder_for)(fold); }

}  // namespace foothill
#endif
