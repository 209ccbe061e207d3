// Ascend 950, where every step works on a register of 64 floats and no step needs a buffer.
#include "../softshrink_pipeline.h"

constexpr uint32_t kLanes = GetVecLen() / sizeof(float);

// A 16-bit value lies in the low half of a float's lane.
constexpr Reg::CastTrait kWiden = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN,
                                   Reg::MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
constexpr Reg::CastTrait kNarrow = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT,
                                    Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};

template <typename T>
__simd_callee__ inline void LoadAsFloat(Reg::RegTensor<float>& to, __ubuf__ T* from,
                                        Reg::MaskReg& active) {
  if constexpr (sizeof(T) == sizeof(float)) {
    Reg::LoadAlign(to, from);
  } else {
    Reg::RegTensor<T> narrow;
    Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(narrow, from);
    Reg::Cast<float, T, kWiden>(to, narrow, active);
  }
}

template <typename T>
__simd_callee__ inline void StoreFromFloat(__ubuf__ T* to, Reg::RegTensor<float>& from,
                                           Reg::MaskReg& active) {
  if constexpr (sizeof(T) == sizeof(float)) {
    Reg::StoreAlign(to, from, active);
  } else {
    Reg::RegTensor<T> narrow;
    Reg::Cast<T, float, kNarrow>(narrow, from, active);
    Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(to, narrow, active);
  }
}

template <typename T>
__simd_vf__ inline void Shrink(__ubuf__ T* y, __ubuf__ T* x, float lambd, uint32_t count,
                               uint16_t rounds) {
  Reg::RegTensor<float> value;
  Reg::RegTensor<float> lowered;
  Reg::RegTensor<float> result;
  Reg::MaskReg outside;
  Reg::MaskReg chosen;
  for (uint16_t i = 0; i < rounds; ++i) {
    Reg::MaskReg active = Reg::UpdateMask<float>(count);
    LoadAsFloat(value, x + i * kLanes, active);

    // A NaN fails the comparison, and so counts as outside the band and stays a NaN.
    Reg::Abs(result, value, active);
    Reg::Compares<float, CMPMODE::LE>(chosen, result, lambd, active);
    Reg::Not(outside, chosen, active);

    // Lanes that a mask turns off become 0, which is the result inside the band.
    Reg::Adds(result, value, lambd, outside);
    Reg::Adds(lowered, value, -lambd, outside);
    Reg::Compares<float, CMPMODE::GT>(chosen, value, lambd, active);
    Reg::Select(result, lowered, result, chosen);
    StoreFromFloat(y + i * kLanes, result, active);
  }
}

template <typename T>
struct RegisterShrinker {
  __aicore__ inline void Compute(const LocalTensor<T>& y, const LocalTensor<T>& x, int32_t count) {
    asc_vf_call<Shrink<T>>((__ubuf__ T*)y.GetPhyAddr(), (__ubuf__ T*)x.GetPhyAddr(), lambd, count,
                           DivCeil(count, kLanes));
  }

  float lambd;
};

template <uint32_t kMode>
__global__ __aicore__ void softshrink(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(SoftshrinkTilingData);
  GET_TILING_DATA_WITH_STRUCT(SoftshrinkTilingData, tilingData, tiling);
  TPipe pipe;
  SoftshrinkPipeline<ElementFor<kMode>> pipeline;
  pipeline.Init(pipe, x, y, tilingData);
  RegisterShrinker<ElementFor<kMode>> shrinker{tilingData.lambd};
  pipeline.Process(shrinker);
}
