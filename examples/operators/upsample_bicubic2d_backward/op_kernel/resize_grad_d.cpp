// The general path. In the layout [H, W, planes] a pixel is a vector, and each pixel of the result
// is a weighted sum of such vectors.
#include "bicubic_axis.h"

namespace bicubic {

class GeneralKernel {
 public:
  __aicore__ inline void Init(GM_ADDR gradOutput, GM_ADDR gradInput,
                              const ResizeGradDTilingData& tiling) {
    const BicubicShape& shape = tiling.shape;
    height_ = {shape.sourceHeight, shape.targetHeight, shape.stepH, shape.alignCorners};
    width_ = {shape.sourceWidth, shape.targetWidth, shape.stepW, shape.alignCorners};
    planes_ = shape.planes;
    tileLength_ = tiling.tileLength;
    sourceGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(gradOutput));
    targetGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(gradInput));
    pipe_.InitBuffer(sourceQueue_, 2, tileLength_ * sizeof(float));
    pipe_.InitBuffer(sumQueue_, 2, tileLength_ * sizeof(float));
  }

  __aicore__ inline void Process() {
    const Range own = Share(height_.targets * width_.targets, GetBlockIdx(), GetBlockNum());
    for (int64_t pixel = own.begin; pixel < own.end; ++pixel) {
      for (int64_t plane = 0; plane < planes_; plane += tileLength_) {
        SumInto(pixel, plane, min(tileLength_, planes_ - plane));
      }
    }
  }

 private:
  __aicore__ inline void SumInto(int64_t pixel, int64_t plane, int32_t count) {
    const int64_t y = pixel / width_.targets;
    const int64_t x = pixel % width_.targets;
    const Range rows = height_.SourcesOf({y, y + 1});
    const Range columns = width_.SourcesOf({x, x + 1});
    const DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};

    LocalTensor<float> sum = sumQueue_.AllocTensor<float>();
    Duplicate(sum, 0.0F, count);
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (int64_t column = columns.begin; column < columns.end; ++column) {
        LocalTensor<float> source = sourceQueue_.AllocTensor<float>();
        DataCopyPad(source, sourceGm_[(row * width_.sources + column) * planes_ + plane], bytes,
                    DataCopyPadExtParams<float>{false, 0, 0, 0});
        sourceQueue_.EnQue(source);
        source = sourceQueue_.DeQue<float>();
        Axpy(sum, source, height_.Weight(row, y) * width_.Weight(column, x), count);
        sourceQueue_.FreeTensor(source);
      }
    }
    sumQueue_.EnQue(sum);
    sum = sumQueue_.DeQue<float>();
    DataCopyPad(targetGm_[pixel * planes_ + plane], sum, bytes);
    sumQueue_.FreeTensor(sum);
  }

  TPipe pipe_;
  TQue<TPosition::VECIN, 2> sourceQueue_;
  TQue<TPosition::VECOUT, 2> sumQueue_;
  GlobalTensor<float> sourceGm_;
  GlobalTensor<float> targetGm_;
  Axis height_{};
  Axis width_{};
  int64_t planes_ = 0;
  int64_t tileLength_ = 0;
};

}  // namespace bicubic

extern "C" __global__ __aicore__ void resize_grad_d(GM_ADDR gradOutput, GM_ADDR gradInput,
                                                    GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA(tilingData, tiling);
  bicubic::GeneralKernel kernel;
  kernel.Init(gradOutput, gradInput, tilingData);
  kernel.Process();
}
