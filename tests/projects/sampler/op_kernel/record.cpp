#include "kernel_operator.h"

using namespace AscendC;

template <class T>
__aicore__ inline T Element(GM_ADDR address, int index) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor.GetValue(index);
}

extern "C" __global__ __aicore__ void record(GM_ADDR x, GM_ADDR extra, GM_ADDR parts, GM_ADDR sizes,
                                             GM_ADDR log, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GlobalTensor<float> out;
  out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(log));
  int next = 0;
  const auto write = [&](auto... values) {
    (out.SetValue(next++, static_cast<float>(values)), ...);
  };

  const ChipData& chip = data.chip;
  write(data.count, data.ratio, data.flag, data.letter, data.lasts[0], data.lasts[1], data.lasts[2],
        data.lasts[3], chip.cores, chip.deterministic, data.cube.N, data.inputs, data.lastRows);
#if ORIG_DTYPE_X == DT_INT32 && FORMAT_X == FORMAT_ND
  write(-1);
#else
  write(1);
#endif
  write(Element<DTYPE_X>(x, 1), Element<int32_t>(sizes, 1));
  write(TILING_KEY_IS(10000001)                ? Element<DTYPE_EXTRA>(extra, 0)
        : TILING_KEY_IS(2) && extra == nullptr ? -5
                                               : -6);
  ListTensorDesc list(parts);
  write(list.GetSize(), Element<DTYPE_PARTS>(list.GetDataPtr<uint8_t>(1), 2));
  write(Element<int32_t>(GetUserWorkspace(workspace), 15));
}
