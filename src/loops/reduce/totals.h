// Sums that cannot overflow on the way to a result that fits.
#pragma once

#include <cmath>
#include <cstdint>

#include "loops/complex.h"

namespace foothill {

// A sum of values of T. Each kind has `of`, `+`, `sum` and, but for integers, `mean`.
template <class T>
struct Total;

// Integers wrap, so a sum that fits is exact.
template <>
struct Total<int64_t> {
  uint64_t bits = 0;

  static Total of(int64_t value) { return {static_cast<uint64_t>(value)}; }
  Total operator+(Total other) const { return {bits + other.bits}; }
  int64_t sum() const { return static_cast<int64_t>(bits); }
};

// The terms are summed twice: as they are, and scaled down so far that no tensor has enough of
// them to overflow. The second sum loses tiny terms, so it is used only once the first has failed.
template <>
struct Total<double> {
  static constexpr double kScale = 0x1p64;

  double plain = 0;
  double scaled = 0;

  static Total of(double value) { return {value, value * (1 / kScale)}; }
  static Total of_product(double a, double b) { return {a * b, a * (1 / kScale) * b}; }
  Total operator+(Total other) const { return {plain + other.plain, scaled + other.scaled}; }
  double sum() const { return std::isfinite(plain) ? plain : scaled * kScale; }
  double mean(double count) const {
    return std::isfinite(plain) ? plain / count : scaled / count * kScale;
  }
};

template <>
struct Total<Complex128> {
  Total<double> real;
  Total<double> imaginary;

  static Total of(Complex128 value) {
    return {Total<double>::of(value.real()), Total<double>::of(value.imag())};
  }
  Total operator+(Total other) const { return {real + other.real, imaginary + other.imaginary}; }
  Complex128 sum() const { return {real.sum(), imaginary.sum()}; }
  Complex128 mean(double count) const { return {real.mean(count), imaginary.mean(count)}; }
};

}  // namespace foothill
