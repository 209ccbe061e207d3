// Ascend 910B, where each step is a call on whole tiles.
#include "softshrink_pipeline.h"

template <typename T>
class TileShrinker {
 public:
  __aicore__ inline void Init(TPipe& pipe, const SoftshrinkTilingData& tiling) {
    const int64_t length = tiling.tileLength;
    lambd_ = tiling.lambd;
    pipe.InitBuffer(shifted_, length * sizeof(float));
    pipe.InitBuffer(spare_, length * sizeof(float));
    pipe.InitBuffer(zeros_, length * sizeof(float));
    pipe.InitBuffer(mask_, length / 8);
    if constexpr (kWidens) pipe.InitBuffer(wide_, length * sizeof(float));
    Duplicate(zeros_.Get<float>(), 0.0F, length);
  }

  __aicore__ inline void Compute(const LocalTensor<T>& y, const LocalTensor<T>& x, int32_t count) {
    if constexpr (kWidens) {
      const LocalTensor<float> wide = wide_.Get<float>();
      Cast(wide, x, RoundMode::CAST_NONE, count);
      Shrink(wide, wide, count);
      Cast(y, wide, RoundMode::CAST_RINT, count);
    } else {
      Shrink(y, x, count);
    }
  }

 private:
  // 16-bit types are computed in float, so that a lambd such as 0.3 is not rounded.
  static constexpr bool kWidens = sizeof(T) < sizeof(float);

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

  TBuf<TPosition::VECCALC> shifted_;
  TBuf<TPosition::VECCALC> spare_;
  TBuf<TPosition::VECCALC> zeros_;
  TBuf<TPosition::VECCALC> mask_;
  TBuf<TPosition::VECCALC> wide_;
  float lambd_ = 0;
};

template <uint32_t kMode>
__global__ __aicore__ void softshrink(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(SoftshrinkTilingData);
  GET_TILING_DATA_WITH_STRUCT(SoftshrinkTilingData, tilingData, tiling);
  TPipe pipe;
  SoftshrinkPipeline<ElementFor<kMode>> pipeline;
  pipeline.Init(pipe, x, y, tilingData);
  TileShrinker<ElementFor<kMode>> shrinker;
  shrinker.Init(pipe, tilingData);
  pipeline.Process(shrinker);
}
