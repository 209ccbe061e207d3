// A whole Ascend C kernel. on_stream.asc, on_cpu.cpp and by_name.cpp each launch it in one way.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kTileLength = 1024;
constexpr int32_t kBuffers = 2;

// The blocks take tiles in turn.
extern "C" __global__ __aicore__ void leaky_relu(GM_ADDR x, GM_ADDR y, uint32_t length,
                                                 float slope) {
  GlobalTensor<float> xGm;
  GlobalTensor<float> yGm;
  xGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x), length);
  yGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y), length);
  TPipe pipe;
  TQue<TPosition::VECIN, kBuffers> inQueue;
  TQue<TPosition::VECOUT, kBuffers> outQueue;
  pipe.InitBuffer(inQueue, kBuffers, kTileLength * sizeof(float));
  pipe.InitBuffer(outQueue, kBuffers, kTileLength * sizeof(float));

  for (int64_t start = GetBlockIdx() * kTileLength; start < length;
       start += GetBlockNum() * kTileLength) {
    const uint32_t count = length - start < kTileLength ? length - start : kTileLength;
    const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};

    LocalTensor<float> in = inQueue.AllocTensor<float>();
    DataCopyPad(in, xGm[start], bytes, DataCopyPadExtParams<float>{false, 0, 0, 0});
    inQueue.EnQue(in);

    in = inQueue.DeQue<float>();
    LocalTensor<float> out = outQueue.AllocTensor<float>();
    LeakyRelu(out, in, slope, count);
    outQueue.EnQue(out);
    inQueue.FreeTensor(in);

    out = outQueue.DeQue<float>();
    DataCopyPad(yGm[start], out, bytes);
    outQueue.FreeTensor(out);
  }
}
