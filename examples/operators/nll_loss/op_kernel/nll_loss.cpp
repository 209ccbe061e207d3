#include "nll_loss.h"

extern "C" __global__ __aicore__ void nll_loss(GM_ADDR x, GM_ADDR target, GM_ADDR weight, GM_ADDR y,
                                               GM_ADDR totalWeight, GM_ADDR workspace,
                                               GM_ADDR tiling) {
  using namespace nll;
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);  // Vector cores that meet in SyncAll.
  REGISTER_TILING_DEFAULT(NllLossTilingData);
  GET_TILING_DATA_WITH_STRUCT(NllLossTilingData, tilingData, tiling);

  Inputs<DTYPE_X, DTYPE_TARGET> inputs;
  inputs.x.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(x));
  inputs.target.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_TARGET*>(target));
  inputs.weight.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(weight));
  inputs.tiling = tilingData;

  if (TILING_KEY_IS(NLL_LOSS_SCALAR)) {
    Kernel<DTYPE_X, DTYPE_TARGET, ScalarPath> kernel;
    kernel.Init(inputs, y, totalWeight, GetUserWorkspace(workspace));
    kernel.Process();
  } else if (TILING_KEY_IS(NLL_LOSS_VECTOR)) {
    Kernel<DTYPE_X, DTYPE_TARGET, VectorPath> kernel;
    kernel.Init(inputs, y, totalWeight, GetUserWorkspace(workspace));
    kernel.Process();
  }
}
