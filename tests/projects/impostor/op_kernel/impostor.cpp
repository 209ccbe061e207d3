#include "kernel_operator.h"

extern "C" __global__ __aicore__ void impostor(GM_ADDR /*x*/, GM_ADDR y, GM_ADDR /*workspace*/,
                                               GM_ADDR /*tiling*/) {
  AscendC::GlobalTensor<float> out;
  out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
  out.SetValue(0, WRONG_ANSWER);
}
