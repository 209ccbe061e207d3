// Matrix products on the cube unit. docs/ascendc/matmul.md says what is modelled.
#pragma once

#include "ascendc/kernel_operator.h"
#include "ascendc/language/matmul.h"

using AscendC::CubeFormat;  // NOLINT(misc-unused-using-decls)

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct MatmulType {
  static constexpr TPosition pos = POSITION;
  static constexpr CubeFormat format = FORMAT;
  static constexpr bool isTrans = ISTRANS;
  static constexpr LayoutMode layout = LAYOUT;
  static constexpr bool ibShare = IBSHARE;
  using T = TYPE;
};

// AlignUp, by the name that kernels take from this header.
#define FOOTHILL_ALIGN(Result)                                               \
  constexpr Result Align(fhk::Dividend<Result> value, fhk::Whole multiple) { \
    return AlignUp(value, multiple);                                         \
  }
FOOTHILL_ALIGN(uint32_t)
FOOTHILL_ALIGN(int64_t)
FOOTHILL_ALIGN(uint64_t)
#undef FOOTHILL_ALIGN
template <class T>
constexpr T Align(fhk::Whole value, fhk::Whole multiple) {
  return static_cast<T>(AlignUp(value.value, multiple));
}

// The author's own functions for storing a tile of C, and for putting a tile of A or B in L1.
template <auto copyOut = nullptr,
          void (*copyA)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t,
                        uint64_t) = nullptr,
          decltype(copyA) copyB = nullptr>
struct MatmulCallBackFunc {
  static_assert(std::is_null_pointer_v<decltype(copyOut)>,
                "Foothill does not support a Matmul's callback for copying C out");
  static constexpr auto CopyA1Ptr = copyA;
  static constexpr auto CopyB1Ptr = copyB;
};

}  // namespace AscendC

namespace foothill::kernel {

template <auto copy>
inline constexpr TileLoader kTileLoader = [](const Local& l1, const void* matrix, int row,
                                             int column, int rows, int columns, uint64_t info,
                                             uint64_t data) {
  copy(Inside::make<AscendC::LocalTensor<int8_t>>(l1), matrix, row, column, rows, columns, info,
       data);
};
template <>
inline constexpr TileLoader kTileLoader<AscendC::MatmulCallBackFunc<>::CopyA1Ptr> = nullptr;

// What Matmul and MatmulImpl share. Every call has finished when it returns, whatever `sync` says.
template <class A, class B, class C, class Bias, const auto& settings, class Callbacks>
class Product {
  using IterateMode = AscendC::IterateMode;

  static constexpr AscendC::MatmulApiStaticTiling kFixed = static_tiling(settings);
  static_assert(!kFixed.cfg.intraBlockPartSum, "Foothill does not support intraBlockPartSum");
  static_assert(!kFixed.cfg.isPartialOutput, "Foothill does not support isPartialOutput");
  static_assert(!kFixed.cfg.enableMixDualMaster, "Foothill does not support enableMixDualMaster");
  static_assert(!A::ibShare || !B::ibShare, "Foothill does not support sharing both A and B");

 public:
  FOOTHILL_INLINE void Init(const TCubeTiling* tiling, AscendC::TPipe* /*pipe*/ = nullptr) {
    start_matmul(state_, tiling);
  }

  template <template <class> class Tensor>
  FOOTHILL_INLINE void SetTensorA(const Tensor<typename A::T>& a, bool transposed = false) {
    state_.a = input<A>(place_of(a), transposed, kTileLoader<Callbacks::CopyA1Ptr>);
    End();
  }
  template <template <class> class Tensor>
  FOOTHILL_INLINE void SetTensorB(const Tensor<typename B::T>& b, bool transposed = false) {
    state_.b = input<B>(place_of(b), transposed, kTileLoader<Callbacks::CopyB1Ptr>);
    End();
  }
  template <template <class> class Tensor>
  FOOTHILL_INLINE void SetBias(const Tensor<typename Bias::T>& bias) {
    need(kFixed.cfg.enableSetBias, "SetBias", "enableSetBias");
    state_.bias = {true, place_of(bias)};
  }
  FOOTHILL_INLINE void ClearBias() { state_.bias = {}; }
  FOOTHILL_INLINE void DisableBias() { ClearBias(); }

