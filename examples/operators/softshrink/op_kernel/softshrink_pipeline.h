// What both kernels share: it moves a core's part through the Unified Buffer, a tile at a time.
#ifndef SOFTSHRINK_PIPELINE_H_
#define SOFTSHRINK_PIPELINE_H_

#include "kernel_operator.h"
#include "softshrink_tiling_data.h"
#include "softshrink_tiling_key.h"

using namespace AscendC;

template <uint32_t kMode>
using ElementFor =
    std::conditional_t<kMode == SOFTSHRINK_FLOAT, float,
                       std::conditional_t<kMode == SOFTSHRINK_HALF, half, bfloat16_t>>;

template <typename T>
class SoftshrinkPipeline {
 public:
  __aicore__ inline void Init(TPipe& pipe, GM_ADDR x, GM_ADDR y,
                              const SoftshrinkTilingData& tiling) {
    const int64_t start = GetBlockIdx() * tiling.coreLength;
    length_ = min(tiling.coreLength, tiling.totalLength - start);
    tileLength_ = tiling.tileLength;

    xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x) + start, length_);
    yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y) + start, length_);
    pipe.InitBuffer(xQueue_, kBuffers, tileLength_ * sizeof(T));
    pipe.InitBuffer(yQueue_, kBuffers, tileLength_ * sizeof(T));
  }

  // `shrinker.Compute(y, x, count)` computes one tile.
  template <typename Shrinker>
  __aicore__ inline void Process(Shrinker& shrinker) {
    for (int64_t offset = 0; offset < length_; offset += tileLength_) {
      const int32_t count = min(tileLength_, length_ - offset);
      const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
      CopyIn(offset, bytes);
      LocalTensor<T> x = xQueue_.DeQue<T>();
      LocalTensor<T> y = yQueue_.AllocTensor<T>();
      shrinker.Compute(y, x, count);
      yQueue_.EnQue(y);
      xQueue_.FreeTensor(x);
      CopyOut(offset, bytes);
    }
  }

 private:
  __aicore__ inline void CopyIn(int64_t offset, const DataCopyExtParams& bytes) {
    LocalTensor<T> x = xQueue_.AllocTensor<T>();
    DataCopyPad(x, xGm_[offset], bytes, DataCopyPadExtParams<T>{false, 0, 0, 0});
    xQueue_.EnQue(x);
  }

  __aicore__ inline void CopyOut(int64_t offset, const DataCopyExtParams& bytes) {
    LocalTensor<T> y = yQueue_.DeQue<T>();
    DataCopyPad(yGm_[offset], y, bytes);
    yQueue_.FreeTensor(y);
  }

  TQue<TPosition::VECIN, kBuffers> xQueue_;
  TQue<TPosition::VECOUT, kBuffers> yQueue_;
  GlobalTensor<T> xGm_;
  GlobalTensor<T> yGm_;
  int64_t length_ = 0;  // Of this core's part.
  int64_t tileLength_ = 0;
};

#endif
