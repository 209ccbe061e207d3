// The 950's SIMT interface: a function that many threads run, in warps of 32.
#pragma once

#include "ascendc/language/ascend950/registers.h"
#include "ascendc/language/cores.h"
#include "ascendc/language/launch.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
#undef __simt_vf__
#define __simt_vf__
#define __simt_callee__
// A hint for the allocation of registers, which changes no value.
#define LAUNCH_BOUND(threads)
#define __launch_bounds__(threads)
// NOLINTEND(bugprone-reserved-identifier)

namespace foothill::kernel {

constexpr int kWarpSize = 32;

struct Dim3 {
  template <class Number = uint32_t,
            class = std::enable_if_t<std::is_constructible_v<Whole, Number>>>
  constexpr Dim3(Number its_x = 1, Whole its_y = 1, Whole its_z = 1)
      : x(static_cast<uint32_t>(its_x)),
        y(static_cast<uint32_t>(its_y.value)),
        z(static_cast<uint32_t>(its_z.value)) {}

  uint32_t x;
  uint32_t y;
  uint32_t z;
};

// Threads meet if they call from the same line. A return address would not do, since the compiler
// may copy a call.
struct SourceLine {
  constexpr SourceLine(const char* its_file = __builtin_FILE(), int its_line = __builtin_LINE())
      : file(its_file), line(its_line) {}

  const char* file;
  int line;
};

// What one thread brings to a call that its warp makes together.
struct WarpRequest {
  enum Kind : uint8_t { kBallot, kSum, kMax, kMin, kFromLane, kFromBelow, kFromAbove, kFromXor };

  Kind kind;
  Element element;
  uint64_t bits;
  int64_t lane = 0;  // Or the distance to it.
  int64_t width = kWarpSize;
};

#pragma GCC visibility push(default)
// The running thread's.
extern __thread Dim3 threadIdx;
extern __thread Dim3 blockDim;
extern __thread Dim3 blockIdx;
extern __thread Dim3 gridDim;

// `pointers` has a place for each argument, which is null if that is no pointer.
void run_threads(Dim3 shape, void (*body)(const void*), const void* closure, void* const* pointers,
                 int count);
void require_thread(const char* call);
void wait_for_threads(const char* call, SourceLine place);
uint64_t meet_warp(const char* call, const WarpRequest& request, SourceLine place);
// Checks an atomic call's element, and is false if that must not be touched. With `may_poll`, a
// thread that keeps finding the same value lets the others run.
bool prepare_atomic(const char* call, void* element, int bytes, bool may_poll);
#pragma GCC visibility pop

template <int axis>
FOOTHILL_INLINE uint32_t along(const char* call, const Dim3& sizes) {
  static_assert(axis >= 0 && axis < 3, "the axis must be 0, 1 or 2");
  require_thread(call);
  return axis == 0 ? sizes.x : axis == 1 ? sizes.y : sizes.z;
}

template <class T>
FOOTHILL_INLINE T in_warp(const char* call, WarpRequest::Kind kind, T value, Whole lane,
                          Whole width, SourceLine place) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  const uint64_t bits = meet_warp(
      call, {kind, kElementOf<T>, ScalarOfType<T>(value).bits(), lane.value, width.value}, place);
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

FOOTHILL_INLINE uint32_t ballot(const char* call, bool vote, SourceLine place) {
  return in_warp<uint32_t>(call, WarpRequest::kBallot, vote ? 1 : 0, 0, kWarpSize, place);
}

// Threads take turns, so a plain read and write are atomic.
template <class T, class Change>
FOOTHILL_INLINE T change_atomically(const char* call, volatile T* address, bool may_poll,
                                    const Change& change) {
  T* const element = const_cast<T*>(address);
  if (!prepare_atomic(call, element, sizeof(T), may_poll)) return T();
  const T old = *element;
  *element = static_cast<T>(change(old));
  return old;
}

// The type in which sums of T wrap.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

}  // namespace foothill::kernel

using dim3 = fhk::Dim3;
using fhk::blockDim;
using fhk::blockIdx;
using fhk::gridDim;
using fhk::threadIdx;

