// The inner loop of matrix products in double, int64 and complex types. It is plain C++, so it is
// the same on every instruction set.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>

#include "kernels/products.h"

namespace foothill {

inline double plus_product(double sum, double a, double b) { return sum + a * b; }

// It wraps, so the low bits are also those of a product in any narrower integer type.
inline int64_t plus_product(int64_t sum, int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(sum) +
                              static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

// As in BLAS. The `*` of std::complex would test every product for NaN.
template <class T>
std::complex<T> plus_product(std::complex<T> sum, std::complex<T> a, std::complex<T> b) {
  return {sum.real() + (a.real() * b.real() - a.imag() * b.imag()),
          sum.imag() + (a.real() * b.imag() + a.imag() * b.real())};
}

// One row's sums take half of the sixteen 128-bit registers that every target has.
template <class T>
constexpr int64_t kPlainPanelWidth = 128 / sizeof(T);

template <class T>
void multiply_plain_panel(const PanelProduct<T>& job) {
  constexpr int64_t kWidth = kPlainPanelWidth<T>;
  static_assert(kWidestPanel % kWidth == 0);
  for (int64_t row = 0; row < job.rows; ++row) {
    const T* a = job.a + row * job.a_pitch;
    T* c = job.c + row * job.c_pitch;
    T sums[kWidth]{};
    if (job.adds) std::copy_n(c, kWidth, sums);
    for (int64_t k = 0; k < job.depth; ++k) {
      const T* across = job.panel + k * kWidth;
      for (int64_t i = 0; i < kWidth; ++i) sums[i] = plus_product(sums[i], a[k], across[i]);
    }
    std::copy_n(sums, kWidth, c);
  }
}

}  // namespace foothill
