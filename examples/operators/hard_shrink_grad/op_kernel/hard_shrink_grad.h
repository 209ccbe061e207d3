#ifndef HARD_SHRINK_GRAD_H_
#define HARD_SHRINK_GRAD_H_

#include "hard_shrink_grad_tiling_data.h"
#include "kernel_operator.h"

namespace hard_shrink {

using namespace AscendC;

// Computes a tile of floats.
class Direct {
 public:
  __aicore__ inline void Init(TPipe& pipe, int32_t tileLength, float lambd) {
    pipe.InitBuffer(thresholds_, tileLength * sizeof(float));
    pipe.InitBuffer(zeros_, tileLength * sizeof(float));
    pipe.InitBuffer(magnitudes_, tileLength * sizeof(float));
    pipe.InitBuffer(mask_, tileLength / 8);
    Duplicate(thresholds_.Get<float>(), lambd, tileLength);
    Duplicate(zeros_.Get<float>(), 0.0F, tileLength);
  }

  __aicore__ inline void Compute(const LocalTensor<float>& out, const LocalTensor<float>& grad,
                                 const LocalTensor<float>& self, int32_t count) {
    const LocalTensor<float> magnitudes = magnitudes_.Get<float>();
    const LocalTensor<uint8_t> mask = mask_.Get<uint8_t>();
    Abs(magnitudes, self, count);
    // In a short tile Compare also sees stale lanes, but Select stops before their bits.
    Compare(mask, magnitudes, thresholds_.Get<float>(), CMPMODE::GT, AlignUp(count, kCompareLanes));
    Select(out, mask, grad, zeros_.Get<float>(), SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
  }

 protected:
  TBuf<TPosition::VECCALC> thresholds_;
  TBuf<TPosition::VECCALC> zeros_;
  TBuf<TPosition::VECCALC> magnitudes_;
  TBuf<TPosition::VECCALC> mask_;
};

// Computes a tile of half or bfloat16_t by way of float. The vector unit cannot compare bfloat16_t,
// and half would round the threshold.
template <typename T>
class Widening : private Direct {
 public:
  __aicore__ inline void Init(TPipe& pipe, int32_t tileLength, float lambd) {
    Direct::Init(pipe, tileLength, lambd);
    pipe.InitBuffer(gradients_, tileLength * sizeof(float));
  }

  __aicore__ inline void Compute(const LocalTensor<T>& out, const LocalTensor<T>& grad,
                                 const LocalTensor<T>& self, int32_t count) {
    const LocalTensor<float> wideGrad = gradients_.Get<float>();
    const LocalTensor<float> wideSelf = magnitudes_.Get<float>();
    Cast(wideGrad, grad, RoundMode::CAST_NONE, count);
    Cast(wideSelf, self, RoundMode::CAST_NONE, count);
    Direct::Compute(wideGrad, wideGrad, wideSelf, count);
    Cast(out, wideGrad, RoundMode::CAST_RINT, count);
  }

 private:
  TBuf<TPosition::VECCALC> gradients_;
};

// Takes this core's part through `Arithmetic`, a tile at a time.
template <typename T, int32_t kBuffers, typename Arithmetic>
class Kernel {
 public:
  __aicore__ inline void Init(GM_ADDR grad, GM_ADDR self, GM_ADDR out,
                              const HardShrinkGradTilingData& tiling) {
    const int64_t start = GetBlockIdx() * tiling.coreLength;
    length_ = min(tiling.coreLength, tiling.totalLength - start);
    tileLength_ = tiling.tileLength;

    gradGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(grad) + start, length_);
    selfGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(self) + start, length_);
    outGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(out) + start, length_);
    pipe_.InitBuffer(gradQueue_, kBuffers, tileLength_ * sizeof(T));
    pipe_.InitBuffer(selfQueue_, kBuffers, tileLength_ * sizeof(T));
    pipe_.InitBuffer(outQueue_, kBuffers, tileLength_ * sizeof(T));
    arithmetic_.Init(pipe_, tileLength_, tiling.lambd);
  }

  __aicore__ inline void Process() {
    for (int64_t offset = 0; offset < length_; offset += tileLength_) {
      const int32_t count = min(tileLength_, length_ - offset);
      // DataCopyPad moves any number of bytes. DataCopy only moves whole blocks of 32.
      const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
      CopyIn(offset, bytes);
      Compute(count);
      CopyOut(offset, bytes);
    }
  }

 private:
  __aicore__ inline void CopyIn(int64_t offset, const DataCopyExtParams& bytes) {
    const DataCopyPadExtParams<T> noPadding{false, 0, 0, 0};
    LocalTensor<T> grad = gradQueue_.template AllocTensor<T>();
    LocalTensor<T> self = selfQueue_.template AllocTensor<T>();
    DataCopyPad(grad, gradGm_[offset], bytes, noPadding);
    DataCopyPad(self, selfGm_[offset], bytes, noPadding);
    gradQueue_.EnQue(grad);
    selfQueue_.EnQue(self);
  }

  __aicore__ inline void Compute(int32_t count) {
    LocalTensor<T> grad = gradQueue_.template DeQue<T>();
    LocalTensor<T> self = selfQueue_.template DeQue<T>();
    LocalTensor<T> out = outQueue_.template AllocTensor<T>();
    arithmetic_.Compute(out, grad, self, count);
    outQueue_.EnQue(out);
    gradQueue_.FreeTensor(grad);
    selfQueue_.FreeTensor(self);
  }

  __aicore__ inline void CopyOut(int64_t offset, const DataCopyExtParams& bytes) {
    LocalTensor<T> out = outQueue_.template DeQue<T>();
    DataCopyPad(outGm_[offset], out, bytes);
    outQueue_.FreeTensor(out);
  }

  TPipe pipe_;
  TQue<TPosition::VECIN, kBuffers> gradQueue_;
  TQue<TPosition::VECIN, kBuffers> selfQueue_;
  TQue<TPosition::VECOUT, kBuffers> outQueue_;
  GlobalTensor<T> gradGm_;
  GlobalTensor<T> selfGm_;
  GlobalTensor<T> outGm_;
  Arithmetic arithmetic_;
  int64_t length_ = 0;  // Of this core's part.
  int64_t tileLength_ = 0;
};

}  // namespace hard_shrink

#endif
