// Matrix products on the cube unit. docs/ascendc/language.md says what is modelled.
#pragma once

#include "ascendc/kernel_operator.h"
#include "ascendc/language/matmul.h"

// They choose how the device schedules a product, which changes no value.
struct MatmulConfig {
  bool doNorm;
  bool doMultiDataLoad;
};
constexpr MatmulConfig GetNormalConfig() { return {true, false}; }
constexpr MatmulConfig GetMDLConfig() { return {false, true}; }
inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();

using AscendC::CubeFormat;  // NOLINT(misc-unused-using-decls)

namespace AscendC {

using ::CFG_MDL;
using ::CFG_NORM;
using ::GetMDLConfig;
using ::GetNormalConfig;
using ::MatmulConfig;

template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false>
struct MatmulType {
  static constexpr TPosition pos = POSITION;
  static constexpr CubeFormat format = FORMAT;
  static constexpr bool isTrans = ISTRANS;
  using T = TYPE;
};

// Every call has finished when it returns, whatever `sync` says.
template <class A, class B, class C, class Bias = C, const MatmulConfig& config = CFG_NORM>
class Matmul {
 public:
  FOOTHILL_INLINE Matmul() { fhk::note_matmul(); }

  FOOTHILL_INLINE void Init(const TCubeTiling* tiling, TPipe* /*pipe*/ = nullptr) {
    state_.tiling = *tiling;
    state_.has_tiling = true;
    SetOrgShape(tiling->M, tiling->N, tiling->Ka, tiling->Kb);
    SetSingleShape(tiling->singleCoreM, tiling->singleCoreN, tiling->singleCoreK);
  }

  template <template <class> class Tensor>
  FOOTHILL_INLINE void SetTensorA(const Tensor<typename A::T>& a, bool transposed = false) {
    state_.a = {true, fhk::place_of(a), A::format, transposed, A::isTrans};
    state_.tile = -1;
  }
  template <template <class> class Tensor>
  FOOTHILL_INLINE void SetTensorB(const Tensor<typename B::T>& b, bool transposed = false) {
    state_.b = {true, fhk::place_of(b), B::format, transposed, B::isTrans};
    state_.tile = -1;
  }
  template <template <class> class Tensor>
  FOOTHILL_INLINE void SetBias(const Tensor<typename Bias::T>& bias) {
    state_.bias = {true, fhk::place_of(bias)};
  }
  FOOTHILL_INLINE void ClearBias() { state_.bias = {}; }
  FOOTHILL_INLINE void DisableBias() { ClearBias(); }

  // The whole matrices, which give the pitch of their rows.
  FOOTHILL_INLINE void SetOrgShape(fhk::Whole m, fhk::Whole n, fhk::Whole k) {
    SetOrgShape(m, n, k, k);
  }
  FOOTHILL_INLINE void SetOrgShape(fhk::Whole m, fhk::Whole n, fhk::Whole ka, fhk::Whole kb,
                                   fhk::Whole kc = 0) {
    state_.whole = {m.value, n.value, ka.value, kb.value, kc.value != 0 ? kc.value : n.value};
  }

  // The part that this core computes. -1 leaves a size as it is.
  FOOTHILL_INLINE void SetSingleShape(fhk::Whole m, fhk::Whole n, fhk::Whole k) {
    const auto set = [](int64_t& size, int64_t value) {
      if (static_cast<int32_t>(value) != -1) size = value;
    };
    set(state_.m, m.value);
    set(state_.n, n.value);
    set(state_.k, k.value);
  }
  FOOTHILL_INLINE void SetTail(fhk::Whole m = -1, fhk::Whole n = -1, fhk::Whole k = -1) {
    SetSingleShape(m, n, k);
  }

  FOOTHILL_INLINE void SetHF32(bool enable = false, int32_t ties_away = 0) {
    state_.float_rounding = !enable          ? RoundMode::CAST_NONE
                            : ties_away != 0 ? RoundMode::CAST_ROUND
                                             : RoundMode::CAST_RINT;
  }

  template <bool sync = true, template <class> class Tensor>
  FOOTHILL_INLINE void IterateAll(const Tensor<typename C::T>& c, fhk::Whole atomic = 0,
                                  bool sequentialWrite = false, bool /*waitIterateAll*/ = false) {
    fhk::multiply_all(state_, {fhk::place_of(c), C::format, atomic.value, sequentialWrite});
  }

  // Moves to the next tile of baseM by baseN, and returns false after the last.
  template <bool sync = true>
  FOOTHILL_INLINE bool Iterate() {
    return fhk::next_tile(state_);
  }

  template <bool sync = true, template <class> class Tensor>
  FOOTHILL_INLINE void GetTensorC(const Tensor<typename C::T>& c, fhk::Whole atomic = 0,
                                  bool sequentialWrite = false) {
    fhk::multiply_tile(state_, {fhk::place_of(c), C::format, atomic.value, sequentialWrite});
  }

  FOOTHILL_INLINE void WaitIterateAll() {}
  FOOTHILL_INLINE void End() { state_.tile = -1; }

 private:
  fhk::MatmulState state_;
};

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

// In a mixed kernel the cube core only serves products from here on, and leaves the author's code.
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                     \
  if (::foothill::kernel::register_matmul(pipe, workspace)) return; \
  ::foothill::kernel::give_tilings(__VA_ARGS__)
