// A kernel for cube cores only: foothill run matrix_product.cpp
#include "cube_product.h"
#include "product_data.h"

// The blocks take bands of rows in turn.
extern "C" __global__ __aicore__ void matrix_product(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint32_t m,
                                                     uint32_t n, uint32_t k) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  constexpr uint32_t kBand = CubeProduct::kTile;
  AscendC::TPipe pipe;
  CubeProduct product(pipe, a, b, c, n, k);
  for (uint32_t row = AscendC::GetBlockIdx() * kBand; row < m;
       row += AscendC::GetBlockNum() * kBand)
    product.ComputeRows(row, min(kBand, m - row));
}

int main() {
  const ProductData data(257, 100, 150);
  ICPU_RUN_KF(matrix_product, 3, data.a, data.b, data.c, data.m, data.n, data.k);
  return data.Check([](float sum) { return sum; });
}
