#ifndef NLL_LOSS_H_
#define NLL_LOSS_H_

#include "kernel_operator.h"
#include "nll_loss_tiling_data.h"

namespace nll {

using namespace AscendC;

// With A_B, pipe B waits for the work that pipe A has so far. Queues do this by themselves.
template <HardEvent kEvent>
__aicore__ inline void Wait() {
  const auto id = static_cast<event_t>(GetTPipePtr()->FetchEventID(kEvent));
  SetFlag<kEvent>(id);
  WaitFlag<kEvent>(id);
}

template <typename T>
__aicore__ inline DataCopyExtParams BytesOf(int64_t count) {
  return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
}

template <typename T>
__aicore__ inline void Load(const LocalTensor<T>& to, const GlobalTensor<T>& from, int64_t count) {
  DataCopyPad(to, from, BytesOf<T>(count), DataCopyPadExtParams<T>{false, 0, 0, 0});
}

template <typename T, typename Index>
struct Inputs {
  GlobalTensor<T> x;
  GlobalTensor<Index> target;
  GlobalTensor<T> weight;
  NllLossTilingData tiling;
};

// A path's Pick gives each of `count` rows the score and the weight of its target, as floats. An
// ignored row gets zeros. A target that is out of range is clamped.

// Reads only the elements that it needs, one by one.
template <typename T, typename Index>
class ScalarPath {
 public:
  __aicore__ inline void Init(TPipe& /*pipe*/, const Inputs<T, Index>& inputs) { in_ = inputs; }

  __aicore__ inline void Pick(const LocalTensor<float>& scores, const LocalTensor<float>& weights,
                              int64_t firstRow, int32_t count) {
    const int64_t classes = in_.tiling.classes;
    Wait<HardEvent::V_S>();
    for (int32_t i = 0; i < count; ++i) {
      const int64_t target = in_.target.GetValue(firstRow + i);
      float score = 0;
      float weight = 0;
      if (target != in_.tiling.ignoreIndex) {
        const int64_t column = target < 0 ? 0 : min(target, classes - 1);
        score = Widen(in_.x.GetValue((firstRow + i) * classes + column));
        weight = in_.tiling.hasWeight ? Widen(in_.weight.GetValue(column)) : 1.0F;
      }
      scores.SetValue(i, score);
      weights.SetValue(i, weight);
    }
    Wait<HardEvent::S_V>();
  }

 private:
  __aicore__ static inline float Widen(T value) {
    if constexpr (std::is_same_v<T, bfloat16_t>) {
      return ToFloat(value);
    } else {
      return static_cast<float>(value);
    }
  }

  Inputs<T, Index> in_;
};

// Copies whole rows, and gathers from them.
template <typename T, typename Index>
class VectorPath {
 public:
  __aicore__ inline void Init(TPipe& pipe, const Inputs<T, Index>& inputs) {
    in_ = inputs;
    const int32_t rows = in_.tiling.tileRows;
    const int32_t rowBytes = in_.tiling.classes * sizeof(T);
    pipe.InitBuffer(xQueue_, 1, rows * rowBytes);
    pipe.InitBuffer(targetQueue_, 1, rows * sizeof(Index));
    pipe.InitBuffer(weightTable_, rowBytes);
    pipe.InitBuffer(rowStarts_, rows * sizeof(int32_t));
    pipe.InitBuffer(offsets_, rows * sizeof(int32_t));
    pipe.InitBuffer(zeros_, rows * sizeof(float));
    pipe.InitBuffer(narrow_, rows * sizeof(half));
    pipe.InitBuffer(ignored_, rows / 8);

    ArithProgression(rowStarts_.Get<int32_t>(), 0, rowBytes, rows);
    Duplicate(zeros_.Get<float>(), 0.0F, rows);
    if (in_.tiling.hasWeight) {
      Load(weightTable_.Get<T>(), in_.weight, in_.tiling.classes);
      Wait<HardEvent::MTE2_V>();
    }
  }

