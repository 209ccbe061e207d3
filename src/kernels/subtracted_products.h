// The step that substitution and elimination spend their time in: out -= factors x terms.
#pragma once

#include <cstdint>

namespace foothill {

// Rows of adjacent elements that start `pitch` elements apart.
template <class T>
struct PitchedRows {
  T* data;
  int64_t pitch;

  T* operator[](int64_t row) const { return data + row * pitch; }
};

// `out` must not share an element with the others. Each of its elements loses one product after
// another, so its value does not depend on the rows and columns around it.
template <class T, class Factor = T>
struct SubtractedProducts {
  PitchedRows<T> out;                 // [rows, columns]
  PitchedRows<const Factor> factors;  // [rows, depth]
  PitchedRows<const T> terms;         // [depth, columns]
  int64_t rows;
  int64_t columns;
  int64_t depth;
};

template <class T, class Factor>
void subtract_products(const SubtractedProducts<T, Factor>& job) {
  for (int64_t row = 0; row < job.rows; ++row) {
    for (int64_t k = 0; k < job.depth; ++k) {
      const T factor = job.factors[row][k];
      for (int64_t i = 0; i < job.columns; ++i) job.out[row][i] -= factor * job.terms[k][i];
    }
  }
}

// Doubles have vector code, with fused multiply-adds where the target has them.
void subtract_products(const SubtractedProducts<double>& job);

}  // namespace foothill