namespace AscendC {

// With a Dim3 first, this runs threads. Without, it calls a function on registers.
#define FOOTHILL_VF_CALL(Name)                                                                   \
  template <auto function, class... Args>                                                        \
  FOOTHILL_INLINE void Name(fhk::Dim3 threads, Args... args) {                                   \
    const auto body = [=] { function(args...); };                                                \
    void* const pointers[] = {fhk::pointer_in(args)..., nullptr};                                \
    fhk::run_threads(                                                                            \
        threads, [](const void* closure) { (*static_cast<decltype(&body)>(closure))(); }, &body, \
        pointers, sizeof...(Args));                                                              \
  }                                                                                              \
  template <auto function, class... Args,                                                        \
            class = std::enable_if_t<!(std::is_same_v<std::decay_t<Args>, fhk::Dim3> || ...)>>   \
  FOOTHILL_INLINE void Name(Args&&... args) {                                                    \
    __VEC_SCOPE__ { function(static_cast<Args&&>(args)...); }                                    \
  }
FOOTHILL_VF_CALL(VF_CALL)
FOOTHILL_VF_CALL(asc_vf_call)
#undef FOOTHILL_VF_CALL

namespace Simt {

using AscendC::GetBlockIdx;
using AscendC::GetBlockNum;
using AscendC::VF_CALL;
using fhk::Dim3;

template <int axis = 0>
FOOTHILL_INLINE uint32_t GetThreadIdx() {
  return fhk::along<axis>("GetThreadIdx", fhk::threadIdx);
}
template <int axis = 0>
FOOTHILL_INLINE uint32_t GetThreadNum() {
  return fhk::along<axis>("GetThreadNum", fhk::blockDim);
}
constexpr int32_t GetWarpSize() { return fhk::kWarpSize; }

}  // namespace Simt
}  // namespace AscendC

using AscendC::asc_vf_call;

// Each call has a name in AscendC::Simt, and a global one in the style of C.
#define FOOTHILL_TWICE(DEFINE, Name, c_name, ...) \
  namespace AscendC::Simt {                       \
  DEFINE(Name, __VA_ARGS__)                       \
  }                                               \
  DEFINE(c_name, __VA_ARGS__)

// Threads see each other's writes at once, so a fence has nothing to wait for.
#define FOOTHILL_STATEMENT(Name, statement)                                \
  FOOTHILL_INLINE void Name([[maybe_unused]] fhk::SourceLine place = {}) { \
    constexpr const char* kCall = #Name;                                   \
    statement;                                                             \
  }
FOOTHILL_TWICE(FOOTHILL_STATEMENT, ThreadBarrier, asc_syncthreads,
               fhk::wait_for_threads(kCall, place))
FOOTHILL_TWICE(FOOTHILL_STATEMENT, ThreadFence, asc_threadfence, fhk::require_thread(kCall))
FOOTHILL_STATEMENT(asc_threadfence_block, fhk::require_thread(kCall))
#undef FOOTHILL_STATEMENT

// Each returns the old value, and stores `result`.
#define FOOTHILL_ATOMIC(Name, may_poll, result)                                    \
  template <class T>                                                               \
  FOOTHILL_INLINE T Name(volatile T* address, fhk::Scalar<T> operand) {            \
    const T value = operand.value;                                                 \
    return fhk::change_atomically(#Name, address, may_poll,                        \
                                  [&]([[maybe_unused]] T old) { return result; }); \
  }
FOOTHILL_TWICE(FOOTHILL_ATOMIC, AtomicAdd, asc_atomic_add, operand.bits() == 0,
               fhk::Wrapping<T>(old) + fhk::Wrapping<T>(value))
FOOTHILL_TWICE(FOOTHILL_ATOMIC, AtomicSub, asc_atomic_sub, false,
               fhk::Wrapping<T>(old) - fhk::Wrapping<T>(value))
FOOTHILL_TWICE(FOOTHILL_ATOMIC, AtomicExch, asc_atomic_exch, true, value)
FOOTHILL_TWICE(FOOTHILL_ATOMIC, AtomicMax, asc_atomic_max, false, old < value ? value : old)
FOOTHILL_TWICE(FOOTHILL_ATOMIC, AtomicMin, asc_atomic_min, false, value < old ? value : old)
FOOTHILL_TWICE(FOOTHILL_ATOMIC, AtomicAnd, asc_atomic_and, false, (old & value))
FOOTHILL_TWICE(FOOTHILL_ATOMIC, AtomicOr, asc_atomic_or, value == 0, old | value)
FOOTHILL_TWICE(FOOTHILL_ATOMIC, AtomicXor, asc_atomic_xor, false, old ^ value)
FOOTHILL_TWICE(FOOTHILL_ATOMIC, AtomicInc, asc_atomic_inc, false, old >= value ? T(0) : T(old + 1))
FOOTHILL_TWICE(FOOTHILL_ATOMIC, AtomicDec, asc_atomic_dec, false,
               old == 0 || old > value ? value : T(old - 1))