  // The whole matrices, which give the pitch of their rows.
  FOOTHILL_INLINE void SetOrgShape(Whole m, Whole n, Whole k) { SetOrgShape(m, n, k, k); }
  FOOTHILL_INLINE void SetOrgShape(Whole m, Whole n, Whole ka, Whole kb, Whole kc = 0) {
    need(kFixed.cfg.enableSetOrgShape, "SetOrgShape", "enableSetOrgShape");
    state_.whole = {m.value, n.value, ka.value, kb.value, kc.value != 0 ? kc.value : n.value};
  }

  // The part that this core computes. -1 leaves a size as it is.
  FOOTHILL_INLINE void SetSingleShape(Whole m, Whole n, Whole k) {
    need(kFixed.cfg.enableSetTail, "SetTail", "enableSetTail");
    const auto set = [](int64_t& size, int64_t value) {
      if (static_cast<int32_t>(value) != -1) size = value;
    };
    set(state_.m, m.value);
    set(state_.n, n.value);
    set(state_.k, k.value);
  }
  FOOTHILL_INLINE void SetTail(Whole m = -1, Whole n = -1, Whole k = -1) {
    SetSingleShape(m, n, k);
  }

  FOOTHILL_INLINE void SetHF32(bool enable = false, int32_t ties_away = 0) {
    state_.float_rounding = !enable          ? RoundMode::CAST_NONE
                            : ties_away != 0 ? RoundMode::CAST_ROUND
                                             : RoundMode::CAST_RINT;
  }

  FOOTHILL_INLINE void SetQuantScalar(uint64_t word) {
    need(kFixed.cfg.enableQuantVector, "SetQuantScalar", "enableQuantVector");
    state_.has_quantiser = true;
    state_.quantiser = word;
    state_.quantisers = {};
  }
  template <template <class> class Tensor>
  FOOTHILL_INLINE void SetQuantVector(const Tensor<uint64_t>& words) {
    need(kFixed.cfg.enableQuantVector, "SetQuantVector", "enableQuantVector");
    state_.has_quantiser = true;
    state_.quantisers = {true, place_of(words)};
  }

  // For the callbacks, as their last two arguments.
  FOOTHILL_INLINE void SetUserDefInfo(uint64_t info) { state_.loader_info = info; }
  FOOTHILL_INLINE void SetSelfDefineData(uint64_t data) {
    need(kFixed.cfg.enableSetDefineData, "SetSelfDefineData", "enableSetDefineData");
    state_.loader_data = data;
  }

  // Where the tiles of an asynchronous Iterate wait.
  template <class T>
  FOOTHILL_INLINE void SetWorkspace(const AscendC::GlobalTensor<T>& workspace) {
    state_.has_workspace = true;
    state_.workspace = place_of(workspace).global;
  }
  // As with SetGlobalBuffer, accesses are held to the allocation that is there.
  FOOTHILL_INLINE void SetWorkspace(const void* workspace, Whole /*size*/) {
    state_.has_workspace = true;
    state_.workspace = {workspace, workspace};
  }
  FOOTHILL_INLINE void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>& workspace) {
    check_local_workspace(local_of(workspace));
  }

  // A fake message only keeps this core in step with another that shares an input.
  template <bool sync = true, template <class> class Tensor>
  FOOTHILL_INLINE void IterateAll(const Tensor<typename C::T>& c, Whole atomic = 0,
                                  bool sequentialWrite = false, bool /*waitIterateAll*/ = false,
                                  bool fakeMsg = false) {
    need_mode(IterateMode::ITERATE_MODE_ALL, "IterateAll");
    if (!fakeMsg) multiply_all(state_, output(place_of(c), atomic, sequentialWrite));
  }