  __aicore__ inline void Pick(const LocalTensor<float>& scores, const LocalTensor<float>& weights,
                              int64_t firstRow, int32_t count) {
    CopyIn(firstRow, count);
    LocalTensor<T> x = xQueue_.DeQue<T>();
    LocalTensor<Index> targets = targetQueue_.DeQue<Index>();
    const LocalTensor<int32_t> offsets = offsets_.Get<int32_t>();
    const LocalTensor<uint8_t> ignored = ignored_.Get<uint8_t>();

    if constexpr (sizeof(Index) == sizeof(int32_t)) {
      Adds(offsets, targets, 0, count);
    } else {
      Cast(offsets, targets, RoundMode::CAST_NONE, count);
    }
    // In a short tile Compare also sees stale lanes, but Select stops before their bits.
    CompareScalar(ignored, offsets, static_cast<int32_t>(in_.tiling.ignoreIndex), CMPMODE::EQ,
                  AlignUp(count, kCompareLanes));
    Maxs(offsets, offsets, 0, count);
    Mins(offsets, offsets, static_cast<int32_t>(in_.tiling.classes - 1), count);
    Muls(offsets, offsets, static_cast<int32_t>(sizeof(T)), count);  // Gather counts bytes.

    if (in_.tiling.hasWeight) {
      GatherFloats(weights, weightTable_.Get<T>(), count);
    } else {
      Duplicate(weights, 1.0F, count);
    }
    Add(offsets, offsets, rowStarts_.Get<int32_t>(), count);
    GatherFloats(scores, x, count);

    // A weight of 0 would not be enough: an ignored score may be infinite.
    const LocalTensor<float> zeros = zeros_.Get<float>();
    Select(scores, ignored, zeros, scores, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
    Select(weights, ignored, zeros, weights, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
    xQueue_.FreeTensor(x);
    targetQueue_.FreeTensor(targets);
  }

 private:
  __aicore__ inline void CopyIn(int64_t firstRow, int32_t count) {
    LocalTensor<T> x = xQueue_.AllocTensor<T>();
    LocalTensor<Index> targets = targetQueue_.AllocTensor<Index>();
    Load(x, in_.x[firstRow * in_.tiling.classes], count * in_.tiling.classes);
    Load(targets, in_.target[firstRow], count);
    xQueue_.EnQue(x);
    targetQueue_.EnQue(targets);
  }

  __aicore__ inline void GatherFloats(const LocalTensor<float>& to, const LocalTensor<T>& from,
                                      int32_t count) {
    if constexpr (sizeof(T) == sizeof(float)) {
      Gather(to, from, offsets_.Get<uint32_t>(), 0, count);
    } else {
      Gather(narrow_.Get<T>(), from, offsets_.Get<uint32_t>(), 0, count);
      Cast(to, narrow_.Get<T>(), RoundMode::CAST_NONE, count);
    }
  }

  Inputs<T, Index> in_;
  TQue<TPosition::VECIN, 1> xQueue_;
  TQue<TPosition::VECIN, 1> targetQueue_;
  TBuf<TPosition::VECCALC> weightTable_;
  TBuf<TPosition::VECCALC> rowStarts_;
  TBuf<TPosition::VECCALC> offsets_;
  TBuf<TPosition::VECCALC> zeros_;
  TBuf<TPosition::VECCALC> narrow_;
  TBuf<TPosition::VECCALC> ignored_;
};

// Each core sums its rows and leaves the sums in the workspace. Core 0 then adds them up.
template <typename T, typename Index, template <typename, typename> class Path>
class Kernel {
 public:
  __aicore__ inline void Init(const Inputs<T, Index>& inputs, GM_ADDR y, GM_ADDR totalWeight,
                              GM_ADDR workspace) {
    tiling_ = inputs.tiling;
    yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    totalWeightGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(totalWeight), 1);
    sumsGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(workspace), 2 * GetBlockNum());
    pipe_.InitBuffer(outQueue_, 1, tiling_.tileRows * sizeof(T));
    pipe_.InitBuffer(losses_, tiling_.tileRows * sizeof(float));
    pipe_.InitBuffer(weights_, tiling_.tileRows * sizeof(float));
    pipe_.InitBuffer(work_, tiling_.tileRows * sizeof(float));
    pipe_.InitBuffer(sum_, ONE_BLK_SIZE);
    path_.Init(pipe_, inputs);
  }

