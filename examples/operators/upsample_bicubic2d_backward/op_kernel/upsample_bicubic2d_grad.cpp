// The fast path. With the weights of each axis as a matrix, a plane of the result is
//
//     down [H, h] x (gradient [h, w] x across [w, W])
//
// Both matrices are narrow bands, so only the blocks along the band are made and multiplied.
#include "bicubic_axis.h"
#include "lib/matmul_intf.h"

namespace bicubic {

using Matrix = matmul::MatmulType<TPosition::GM, CubeFormat::ND, float>;
using Product = matmul::Matmul<Matrix, Matrix, Matrix>;

// Every product is added to a result that starts as zeros. In the base mode a core takes a block
// of sources, so neighbours add to the same targets in any order. In the deterministic mode it
// takes a block of targets, to which no other core adds.
template <bool kDeterministic>
class Kernel {
 public:
  TPipe pipe;
  Product across;
  Product down;

  __aicore__ inline void Init(GM_ADDR gradOutput, GM_ADDR gradInput, GM_ADDR workspace,
                              const UpsampleBicubic2dGradTilingData& tiling) {
    const BicubicShape& shape = tiling.shape;
    height_ = {shape.sourceHeight, shape.targetHeight, shape.stepH, shape.alignCorners};
    width_ = {shape.sourceWidth, shape.targetWidth, shape.stepW, shape.alignCorners};
    planes_ = shape.planes;
    side_ = tiling.blockSide;
    core_ = GetBlockIdx();
    cores_ = GetBlockNum() * GetTaskRation();  // A block is a cube core and its vector cores.

    // The workspace has a block of weights for each core, and then the first product.
    auto* floats = reinterpret_cast<__gm__ float*>(workspace);
    weightsGm_.SetGlobalBuffer(floats + core_ * side_ * side_, side_ * side_);
    middleGm_.SetGlobalBuffer(floats + cores_ * side_ * side_);
    sourceGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(gradOutput));
    targetGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(gradInput));
    pipe.InitBuffer(block_, side_ * side_ * sizeof(float));
  }

  __aicore__ inline void Process() {
    const int64_t rows = planes_ * height_.sources;
    // After M and N, these give the row lengths of A, B and C.
    across.SetOrgShape(rows, side_, width_.sources, side_, width_.targets);
    down.SetOrgShape(side_, width_.targets, side_, height_.sources, width_.targets);

    Clear(middleGm_, rows * width_.targets);
    Clear(targetGm_, planes_ * height_.targets * width_.targets);
    SyncAll();
    Sweep<true>(width_, rows);
    SyncAll();
    Sweep<false>(height_, planes_);
    across.End();
    down.End();
  }

 private:
  __aicore__ inline void Clear(const GlobalTensor<float>& tensor, int64_t length) {
    const LocalTensor<float> zeros = block_.Get<float>();
    Duplicate(zeros, 0.0F, side_ * side_);
    PipeBarrier<PIPE_ALL>();
    const Range own = Share(length, core_, cores_);
    for (int64_t offset = own.begin; offset < own.end; offset += side_ * side_) {
      const uint32_t bytes = min(side_ * side_, own.end - offset) * sizeof(float);
      DataCopyPad(tensor[offset], zeros, DataCopyExtParams{1, bytes, 0, 0, 0});
    }
    PipeBarrier<PIPE_ALL>();
  }

  // Applies one axis's matrix to `items` rows or planes. With few blocks, cores also split those.
  template <bool kAcross>
  __aicore__ inline void Sweep(const Axis& axis, int64_t items) {
    const int64_t length = kDeterministic ? axis.targets : axis.sources;
    const int64_t blocks = (length + side_ - 1) / side_;
    const int64_t groups = min(items, (cores_ + blocks - 1) / blocks);
    for (int64_t task = core_; task < blocks * groups; task += cores_) {
      const Range group = Share(items, task % groups, groups);
      const int64_t start = task / groups * side_;
      const Range own{start, min(start + side_, length)};
      const Range band = kDeterministic ? axis.SourcesOf(own) : axis.TargetsOf(own);
      for (int64_t next = band.begin; next < band.end; next += side_) {
        const Range other{next, min(next + side_, band.end)};
        const Range sources = kDeterministic ? other : own;
        const Range targets = kDeterministic ? own : other;
        if constexpr (kAcross) {
          MultiplyAcross(sources, targets, group);
        } else {
          MultiplyDown(sources, targets, group);
        }
      }
    }
  }

  __aicore__ inline void MultiplyAcross(Range sources, Range targets, Range rows) {
    MakeWeights(width_, sources, targets, side_, 1);
    across.SetSingleShape(rows.Size(), targets.Size(), sources.Size());
    across.SetTensorA(sourceGm_[rows.begin * width_.sources + sources.begin]);
    across.SetTensorB(weightsGm_);
    across.IterateAll(middleGm_[rows.begin * width_.targets + targets.begin], kAtomicAdd);
  }

  __aicore__ inline void MultiplyDown(Range sources, Range targets, Range planes) {
    MakeWeights(height_, sources, targets, 1, side_);
    const int64_t width = width_.targets;
    down.SetSingleShape(targets.Size(), width, sources.Size());
    for (int64_t plane = planes.begin; plane < planes.end; ++plane) {
      down.SetTensorA(weightsGm_);
      down.SetTensorB(middleGm_[(plane * height_.sources + sources.begin) * width]);
      down.IterateAll(targetGm_[(plane * height_.targets + targets.begin) * width], kAtomicAdd);
    }
  }

  // Writes a block of the matrix to the workspace, where the cube core reads it.
  __aicore__ inline void MakeWeights(const Axis& axis, Range sources, Range targets,
                                     int64_t sourceStride, int64_t targetStride) {
    const LocalTensor<float> block = block_.Get<float>();
    Duplicate(block, 0.0F, side_ * side_);
    PipeBarrier<PIPE_ALL>();
    for (int64_t source = sources.begin; source < sources.end; ++source) {
      const Taps taps = axis.TapsOf(source);
      for (int32_t i = 0; i < 4; ++i) {
        const int64_t target = taps.targets[i];
        if (target < targets.begin || target >= targets.end) continue;
        const uint32_t place =
            (source - sources.begin) * sourceStride + (target - targets.begin) * targetStride;
        block.SetValue(place, block.GetValue(place) + taps.weights[i]);
      }
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(weightsGm_, block, side_ * side_);
    PipeBarrier<PIPE_ALL>();
  }

  static constexpr uint8_t kAtomicAdd = 1;

  TBuf<TPosition::VECCALC> block_;
  GlobalTensor<float> sourceGm_;
  GlobalTensor<float> middleGm_;
  GlobalTensor<float> targetGm_;
  GlobalTensor<float> weightsGm_;
  Axis height_{};
  Axis width_{};
  int64_t planes_ = 0;
  int64_t side_ = 0;  // Of a block of weights.
  int64_t core_ = 0;
  int64_t cores_ = 0;
};

}  // namespace bicubic

// The build declares the tiling data's struct, from op_host/bicubic_tiling.h.
extern "C" __global__ __aicore__ void upsample_bicubic2d_grad(GM_ADDR gradOutput, GM_ADDR gradInput,
                                                              GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  GET_TILING_DATA(tilingData, tiling);
  GM_ADDR userWorkspace = AscendC::GetUserWorkspace(workspace);
  // After REGIST_MATMUL_OBJ the cube cores only serve products, and the vector cores go on.
  if (TILING_KEY_IS(10000001)) {
    bicubic::Kernel<false> kernel;
    REGIST_MATMUL_OBJ(&kernel.pipe, GetSysWorkSpacePtr(), kernel.across, &tilingData.across,
                      kernel.down, &tilingData.down);
    kernel.Init(gradOutput, gradInput, userWorkspace, tilingData);
    kernel.Process();
  } else if (TILING_KEY_IS(10000002)) {
    bicubic::Kernel<true> kernel;
    REGIST_MATMUL_OBJ(&kernel.pipe, GetSysWorkSpacePtr(), kernel.across, &tilingData.across,
                      kernel.down, &tilingData.down);
    kernel.Init(gradOutput, gradInput, userWorkspace, tilingData);
    kernel.Process();
  }
}
