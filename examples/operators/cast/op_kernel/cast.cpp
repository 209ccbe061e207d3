#include "cast_routes.h"
#include "cast_tiling_data.h"

namespace casting {

// Classes 1 to 7: a tile is copied in, converted and copied out.
template <int32_t kClass, typename To, typename From>
class Converter {
 public:
  __aicore__ inline void Init(TPipe& pipe, int64_t tileLength) {
    pipe.InitBuffer(xQueue_, kBuffers, tileLength * sizeof(From));
    pipe.InitBuffer(yQueue_, kBuffers, tileLength * sizeof(To));
    for (int32_t i = 0; i < kNarrow; ++i) pipe.InitBuffer(scratch_.narrow[i], tileLength * 2);
    if constexpr (kWideBuffers[kClass] > 0) pipe.InitBuffer(scratch_.wide, tileLength * 4);
  }

  __aicore__ inline void Process(const GlobalTensor<Stored<To>>& yGm, const GlobalTensor<From>& xGm,
                                 int32_t count) {
    LocalTensor<From> x = xQueue_.AllocTensor<From>();
    DataCopyPad(x, xGm, DataCopyExtParams{1, static_cast<uint32_t>(count * sizeof(From)), 0, 0, 0},
                DataCopyPadExtParams<From>{false, 0, 0, 0});
    xQueue_.EnQue(x);

    x = xQueue_.DeQue<From>();
    LocalTensor<Stored<To>> y = yQueue_.AllocTensor<Stored<To>>();
    Convert<kClass, To>(y, x, scratch_, count);
    yQueue_.EnQue(y);
    xQueue_.FreeTensor(x);

    y = yQueue_.DeQue<Stored<To>>();
    DataCopyPad(yGm, y, DataCopyExtParams{1, static_cast<uint32_t>(count * sizeof(To)), 0, 0, 0});
    yQueue_.FreeTensor(y);
  }

 private:
  static constexpr int32_t kNarrow = kNarrowBuffers[kClass];

  TQue<TPosition::VECIN, kBuffers> xQueue_;
  TQue<TPosition::VECOUT, kBuffers> yQueue_;
  Scratch scratch_;
};

// Class 8: the bytes stay as they are, so one queue joins the copy in to the copy out.
template <typename To, typename From>
class Converter<8, To, From> {
 public:
  __aicore__ inline void Init(TPipe& pipe, int64_t tileLength) {
    pipe.InitBuffer(queue_, kBuffers, tileLength);
  }

  __aicore__ inline void Process(const GlobalTensor<To>& yGm, const GlobalTensor<From>& xGm,
                                 int32_t count) {
    const DataCopyExtParams bytes{1, static_cast<uint32_t>(count), 0, 0, 0};
    LocalTensor<From> x = queue_.AllocTensor<From>();
    DataCopyPad(x, xGm, bytes, DataCopyPadExtParams<From>{false, 0, 0, 0});
    queue_.EnQue(x);

    LocalTensor<To> y = queue_.DeQue<To>();
    DataCopyPad(yGm, y, bytes);
    queue_.FreeTensor(y);
  }

 private:
  TQueBind<TPosition::VECIN, TPosition::VECOUT, kBuffers> queue_;
};

// The file is compiled once for each pair of dtypes, and only that pair's class would compile.
constexpr int32_t kClassOfPair = ClassOf(ORIG_DTYPE_X, ORIG_DTYPE_Y);

template <int32_t kClass, typename To = DTYPE_Y, typename From = Stored<DTYPE_X>>
__aicore__ inline void Run(GM_ADDR x, GM_ADDR y, const CastTilingData& tiling) {
  if constexpr (kClass == kClassOfPair) {
    const int64_t core = GetBlockIdx();
    const int64_t bigBefore = min(core, tiling.bigCores);
    const int64_t start =
        bigBefore * tiling.bigCoreLength + (core - bigBefore) * tiling.smallCoreLength;
    const int64_t share = core < tiling.bigCores ? tiling.bigCoreLength : tiling.smallCoreLength;
    const int64_t end = min(start + share, tiling.totalLength);  // The last block may be short.

    GlobalTensor<From> xGm;
    GlobalTensor<Stored<To>> yGm;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ From*>(x), end);
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ Stored<To>*>(y), end);
    TPipe pipe;
    Converter<kClass, To, From> converter;
    converter.Init(pipe, tiling.tileLength);
    for (int64_t offset = start; offset < end; offset += tiling.tileLength) {
      converter.Process(yGm[offset], xGm[offset], min(tiling.tileLength, end - offset));
    }
  }
}

}  // namespace casting

extern "C" __global__ __aicore__ void cast(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/,
                                           GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(CastTilingData);
  GET_TILING_DATA_WITH_STRUCT(CastTilingData, tilingData, tiling);
  if (TILING_KEY_IS(1)) {
    casting::Run<1>(x, y, tilingData);
  } else if (TILING_KEY_IS(2)) {
    casting::Run<2>(x, y, tilingData);
  } else if (TILING_KEY_IS(3)) {
    casting::Run<3>(x, y, tilingData);
  } else if (TILING_KEY_IS(4)) {
    casting::Run<4>(x, y, tilingData);
  } else if (TILING_KEY_IS(5)) {
    casting::Run<5>(x, y, tilingData);
  } else if (TILING_KEY_IS(6)) {
    casting::Run<6>(x, y, tilingData);
  } else if (TILING_KEY_IS(7)) {
    casting::Run<7>(x, y, tilingData);
  } else if (TILING_KEY_IS(8)) {
    casting::Run<8>(x, y, tilingData);
  }
}
