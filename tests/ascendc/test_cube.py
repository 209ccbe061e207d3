"""The cube examples, and the cube of a chip whose one core has both units."""

import pytest

from support.runner import ROOT
from support.sdk import output_of

ONE_CORE = r"""
#include <cstdio>
#include "tikicpulib.h"
using namespace AscendC;

// A config may be a template's local constant.
template <class>
void with_local_configs(LocalTensor<float> t) {
  static constexpr FixpipeConfig layout = {CO2Layout::NZ};
  static constexpr IsResetLoad3dConfig resets = {false, false};
  static constexpr CumSumConfig axis = {true, false, false};
  Fixpipe<float, float, layout>(t, t, FixpipeParamsV220());
  LoadData<float, resets>(t, t, LoadData3DParamsV2<float>());
  CumSum<float, axis>(t, t, t, {1, 8});
}
template void with_local_configs<int>(LocalTensor<float>);

__global__ __aicore__ void product(GM_ADDR result) {
  TPipe pipe;
  TBuf<TPosition::A2> a;
  TBuf<TPosition::B2> b;
  TQue<TPosition::CO1, 1> sums;
  TQue<TPosition::CO2, 1> out;
  pipe.InitBuffer(a, 512);
  pipe.InitBuffer(b, 1536);
  pipe.InitBuffer(sums, 1, 3072);
  pipe.InitBuffer(out, 1, 1024);
  InitConstValue(a.Get<half>(), {1, 2});
  for (int i = 0; i < 3; ++i) InitConstValue(b.Get<half>()[i * 256], {1, 2 * i - 1});
  PipeBarrier<PIPE_ALL>();
  auto c = sums.AllocTensor<float>();
  Mmad(c, a.Get<half>(), b.Get<half>(), {16, 48, 5, 0, false, true});
  sums.EnQue(c);
  DataCopyEnhancedParams matrices;
  matrices.blockMode = BlockMode::BLOCK_MODE_MATRIX;
  matrices.isRelu = true;
  auto narrow = out.AllocTensor<half>();
  DataCopy(narrow, sums.DeQue<float>(), {2, 1, 1, 0}, matrices);
  out.EnQue(narrow);
  GlobalTensor<half> to;
  to.SetGlobalBuffer((half*)result);
  DataCopy(to, out.DeQue<half>(), 512);
}

int main() {
  auto* result = (half*)GmAlloc(1024);
  result[255] = 7;
  ICPU_RUN_KF(product, 1, (uint8_t*)result);
  std::printf("%g %g", float(result[255]), float(result[511]));
}
"""


@pytest.mark.parametrize(("name", "count"), [("matrix_product", 25700), ("dense_layer", 15000)])
def test_the_example_is_right_and_breaks_no_rule(sdk, name, count):
    result = sdk.foothill("run", f"{name}.cpp", cwd=ROOT / "examples/kernels")
    assert (output_of(result), result.stderr) == (f"{count} of {count} values are right\n", "")


def test_one_core_copies_sums_to_its_unified_buffer(sdk, tmp_path):
    (tmp_path / "kernel.cpp").write_text(ONE_CORE)
    result = sdk.foothill("run", "kernel.cpp", cwd=tmp_path, FOOTHILL_SOC="Ascend310P3")
    # The first and third strips are five terms of 2 * -1, which ReLU clears, and of 2 * 3.
    assert (output_of(result), result.stderr) == ("0 30", "")
