#include "kernels/float_sums.h"

#include <cmath>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/float_sums.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::ScalableTag<double>;
using VDouble = hn::Vec<Doubles>;
constexpr int64_t kLanes = hn::MaxLanes(Doubles());

template <SumTerm kTerm>
HWY_INLINE double term(double x) {
  if constexpr (kTerm == SumTerm::kSquare) return x * x;
  return kTerm == SumTerm::kValue ? x : std::abs(x);
}

template <SumTerm kTerm>
HWY_INLINE VDouble add_terms(VDouble total, const float* from) {
  const VDouble x = hn::PromoteTo(Doubles(), hn::LoadU(hn::Rebind<float, Doubles>(), from));
  // A float's square is exact in a double, so fusing changes no bit.
  if constexpr (kTerm == SumTerm::kSquare) return hn::MulAdd(x, x, total);
  return hn::Add(total, kTerm == SumTerm::kValue ? x : hn::Abs(x));
}

// Four groups of partial sums are enough to hide the latency of an addition.
constexpr int64_t kGroup = 8;
constexpr int64_t kGroupVectors = kGroup / kLanes;

// `count` is a multiple of kGroup.
template <SumTerm kTerm>
HWY_INLINE double sum_of_groups(const float* x, int64_t count) {
  VDouble parts[4 * kGroupVectors];
  for (VDouble& part : parts) part = hn::Zero(Doubles());
  const float* const end = x + count;
  for (; end - x >= 4 * kGroup; x += 4 * kGroup) {
    for (int64_t i = 0; i < 4 * kGroupVectors; ++i) {
      parts[i] = add_terms<kTerm>(parts[i], x + i * kLanes);
    }
  }
  for (; x < end; x += kGroup) {
    for (int64_t i = 0; i < kGroupVectors; ++i) {
      parts[i] = add_terms<kTerm>(parts[i], x + i * kLanes);
    }
  }
  double sums[kGroup];
  for (int64_t i = 0; i < kGroupVectors; ++i) {
    const VDouble low = hn::Add(parts[i], parts[i + kGroupVectors]);
    const VDouble high = hn::Add(parts[i + 2 * kGroupVectors], parts[i + 3 * kGroupVectors]);
    hn::StoreU(hn::Add(low, high), Doubles(), sums + i * kLanes);
  }
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

template <SumTerm kTerm>
void sum_rows(const float* x, int64_t pitch, int64_t rows, int64_t columns, double* totals) {
  const int64_t grouped = columns - columns % kGroup;
  for (int64_t row = 0; row < rows; ++row) {
    const float* values = x + row * pitch;
    double total = grouped > 0 ? sum_of_groups<kTerm>(values, grouped) : 0;
    for (int64_t i = grouped; i < columns; ++i) total += term<kTerm>(values[i]);
    totals[row] += total;
  }
}

template <SumTerm kTerm, int64_t kRows>
HWY_INLINE void add_rows(const float* x, int64_t pitch, int64_t columns, double* totals) {
  int64_t column = 0;
  for (; column + kLanes <= columns; column += kLanes) {
    VDouble total = hn::LoadU(Doubles(), totals + column);
    for (int64_t i = 0; i < kRows; ++i) total = add_terms<kTerm>(total, x + i * pitch + column);
    hn::StoreU(total, Doubles(), totals + column);
  }
  for (; column < columns; ++column) {
    double total = totals[column];
    for (int64_t i = 0; i < kRows; ++i) total += term<kTerm>(x[i * pitch + column]);
    totals[column] = total;
  }
}

template <SumTerm kTerm>
void add_all_rows(const float* x, int64_t pitch, int64_t rows, int64_t columns, double* totals) {
  constexpr int64_t kRowsAtOnce = 4;
  int64_t row = 0;
  for (; row + kRowsAtOnce <= rows; row += kRowsAtOnce) {
    add_rows<kTerm, kRowsAtOnce>(x + row * pitch, pitch, columns, totals);
  }
  for (; row < rows; ++row) add_rows<kTerm, 1>(x + row * pitch, pitch, columns, totals);
}

// Short rows with no gaps between them are first summed as fewer, longer rows that fill vectors.
template <SumTerm kTerm>
void sum_columns(const float* x, int64_t pitch, int64_t rows, int64_t columns, double* totals) {
  constexpr int64_t kJoined = 16;
  if (pitch != columns || columns >= kJoined || rows < 4 * kJoined) {
    return add_all_rows<kTerm>(x, pitch, rows, columns, totals);
  }
  const int64_t width = kJoined * columns;
  double joined[kJoined * kJoined]{};
  add_all_rows<kTerm>(x, width, rows / kJoined, width, joined);
  add_all_rows<kTerm>(x + rows / kJoined * width, pitch, rows % kJoined, columns, totals);
  for (int64_t first = 0; first < width; first += columns) {
    for (int64_t i = 0; i < columns; ++i) totals[i] += joined[first + i];
  }
}

template <SumTerm kTerm>
constexpr FloatSums kSums{sum_rows<kTerm>, sum_columns<kTerm>};

FloatSums sums_of(SumTerm wanted) {
  if (wanted == SumTerm::kSquare) return kSums<SumTerm::kSquare>;
  return wanted == SumTerm::kValue ? kSums<SumTerm::kValue> : kSums<SumTerm::kMagnitude>;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

FloatSums float_sums(SumTerm term) { return FOOTHILL_DISPATCH(sums_of)(term); }

}  // namespace foothill
#endif
