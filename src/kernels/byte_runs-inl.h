// Copying many runs of one length. A call of memcpy costs more than a short run does, and on some
// processors it is many times slower for long runs at certain distances. Included once for each
// SIMD target.
#if defined(FOOTHILL_KERNELS_BYTE_RUNS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_BYTE_RUNS_INL_H_
#undef FOOTHILL_KERNELS_BYTE_RUNS_INL_H_
#else
#define FOOTHILL_KERNELS_BYTE_RUNS_INL_H_
#endif

#include <algorithm>
#include <cstring>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

constexpr int64_t kWidestMove = std::max<int64_t>(sizeof(VBits), 16);

template <int64_t kBytes>
HWY_INLINE void move_bytes(std::byte* to, const std::byte* from) {
  if constexpr (kBytes > 16) {
    store(load(hn::CappedTag<uint8_t, kBytes>(), from), to);
  } else {
    std::memcpy(to, from, kBytes);
  }
}

// For runs of one to two times kMove bytes. The two moves may overlap.
template <int64_t kMove>
struct ShortRun {
  int64_t bytes;

  HWY_INLINE void operator()(std::byte* to, const std::byte* from) const {
    move_bytes<kMove>(to, from);
    move_bytes<kMove>(to + bytes - kMove, from + bytes - kMove);
  }
};

// For runs of more than two of the widest moves. All but the first and the last store are aligned.
struct LongRun {
  int64_t bytes;

  HWY_INLINE void operator()(std::byte* to, const std::byte* from) const {
    const int64_t last = bytes - kWidestMove;
    move_bytes<kWidestMove>(to, from);
    int64_t at = kWidestMove - static_cast<int64_t>(reinterpret_cast<uintptr_t>(to) % kWidestMove);
    for (; at + 3 * kWidestMove < last; at += 4 * kWidestMove) {
      for (int64_t i = 0; i < 4 * kWidestMove; i += kWidestMove) {
        move_bytes<kWidestMove>(to + at + i, from + at + i);
      }
    }
    for (; at < last; at += kWidestMove) move_bytes<kWidestMove>(to + at, from + at);
    move_bytes<kWidestMove>(to + last, from + last);
  }
};

// Calls `visit` with whichever of those copies runs of `bytes`, which is at least 1.
template <int64_t kMove = kWidestMove, class Visit>
HWY_INLINE void with_run_copier(int64_t bytes, const Visit& visit) {
  if constexpr (kMove == kWidestMove) {
    if (bytes > 2 * kMove) return visit(LongRun{bytes});
  }
  if constexpr (kMove > 1) {
    if (bytes < kMove) return with_run_copier<kMove / 2>(bytes, visit);
  }
  visit(ShortRun<kMove>{bytes});
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