#undef FOOTHILL_ATOMIC

#define FOOTHILL_SWAP(Name, may_poll)                                                          \
  template <class T>                                                                           \
  FOOTHILL_INLINE T Name(volatile T* address, fhk::Scalar<T> expected, fhk::Scalar<T> value) { \
    return fhk::change_atomically(#Name, address, may_poll, [&](T old) {                       \
      return fhk::Scalar<T>(old).bits() == expected.bits() ? value.value : old;                \
    });                                                                                        \
  }
FOOTHILL_TWICE(FOOTHILL_SWAP, AtomicCas, asc_atomic_cas, true)
#undef FOOTHILL_SWAP

#define FOOTHILL_VOTE(Name, Result, result)                            \
  FOOTHILL_INLINE Result Name(bool vote, fhk::SourceLine place = {}) { \
    constexpr const char* kCall = #Name;                               \
    return result;                                                     \
  }
FOOTHILL_TWICE(FOOTHILL_VOTE, WarpBallotSync, asc_ballot, uint32_t, fhk::ballot(kCall, vote, place))
FOOTHILL_TWICE(FOOTHILL_VOTE, WarpAnySync, asc_any, int32_t,
               fhk::ballot(kCall, vote, place) != 0 ? 1 : 0)
FOOTHILL_TWICE(FOOTHILL_VOTE, WarpAllSync, asc_all, int32_t,
               fhk::ballot(kCall, !vote, place) == 0 ? 1 : 0)
#undef FOOTHILL_VOTE

#define FOOTHILL_ACTIVE(Name, vote)                           \
  FOOTHILL_INLINE uint32_t Name(fhk::SourceLine place = {}) { \
    return fhk::ballot(#Name, vote, place);                   \
  }
FOOTHILL_TWICE(FOOTHILL_ACTIVE, WarpActiveMask, asc_activemask, true)
#undef FOOTHILL_ACTIVE

#define FOOTHILL_REDUCE(Name, kind)                                                      \
  template <class T>                                                                     \
  FOOTHILL_INLINE T Name(T value, fhk::SourceLine place = {}) {                          \
    return fhk::in_warp(#Name, fhk::WarpRequest::kind, value, 0, fhk::kWarpSize, place); \
  }
FOOTHILL_TWICE(FOOTHILL_REDUCE, WarpReduceAddSync, asc_reduce_add, kSum)
FOOTHILL_TWICE(FOOTHILL_REDUCE, WarpReduceMaxSync, asc_reduce_max, kMax)
FOOTHILL_TWICE(FOOTHILL_REDUCE, WarpReduceMinSync, asc_reduce_min, kMin)
#undef FOOTHILL_REDUCE

#define FOOTHILL_SHUFFLE(Name, kind)                                                  \
  template <class T>                                                                  \
  FOOTHILL_INLINE T Name(T value, fhk::Whole lane, fhk::Whole width = fhk::kWarpSize, \
                         fhk::SourceLine place = {}) {                                \
    return fhk::in_warp(#Name, fhk::WarpRequest::kind, value, lane, width, place);    \
  }
FOOTHILL_TWICE(FOOTHILL_SHUFFLE, WarpShflSync, asc_shfl, kFromLane)
FOOTHILL_TWICE(FOOTHILL_SHUFFLE, WarpShflUpSync, asc_shfl_up, kFromBelow)
FOOTHILL_TWICE(FOOTHILL_SHUFFLE, WarpShflDownSync, asc_shfl_down, kFromAbove)
FOOTHILL_TWICE(FOOTHILL_SHUFFLE, WarpShflXorSync, asc_shfl_xor, kFromXor)
#undef FOOTHILL_SHUFFLE

#undef FOOTHILL_TWICE

// Loads and stores that differ only in which caches they use.
#define FOOTHILL_CACHED(load, store)                                      \
  template <class T>                                                      \
  FOOTHILL_INLINE T load(const volatile T* address) {                     \
    return *const_cast<const T*>(address);                                \
  }                                                                       \
  template <class T>                                                      \
  FOOTHILL_INLINE void store(volatile T* address, fhk::Scalar<T> value) { \
    *const_cast<T*>(address) = value.value;                               \
  }
FOOTHILL_CACHED(asc_ldcg, asc_stcg)
FOOTHILL_CACHED(asc_ldca, asc_stwt)
#undef FOOTHILL_CACHED
