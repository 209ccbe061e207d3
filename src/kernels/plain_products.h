// The inner loop of matrix products in double, int64 and complex types. It is plain C++, so it is
// the same on every instruction set.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>

namespace foothill {

// Every target's panel width divides this.
constexpr int64_t kWidestPanel = 64;

// c = a * panel, or c += a * panel. The panel is dense.
template <class T>
struct PanelProduct {
  const T* a;
  int64_t a_pitch;
  int64_t rows;
  int64_t depth;
  const T* panel;
  T* c;
  int64_t c_pitch;
  bool adds;
};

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

// The panel has `width` columns, which may be any number up to kWidestPanel.
template <class T>
void multiply_plain_panel(const PanelProduct<T>& job, int64_t width) {
  for (int64_t row = 0; row < job.rows; ++row) {
    T* c = job.c + row * job.c_pitch;
    // The compiler can see that a local array overlaps no operand.
    T sums[kWidestPanel]{};
    if (job.adds) std::copy_n(c, width, sums);
    for (int64_t k = 0; k < job.depth; ++k) {
      const T factor = job.a[row * job.a_pitch + k];
      const T* across = job.panel + k * width;
      for (int64_t i = 0; i < width; ++i) sums[i] = plus_product(sums[i], factor, across[i]);
    }
    std::copy_n(sums, width, c);
  }
}

}  // namespace foothill
