#include "kernel_operator.h"
#include "softshrink_tiling_data.h"
#include "softshrink_tiling_key.h"

using namespace AscendC;

template <typename T>
class SoftshrinkKernel {
 public:
  __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const SoftshrinkTilingData& tiling) {
    const int64_t start = GetBlockIdx() * tiling.coreLength;
    length_ = min(tiling.coreLength, tiling.totalLength - start);
    tileLength_ = tiling.tileLength;
    lambd_ = tiling.lambd;

    xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x) + start, length_);
    yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y) + start, length_);
    pipe_.InitBuffer(xQueue_, kBuffers, tileLength_ * sizeof(T));
    pipe_.InitBuffer(yQueue_, kBuffers, tileLength_ * sizeof(T));
    pipe_.InitBuffer(shifted_, tileLength_ * sizeof(float));
    pipe_.InitBuffer(spare_, tileLength_ * sizeof(float));
    pipe_.InitBuffer(zeros_, tileLength_ * sizeof(float));
    pipe_.InitBuffer(mask_, tileLength_ / 8);
    if constexpr (kWidens) pipe_.InitBuffer(wide_, tileLength_ * sizeof(float));
    Duplicate(zeros_.Get<float>(), 0.0F, tileLength_);
  }

  __aicore__ inline void Process() {
    for (int64_t offset = 0; offset < length_; offset += tileLength_) {
      const int32_t count = min(tileLength_, length_ - offset);
      const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
      CopyIn(offset, bytes);
      Compute(count);
      CopyOut(offset, bytes);
    }
  }

 private:
  // 16-bit types are computed in float, so that a lambd such as 0.3 is not rounded.
  static constexpr bool kWidens = sizeof(T) < sizeof(float);

  __aicore__ inline void CopyIn(int64_t offset, const DataCopyExtParams& bytes) {
    LocalTensor<T> x = xQueue_.AllocTensor<T>();
    DataCopyPad(x, xGm_[offset], bytes, DataCopyPadExtParams<T>{false, 0, 0, 0});
    xQueue_.EnQue(x);
  }

  __aicore__ inline void Compute(int32_t count) {
    LocalTensor<T> x = xQueue_.DeQue<T>();
    LocalTensor<T> y = yQueue_.AllocTensor<T>();
    if constexpr (kWidens) {
      const LocalTensor<float> wide = wide_.Get<float>();
      Cast(wide, x, RoundMode::CAST_NONE, count);
      Shrink(wide, wide, count);
      Cast(y, wide, RoundMode::CAST_RINT, count);
    } else {
      Shrink(y, x, count);
    }
    yQueue_.EnQue(y);
    xQueue_.FreeTensor(x);
  }

  // `y` may be `x`. A NaN fails both comparisons, and so stays a NaN.
  __aicore__ inline void Shrink(const LocalTensor<float>& y, const LocalTensor<float>& x,
                                int32_t count) {
    constexpr SELMODE kTensors = SELMODE::VSEL_TENSOR_TENSOR_MODE;
    const LocalTensor<float> shifted = shifted_.Get<float>();
    const LocalTensor<float> spare = spare_.Get<float>();
    const LocalTensor<uint8_t> mask = mask_.Get<uint8_t>();
    // In a short tile Compare also sees stale lanes, but Select stops before their bits.
    const uint32_t lanes = AlignUp(count, kCompareLanes);

    // shifted = x > lambd ? x - lambd : x + lambd
    Adds(shifted, x, -lambd_, count);
    Adds(spare, x, lambd_, count);
    CompareScalar(mask, x, lambd_, CMPMODE::GT, lanes);
    Select(shifted, mask, shifted, spare, kTensors, count);

    // y = |x| <= lambd ? 0 : shifted
    Abs(spare, x, count);
    CompareScalar(mask, spare, lambd_, CMPMODE::LE, lanes);
    Select(y, mask, zeros_.Get<float>(), shifted, kTensors, count);
  }

  __aicore__ inline void CopyOut(int64_t offset, const DataCopyExtParams& bytes) {
    LocalTensor<T> y = yQueue_.DeQue<T>();
    DataCopyPad(yGm_[offset], y, bytes);
    yQueue_.FreeTensor(y);
  }

  TPipe pipe_;
  TQue<TPosition::VECIN, kBuffers> xQueue_;
  TQue<TPosition::VECOUT, kBuffers> yQueue_;
  TBuf<TPosition::VECCALC> shifted_;
  TBuf<TPosition::VECCALC> spare_;
  TBuf<TPosition::VECCALC> zeros_;
  TBuf<TPosition::VECCALC> mask_;
  TBuf<TPosition::VECCALC> wide_;
  GlobalTensor<T> xGm_;
  GlobalTensor<T> yGm_;
  int64_t length_ = 0;  // Of this core's part.
  int64_t tileLength_ = 0;
  float lambd_ = 0;
};

template <uint32_t kMode>
__global__ __aicore__ void softshrink(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(SoftshrinkTilingData);
  GET_TILING_DATA_WITH_STRUCT(SoftshrinkTilingData, tilingData, tiling);
  using Narrow = std::conditional_t<kMode == SOFTSHRINK_HALF, half, bfloat16_t>;
  SoftshrinkKernel<std::conditional_t<kMode == SOFTSHRINK_FLOAT, float, Narrow>> kernel;
  kernel.Init(x, y, tilingData);
  kernel.Process();
}