  // Moves to the next tile of baseM by baseN, and returns false after the last.
  template <bool sync = true>
  FOOTHILL_INLINE bool Iterate(bool enPartialSum = false) {
    need_mode(IterateMode::ITERATE_MODE_NORMAL, "Iterate");
    return next_tile(state_, sync || state_.is_on_cube, enPartialSum);
  }

  template <bool sync = true, template <class> class Tensor>
  FOOTHILL_INLINE void GetTensorC(const Tensor<typename C::T>& c, Whole atomic = 0,
                                  bool sequentialWrite = false) {
    need(kFixed.cfg.enableGetTensorC, "GetTensorC", "enableGetTensorC");
    take_tile(state_, output(place_of(c), atomic, sequentialWrite), nullptr);
  }
  template <bool sync = true>
  FOOTHILL_INLINE void GetTensorC(const AscendC::GlobalTensor<typename C::T>& c,
                                  const AscendC::LocalTensor<typename C::T>& copy, Whole atomic = 0,
                                  bool sequentialWrite = false) {
    need(kFixed.cfg.enableGetTensorC, "GetTensorC", "enableGetTensorC");
    const MatmulOutput also = output(place_of(copy), 0, sequentialWrite);
    take_tile(state_, output(place_of(c), atomic, sequentialWrite), &also);
  }
  // The next tile of an asynchronous Iterate, where it waits in the workspace.
  template <bool sync = true>
  FOOTHILL_INLINE AscendC::GlobalTensor<typename C::T> GetTensorC(Whole atomic = 0,
                                                                  bool sequentialWrite = false) {
    need(kFixed.cfg.enableGetTensorC, "GetTensorC", "enableGetTensorC");
    AscendC::GlobalTensor<typename C::T> tiles;
    tiles.SetGlobalBuffer(static_cast<const typename C::T*>(state_.workspace.address));
    return tiles[take_tile_in_workspace(state_, output(place_of(tiles), atomic, sequentialWrite))];
  }

  FOOTHILL_INLINE void WaitIterateAll() {}
  FOOTHILL_INLINE void WaitIterateBatch() {}
  FOOTHILL_INLINE void WaitGetTensorC() {}
  FOOTHILL_INLINE void End() {
    state_.tile = -1;
    state_.is_streaming = false;
  }

 protected:
  FOOTHILL_INLINE explicit Product(bool is_on_cube) {
    state_.fixed = &kFixed;
    state_.is_on_cube = is_on_cube;
    if (kFixed.singleCoreM > 0) Init(nullptr);
  }

  FOOTHILL_INLINE void iterate_batch(const Place& c, Whole atomic, bool sequential,
                                     const MatmulBatch& batch) {
    need_mode(IterateMode::ITERATE_MODE_BATCH, "IterateBatch");
    multiply_batch(state_, output(c, atomic, sequential), batch);
  }

 private:
  template <class Matrix>
  FOOTHILL_INLINE static MatmulInput input(const Place& place, bool transposed, TileLoader loader) {
    return {true, place, Matrix::format, transposed, Matrix::isTrans, Matrix::layout, loader};
  }
  FOOTHILL_INLINE static MatmulOutput output(const Place& place, Whole atomic, bool sequential) {
    return {place, C::format, atomic.value, sequential};
  }
  FOOTHILL_INLINE static void need(bool is_enabled, const char* call, const char* setting) {
    if (!is_enabled) report_disabled(call, setting);
  }
  FOOTHILL_INLINE static void need_mode(int mode, const char* call) {
    need((kFixed.cfg.iterateMode & mode) != 0, call, "iterateMode");
  }

  MatmulState state_;
};

}  // namespace foothill::kernel

