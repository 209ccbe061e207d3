// The host's side of matrix_product.cpp and dense_layer.cpp: inputs, and a check by plain loops.
#pragma once

#include <cstdio>

#include "tikicpulib.h"

class ProductData {
 public:
  ProductData(uint32_t rows, uint32_t columns, uint32_t terms) : m(rows), n(columns), k(terms) {
    // With small whole numbers, every sum is exact.
    for (uint32_t i = 0; i < m * k; ++i) As<half>(a)[i] = static_cast<int>(i % 7) - 3;
    for (uint32_t i = 0; i < k * n; ++i) As<half>(b)[i] = static_cast<int>(i % 11) - 5;
  }
  ~ProductData() {
    for (uint8_t* memory : {a, b, c}) AscendC::GmFree(memory);
  }
  ProductData(const ProductData&) = delete;
  ProductData& operator=(const ProductData&) = delete;

  // Returns the exit status. Each element of c must be `finish` of its sum.
  template <class Finish>
  int Check(Finish finish) const {
    uint32_t right = 0;
    for (uint32_t i = 0; i < m * n; ++i) {
      float sum = 0;
      for (uint32_t j = 0; j < k; ++j)
        sum += As<half>(a)[i / n * k + j] * As<half>(b)[j * n + i % n];
      right += As<float>(c)[i] == finish(sum) ? 1 : 0;
    }
    std::printf("%u of %u values are right\n", right, m * n);
    return right == m * n ? 0 : 1;
  }

  const uint32_t m;
  const uint32_t n;
  const uint32_t k;
  uint8_t* const a = As<uint8_t>(AscendC::GmAlloc(sizeof(half) * m * k));
  uint8_t* const b = As<uint8_t>(AscendC::GmAlloc(sizeof(half) * k * n));
  uint8_t* const c = As<uint8_t>(AscendC::GmAlloc(sizeof(float) * m * n));

 private:
  template <class T>
  static T* As(void* memory) {
    return static_cast<T*>(memory);
  }
};