  __aicore__ inline void Process() {
    SumOwnRows();
    SyncAll();
    if (GetBlockIdx() == 0) SumCores();
  }

 private:
  __aicore__ inline void SumOwnRows() {
    const LocalTensor<float> losses = losses_.Get<float>();
    const LocalTensor<float> weights = weights_.Get<float>();
    const int64_t start = GetBlockIdx() * tiling_.coreRows;
    const int64_t end = min(start + tiling_.coreRows, tiling_.rows);
    float loss = 0;
    float weight = 0;
    for (int64_t row = start; row < end; row += tiling_.tileRows) {
      const int32_t count = min(tiling_.tileRows, end - row);
      path_.Pick(losses, weights, row, count);
      Mul(losses, losses, weights, count);
      Muls(losses, losses, -1.0F, count);
      if (tiling_.reduction == kNone) {
        Store(yGm_[row], losses, count);
      } else {
        loss += SumOf(losses, count);
      }
      weight += SumOf(weights, count);
    }

    // These go by a copy. With SetValue, cores that share a cache line would lose each other's.
    Duplicate(losses, loss, 1);
    Duplicate(weights, weight, 1);
    Wait<HardEvent::V_MTE3>();
    DataCopyPad(sumsGm_[GetBlockIdx()], losses, BytesOf<float>(1));
    DataCopyPad(sumsGm_[GetBlockNum() + GetBlockIdx()], weights, BytesOf<float>(1));
    PipeBarrier<PIPE_ALL>();
  }

  __aicore__ inline void SumCores() {
    const LocalTensor<float> losses = losses_.Get<float>();
    const LocalTensor<float> weights = weights_.Get<float>();
    const int32_t cores = GetBlockNum();
    Load(losses, sumsGm_, cores);
    Load(weights, sumsGm_[cores], cores);
    Wait<HardEvent::MTE2_V>();
    float loss = SumOf(losses, cores);
    const float weight = SumOf(weights, cores);
    if (tiling_.reduction == kMean) loss = weight != 0 ? loss / weight : 0;

    Duplicate(losses, loss, 1);
    Duplicate(weights, weight, 1);
    if (tiling_.reduction != kNone) Store(yGm_, losses, 1);
    Store(totalWeightGm_, weights, 1);
  }

  __aicore__ inline float SumOf(const LocalTensor<float>& values, int32_t count) {
    const LocalTensor<float> sum = sum_.Get<float>();
    ReduceSum(sum, values, work_.Get<float>(), count);
    Wait<HardEvent::V_S>();
    const float result = sum.GetValue(0);
    Wait<HardEvent::S_V>();
    return result;
  }

  // Rounds to T.
  __aicore__ inline void Store(const GlobalTensor<T>& to, const LocalTensor<float>& values,
                               int32_t count) {
    LocalTensor<T> out = outQueue_.AllocTensor<T>();
    if constexpr (sizeof(T) == sizeof(float)) {
      Adds(out, values, 0.0F, count);
    } else {
      Cast(out, values, RoundMode::CAST_RINT, count);
    }
    outQueue_.EnQue(out);
    out = outQueue_.DeQue<T>();
    DataCopyPad(to, out, BytesOf<T>(count));
    outQueue_.FreeTensor(out);
  }

  TPipe pipe_;
  Path<T, Index> path_;
  NllLossTilingData tiling_;
  TQue<TPosition::VECOUT, 1> outQueue_;
  TBuf<TPosition::VECCALC> losses_;
  TBuf<TPosition::VECCALC> weights_;
  TBuf<TPosition::VECCALC> work_;
  TBuf<TPosition::VECCALC> sum_;
  GlobalTensor<T> yGm_;
  GlobalTensor<T> totalWeightGm_;
  GlobalTensor<float> sumsGm_;  // Each core's loss, and then each core's weight.
};

}  // namespace nll

#endif
