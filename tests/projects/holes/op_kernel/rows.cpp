#include "kernel_operator.h"
#include "rows_tiling.h"

using namespace AscendC;

// Copies some rows of x to y. It never writes `spare`.
extern "C" __global__ __aicore__ void rows(GM_ADDR x, GM_ADDR index, GM_ADDR y, GM_ADDR /*spare*/,
                                           GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(RowsData, data, tiling);
  const Mode mode = data.mode;
  if (mode == Mode::kReturnAtOnce) return;
  GlobalTensor<float> in;
  GlobalTensor<float> out;
  in.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
  out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
  TPipe pipe;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, kColumns * sizeof(float));
  const auto copy_row = [&](int row) {
    LocalTensor<float> tile = queue.AllocTensor<float>();
    DataCopy(tile, in[row * kColumns], kColumns);
    queue.EnQue(tile);
    tile = queue.DeQue<float>();
    if (mode == Mode::kAfterFree) queue.FreeTensor(tile);
    DataCopy(out[row * kColumns], tile, kColumns);
    PipeBarrier<PIPE_ALL>();
    if (mode != Mode::kAfterFree) queue.FreeTensor(tile);
  };

  if (mode == Mode::kScatter) return copy_row(*reinterpret_cast<__gm__ int32_t*>(index));
  if (mode == Mode::kAddToRow) {
    SetAtomicAdd<float>();
    copy_row(1);
    return SetAtomicNone();
  }
  const int end = mode == Mode::kUpperHalf ? kRows / 2 : kRows;
  for (int row = mode == Mode::kLowerHalf ? kRows / 2 : 0; row < end; ++row) {
    if (row != 2 || (mode != Mode::kSkipRow && mode != Mode::kThroughPointer)) copy_row(row);
  }
  for (int i = 0; i < kColumns && mode == Mode::kThroughPointer; ++i)
    *out.GetPhyAddr(2 * kColumns + i) = *in.GetPhyAddr(2 * kColumns + i);
}
