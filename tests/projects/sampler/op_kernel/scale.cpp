#include "kernel_operator.h"
#include "scale_tiling_key.h"

using namespace AscendC;

// y = x * factor. The template's arguments make up the factor, so a wrong one shows.
template <typename T, uint32_t MODE, bool NEGATIVE>
__global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  static_assert(std::is_same_v<T, DTYPE_X>, "a tied field only takes its column's dtype");
  REGISTER_TILING_DEFAULT(ScaleData);
  GET_TILING_DATA_WITH_STRUCT(ScaleData, data, tiling);
  const float size = MODE == 3 ? (data.factor < 0 ? -data.factor : data.factor) : MODE;
  GlobalTensor<T> in;
  GlobalTensor<T> out;
  in.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
  out.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
  for (int64_t i = 0; i < data.count; ++i) {
    out.SetValue(i, static_cast<T>(static_cast<float>(in.GetValue(i)) * (NEGATIVE ? -size : size)));
  }
}
