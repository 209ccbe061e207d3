#include "hard_shrink_grad.h"

#include "hard_shrink_grad_tiling_key.h"

template <typename T, uint32_t kBufferMode>
__global__ __aicore__ void hard_shrink_grad(GM_ADDR gradOutput, GM_ADDR self, GM_ADDR out,
                                            GM_ADDR /*workspace*/, GM_ADDR tiling) {
  using namespace hard_shrink;
  REGISTER_TILING_DEFAULT(HardShrinkGradTilingData);
  GET_TILING_DATA_WITH_STRUCT(HardShrinkGradTilingData, tilingData, tiling);
  using Arithmetic = std::conditional_t<sizeof(T) == sizeof(float), Direct, Widening<T>>;
  Kernel<T, kBufferMode + 1, Arithmetic> kernel;
  kernel.Init(gradOutput, self, out, tilingData);
  kernel.Process();
}
