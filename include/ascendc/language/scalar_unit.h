// What the scalar unit does with bits, its counters, and its caches. The built-ins among these take
// conversions or are templates, so that an author's own function of the same name wins.
#pragma once

#include "ascendc/language/tensors.h"

namespace foothill::kernel {

constexpr uint64_t word_of(Whole word) { return static_cast<uint64_t>(word.value); }

// A pointer to anything, or an address.
struct AnyAddress {
  template <class T>
  AnyAddress(const volatile T* pointer) : value(const_cast<const T*>(pointer)) {}
  template <class Null, class = std::enable_if_t<std::is_null_pointer_v<Null>>>
  AnyAddress(Null /*null*/) : value(nullptr) {}
  AnyAddress(uintptr_t address) : value(reinterpret_cast<const void*>(address)) {}

  const void* value;
};

}  // namespace foothill::kernel

// The place of the lowest bit that is 1 or 0, or -1 if there is none.
constexpr int64_t sff1(fhk::Whole word) { return __builtin_ffsll(word.value) - 1; }
constexpr int64_t sff0(fhk::Whole word) { return sff1(~word.value); }

constexpr int64_t bcnt1(fhk::Whole word) { return __builtin_popcountll(fhk::word_of(word)); }
constexpr int64_t bcnt0(fhk::Whole word) { return bcnt1(~word.value); }

constexpr int64_t clz(fhk::Whole word) {
  return word.value == 0 ? 64 : __builtin_clzll(fhk::word_of(word));
}
// How many bits after the sign are the same as it, or -1 if all are.
constexpr int64_t sflbits(fhk::Whole word) {
  return word.value == 0 || word.value == -1 ? -1 : __builtin_clrsbll(word.value);
}

// Only the low six bits of the place count.
constexpr uint64_t sbitset1(fhk::Whole word, fhk::Whole place) {
  return fhk::word_of(word) | uint64_t{1} << (place.value & 63);
}
constexpr uint64_t sbitset0(fhk::Whole word, fhk::Whole place) {
  return ~sbitset1(~word.value, place);
}

template <class = void>
FOOTHILL_INLINE int64_t get_subblockid() {
  return fhk::query(fhk::Query::kSubIndex);
}
template <class = void>
FOOTHILL_INLINE int64_t get_subblockdim() {
  return fhk::query(fhk::Query::kSubCount);
}
template <class = void>
FOOTHILL_INLINE int64_t get_sys_cnt() {
  return fhk::read_ticks();
}

enum cache_line_t : int { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t : int { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

// The Unified Buffer is not cached here, so lines of that have nothing to write back.
FOOTHILL_INLINE void dcci(fhk::AnyAddress address, fhk::Whole extent,
                          fhk::Whole lines = CACHELINE_ALL) {
  if (lines.value != CACHELINE_UB) fhk::flush_cache("dcci", address.value, extent.value);
}

// Hints about speed, which change no value.
FOOTHILL_INLINE void icache_preload(fhk::Whole /*length*/) {}
FOOTHILL_INLINE void dc_preload(fhk::AnyAddress /*address*/, fhk::Whole /*offset*/) {}

// It tells a device's core where the flags between cores are. Foothill's cores know that.
FOOTHILL_INLINE void set_ffts_base_addr(fhk::Whole /*address*/) {}

namespace AscendC {

#define FOOTHILL_BIT_COUNTS(FirstPlace, Count, LeadingZeros) \
  template <int bit>                                         \
  constexpr int64_t FirstPlace(fhk::Whole word) {            \
    static_assert(bit == 0 || bit == 1);                     \
    return bit == 1 ? sff1(word) : sff0(word);               \
  }                                                          \
  template <int bit>                                         \
  constexpr int64_t Count(fhk::Whole word) {                 \
    static_assert(bit == 0 || bit == 1);                     \
    return bit == 1 ? bcnt1(word) : bcnt0(word);             \
  }                                                          \
  constexpr int64_t LeadingZeros(fhk::Whole word) { return clz(word); }
FOOTHILL_BIT_COUNTS(ScalarGetSFFValue, ScalarGetCountOfValue, ScalarCountLeadingZero)
FOOTHILL_BIT_COUNTS(GetSFFValue, GetBitCount, CountLeadingZero)
#undef FOOTHILL_BIT_COUNTS

constexpr int64_t CountBitsCntSameAsSignBit(fhk::Whole word) { return sflbits(word); }

// It goes up by one each time a core reads it, so that every run is the same.
template <class = void>
FOOTHILL_INLINE int64_t GetSystemCycle() {
  return fhk::read_ticks();
}

template <class Number>
FOOTHILL_INLINE void GetArchVersion(Number& version) {
  version = __CCE_AICORE__;
}

// These two leave the core's cache out, so other cores need no flush to see the value.
template <class T>
FOOTHILL_INLINE void WriteGmByPassDCache(T* address, fhk::Scalar<T> value) {
  fhk::write_past_cache(fhk::place_of(fhk::global_at(address)), &value.value);
}
template <class T>
FOOTHILL_INLINE T ReadGmByPassDCache(const T* address) {
  T value{};
  fhk::read_past_cache(fhk::place_of(fhk::global_at(address)), &value);
  return value;
}

// Hints about speed, which change no value.
FOOTHILL_INLINE void ICachePreLoad(fhk::Whole /*length*/) {}
constexpr int64_t GetICachePreloadStatus() { return 0; }
template <class T>
FOOTHILL_INLINE void DataCachePreload(const GlobalTensor<T>& /*tensor*/, fhk::Whole /*offset*/) {}
template <int cycles = 1>
FOOTHILL_INLINE void Nop() {}
// These let a fused kernel start before the one ahead of it ends. Here that one has always ended.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX>
FOOTHILL_INLINE void SetNextTaskStart() {}
template <class = void>
FOOTHILL_INLINE void WaitPreTaskEnd() {}

FOOTHILL_INLINE void SetSyncBaseAddr(fhk::Whole address) { set_ffts_base_addr(address); }

// They mark what a device's profiler measures.
template <class = void>
FOOTHILL_INLINE void MetricsProfStart() {}
template <class = void>
FOOTHILL_INLINE void MetricsProfStop() {}

// Keeps the compiler from moving accesses across it.
template <class = void>
FOOTHILL_INLINE void Barrier() {
  asm volatile("" ::: "memory");
}

}  // namespace AscendC
