#include "increment.h"

#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void increment_all(GM_ADDR self, GM_ADDR selfRef,
                                                    GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(IncrementData, data, tiling);
  GlobalTensor<DTYPE_SELF> in;
  GlobalTensor<DTYPE_SELF_REF> out;
  in.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_SELF*>(self));
  out.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_SELF_REF*>(selfRef));
  for (int64_t i = 0; i < data.count; ++i) out.SetValue(i, in.GetValue(i) + 1);
}