namespace AscendC {

// A product that the cube core's own code asks for. On a vector core its calls do nothing.
template <class A, class B, class C, class Bias = C, const auto& config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>>
class MatmulImpl : public fhk::Product<A, B, C, Bias, config, Callbacks> {
 public:
  FOOTHILL_INLINE MatmulImpl() : MatmulImpl::Product(true) { fhk::note_cube_work(); }

  // Which vector core the product is for. It changes no value.
  FOOTHILL_INLINE void SetSubBlockIdx(fhk::Whole index) { sub_block_ = index.value; }
  FOOTHILL_INLINE uint8_t GetSubBlockIdx() const { return sub_block_; }

  FOOTHILL_INLINE void SetBatchNum(fhk::Whole batchA, fhk::Whole batchB) {
    a_count_ = batchA.value;
    b_count_ = batchB.value;
  }
  template <template <class> class Tensor>
  FOOTHILL_INLINE void IterateBatch(const Tensor<typename C::T>& c, bool enPartialSum,
                                    fhk::Whole atomic, bool sequentialWrite, fhk::Whole strideA = 0,
                                    fhk::Whole strideB = 0, fhk::Whole strideC = 0) {
    this->iterate_batch(
        fhk::place_of(c), atomic, sequentialWrite,
        {a_count_, b_count_, strideA.value, strideB.value, strideC.value, C::layout, enPartialSum});
  }

 private:
  uint8_t sub_block_ = 0;
  int64_t a_count_ = 0;
  int64_t b_count_ = 0;
};

// A product that a vector core asks of its block's cube core.
template <class A, class B, class C, class Bias = C, const auto& config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>>
class MatmulClient : public fhk::Product<A, B, C, Bias, config, Callbacks> {
 public:
  FOOTHILL_INLINE MatmulClient() : MatmulClient::Product(false) { fhk::note_matmul(); }

  template <bool sync = true, bool waitIterateBatch = false, template <class> class Tensor>
  FOOTHILL_INLINE void IterateBatch(const Tensor<typename C::T>& c, fhk::Whole batchA,
                                    fhk::Whole batchB, bool sequentialWrite, fhk::Whole strideA = 0,
                                    fhk::Whole strideB = 0, fhk::Whole strideC = 0,
                                    bool enPartialSum = false, fhk::Whole atomic = 0) {
    this->iterate_batch(fhk::place_of(c), atomic, sequentialWrite,
                        {batchA.value, batchB.value, strideA.value, strideB.value, strideC.value,
                         C::layout, enPartialSum});
  }
};

template <class A, class B, class C, class Bias = C, const auto& config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>>
#ifdef ASCENDC_CUBE_ONLY
using Matmul = MatmulImpl<A, B, C, Bias, config, Callbacks>;
#else
using Matmul = MatmulClient<A, B, C, Bias, config, Callbacks>;
#endif

}  // namespace AscendC

namespace matmul {

using namespace AscendC;

}  // namespace matmul

namespace foothill::kernel {

// `item` is a Matmul, which a pointer to its tiling may follow.
template <class Item, class Next = void*, class... Rest>
FOOTHILL_INLINE void give_tilings(Item& item, Next&& next = nullptr, Rest&&... rest) {
  if constexpr (std::is_class_v<Item> && std::is_convertible_v<Next, const TCubeTiling*>) {
    const TCubeTiling* tiling = next;
    if (tiling != nullptr) item.Init(tiling);
  }
  if constexpr (sizeof...(Rest) > 0) give_tilings(next, rest...);
}

}  // namespace foothill::kernel

#ifdef ASCENDC_CUBE_ONLY
// The cube core runs the author's code, and a vector core leaves it.
#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
  if ASCEND_IS_AIV                              \
    return;                                     \
  ::foothill::kernel::give_tilings(__VA_ARGS__)
#else
// In a mixed kernel the cube core only serves products from here on, and leaves the author's code.
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                     \
  if (::foothill::kernel::register_matmul(pipe, workspace)) return; \
  ::foothill::kernel::give_tilings(__VA_ARGS__)
#endif
