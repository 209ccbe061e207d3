// foothill run leaky_relu.cpp on_cpu.cpp
#include <cstdio>
#include <numeric>

#include "tikicpulib.h"

extern "C" __global__ __aicore__ void leaky_relu(GM_ADDR x, GM_ADDR y, uint32_t length,
                                                 float slope);

int main() {
  constexpr uint32_t kLength = 10001;
  auto* x = static_cast<float*>(AscendC::GmAlloc(kLength * sizeof(float)));
  auto* y = static_cast<float*>(AscendC::GmAlloc(kLength * sizeof(float)));
  std::iota(x, x + kLength, -5000.0F);

  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(leaky_relu, 8, reinterpret_cast<uint8_t*>(x), reinterpret_cast<uint8_t*>(y), kLength,
              0.25F);

  std::printf("From %g to %g\n", y[0], y[kLength - 1]);
  AscendC::GmFree(x);
  AscendC::GmFree(y);
}
