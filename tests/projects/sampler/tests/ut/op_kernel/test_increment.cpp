// It only declares the entry, so test-op must link the kernel, with its first column's DTYPE_SELF.
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void increment_all(GM_ADDR self, GM_ADDR selfRef,
                                                    GM_ADDR workspace, GM_ADDR tiling);

int main() {
  auto* values = static_cast<uint8_t*>(AscendC::GmAlloc(32));
  auto* tiling = static_cast<uint8_t*>(AscendC::GmAlloc(8));
  auto* floats = reinterpret_cast<float*>(values);
  floats[1] = 2.5F;
  *reinterpret_cast<int64_t*>(tiling) = 2;
  ICPU_RUN_KF(increment_all, 1, values, values, values, tiling);
  return floats[0] == 1 && floats[1] == 3.5F && floats[2] == 0 ? 0 : 1;
}
