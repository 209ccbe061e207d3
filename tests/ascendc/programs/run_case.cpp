// Run as `run_case NAME faulty` or `run_case NAME correct`.
#include <cstring>

#include "rule_case.h"
#include "tikicpulib.h"

namespace {

void entry(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, const Case& chosen) {
  Kernel kernel;
  kernel.x.SetGlobalBuffer(reinterpret_cast<float*>(x));
  kernel.y.SetGlobalBuffer(reinterpret_cast<float*>(y));
  kernel.workspace = workspace;
  chosen.body(kernel);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 || cases.count(argv[1]) == 0) return 3;
  const Case& chosen = cases[argv[1]];
  faulty = std::strcmp(argv[2], "faulty") == 0;
  void* x = GmAlloc(kElements * sizeof(float));
  void* y = GmAlloc(kElements * sizeof(float));
  void* workspace = GmAlloc(kSystemBytes + 1024);
  // Twice, since a report must come only once.
  for (int run = 0; run < 2; ++run) {
    std::memset(y, 0, kElements * sizeof(float));
    ICPU_RUN_KF(entry, faulty ? chosen.faulty_blocks : chosen.correct_blocks, x, y, workspace,
                chosen);
  }
  return 0;
}
