// A mixed kernel for c = LeakyRelu(a * b): foothill run dense_layer.cpp
#include "cube_product.h"
#include "product_data.h"

using namespace AscendC;

constexpr uint32_t kBand = CubeProduct::kTile;
constexpr float kSlope = 0.25F;
constexpr int kWithinBlock = 2;  // The mode of a flag between a cube core and its vector cores.
constexpr int kBandIsReady = 0;

// Each block has one band of rows. Its cube core multiplies, and then its two vector cores take the
// rows in turn.
extern "C" __global__ __aicore__ void dense_layer(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint32_t m,
                                                  uint32_t n, uint32_t k) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  const uint32_t first = GetBlockIdx() / GetTaskRation() * kBand;
  const uint32_t rows = min(kBand, m - first);
  TPipe pipe;

  if ASCEND_IS_AIC {
    CubeProduct(pipe, a, b, c, n, k).ComputeRows(first, rows);
    CrossCoreSetFlag<kWithinBlock, PIPE_FIX>(kBandIsReady);
  }

  if ASCEND_IS_AIV {
    GlobalTensor<float> cGm;
    cGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(c));
    const DataCopyExtParams wholeRow{1, static_cast<uint32_t>(n * sizeof(float)), 0, 0, 0};
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, wholeRow.blockLen);
    pipe.InitBuffer(outQueue, 2, wholeRow.blockLen);

    CrossCoreWaitFlag(kBandIsReady);
    for (uint32_t row = first + GetSubBlockIdx(); row < first + rows; row += GetTaskRation()) {
      LocalTensor<float> in = inQueue.AllocTensor<float>();
      DataCopyPad(in, cGm[row * n], wholeRow, DataCopyPadExtParams<float>{false, 0, 0, 0});
      inQueue.EnQue(in);

      in = inQueue.DeQue<float>();
      LocalTensor<float> out = outQueue.AllocTensor<float>();
      LeakyRelu(out, in, kSlope, n);
      outQueue.EnQue(out);
      inQueue.FreeTensor(in);

      out = outQueue.DeQue<float>();
      DataCopyPad(cGm[row * n], out, wholeRow);
      outQueue.FreeTensor(out);
    }
  }
}

int main() {
  const ProductData data(150, 100, 70);
  ICPU_RUN_KF(dense_layer, DivCeil(data.m, kBand), data.a, data.b, data.c, data.m, data.n, data.k);
  return data.Check([](float sum) { return sum < 0 ? sum * kSlope : sum; });
}
