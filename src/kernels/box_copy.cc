#include "kernels/box_copy.h"

#include <bit>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/box_copy.cc"
#include <hwy/foreach_target.h>

#include "kernels/byte_runs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// The arguments are copies, so that a store cannot seem to change them.
template <class CopyRun>
HWY_INLINE void for_each_run(std::byte* to, const std::byte* from, const Box box,
                             const CopyRun copy) {
  for (int64_t plane = 0; plane < box[2].length; ++plane) {
    for (int64_t row = 0; row < box[1].length; ++row) {
      copy(to + plane * box[2].to_stride + row * box[1].to_stride,
           from + plane * box[2].from_stride + row * box[1].from_stride);
    }
  }
}

HWY_NOINLINE void copy_runs(std::byte* to, const std::byte* from, const Box& box, int64_t bytes) {
  with_run_copier(bytes, [&](auto copy) HWY_ATTR { for_each_run(to, from, box, copy); });
}

// For a source that steps backwards, or not at all. A run fills a vector of D, and its last vector
// overlaps the one before.
template <class D>
struct ShuffledRun {
  static constexpr int64_t kBytes = sizeof(hn::TFromD<D>);
  static constexpr int64_t kVector = hn::MaxLanes(D()) * kBytes;

  BoxAxis axis;

  HWY_INLINE void operator()(std::byte* to, const std::byte* from) const {
    const int64_t last = axis.length * kBytes - kVector;
    if (axis.from_stride == 0) {
      const auto value = hn::Set(D(), load_unaligned<hn::TFromD<D>>(from));
      for (int64_t at = 0; at < last; at += kVector) store(value, to + at);
      return store(value, to + last);
    }
    for (int64_t at = 0; at < last; at += kVector) store(reversed(from - at), to + at);
    store(reversed(from - last), to + last);
  }

  // The elements from `first` downwards.
  static HWY_INLINE hn::Vec<D> reversed(const std::byte* first) {
    const auto given = load(D(), first + kBytes - kVector);
    if constexpr (kVector == kBytes) {
      return given;
    } else if constexpr (kBytes <= 2) {
      alignas(16) static constexpr auto kOrder = [] {
        std::array<uint8_t, 16> order{};
        for (int i = 0; i < 16; ++i) order[i] = i ^ (16 - kBytes);
        return order;
      }();
      const hn::Repartition<uint8_t, D> bytes;
      const auto turned =
          hn::TableLookupBytes(hn::BitCast(bytes, given), hn::LoadDup128(bytes, kOrder.data()));
      return hn::BitCast(D(), hn::ReverseBlocks(bytes, turned));
    } else {
      return hn::Reverse(D(), given);
    }
  }
};

template <int64_t kBytes>
struct StridedRun {
  BoxAxis axis;

  HWY_INLINE void operator()(std::byte* to, const std::byte* from) const {
#pragma GCC unroll 4
    for (int64_t i = 0; i < axis.length; ++i) {
      std::memcpy(to + i * axis.to_stride, from + i * axis.from_stride, kBytes);
    }
  }
};

// Writes each of `length` adjacent elements twice. The compiler vectorises it.
template <class T>
struct DoubledRun {
  int64_t length;

  HWY_INLINE void operator()(std::byte* __restrict to, const std::byte* __restrict from) const {
    for (int64_t i = 0; i < length; ++i) {
      const auto value = load_unaligned<T>(from + i * sizeof(T));
      store_unaligned(value, to + 2 * i * sizeof(T));
      store_unaligned(value, to + (2 * i + 1) * sizeof(T));
    }
  }
};

template <int64_t kBytes>
void copy_box(std::byte* to, const std::byte* from, const Box& box) {
  const BoxAxis inner = box[0];
  const int64_t bytes = inner.length * kBytes;
  if (inner.to_stride == kBytes && inner.from_stride == kBytes) {
    return copy_runs(to, from, box, bytes);
  }
  if constexpr (kBytes <= 8) {
    using T = hwy::UnsignedFromSize<kBytes>;
    if (inner.to_stride == kBytes && (inner.from_stride == 0 || inner.from_stride == -kBytes)) {
      if (inner.length == 2 && inner.from_stride == 0 && box[1].from_stride == kBytes &&
          box[1].to_stride == 2 * kBytes) {
        return for_each_run(to, from, {box[1], box[2], BoxAxis()}, DoubledRun<T>{box[1].length});
      }
      if (bytes >= kWidestMove) {
        return for_each_run(to, from, box, ShuffledRun<hn::ScalableTag<T>>{inner});
      }
      if (bytes >= 16) {
        return for_each_run(to, from, box, ShuffledRun<hn::CappedTag<T, 16 / kBytes>>{inner});
      }
    }
  }
  constexpr int64_t kShortLoop = 8;
  const bool swaps = inner.length < kShortLoop && box[1].length > inner.length;
  const Box order = swaps ? Box{box[1], box[0], box[2]} : box;
  for_each_run(to, from, order, StridedRun<kBytes>{order[0]});
}

HWY_INLINE void write_window(const Margin& margin, std::byte* to, const std::byte* from) {
#if HWY_TARGET == HWY_SCALAR
  for (int64_t i = 0; i < Margin::kWindow; ++i) {
    const uint8_t pick = margin.picks[i];
    to[i] = pick == Margin::kNoPick ? std::byte{margin.constant[i]} : from[pick];
  }
#else
  const hn::CappedTag<uint8_t, Margin::kWindow> d;
  const auto picked = hn::TableLookupBytesOr0(load(d, from), hn::LoadU(d, margin.picks.data()));
  store(hn::Or(picked, hn::LoadU(d, margin.constant.data())), to);
#endif
}

// Each margin is stored as a whole window, and the run then covers the rest of that.
void copy_padded_box(std::byte* to, const std::byte* from, const Box& box, const Margins& margins) {
  const int64_t bytes = box[0].length * box[0].to_stride;
  const int64_t last = bytes - Margin::kWindow;
  with_run_copier(bytes, [&](auto copy) HWY_ATTR {
    for_each_run(to, from, box, [=](std::byte* out, const std::byte* in) HWY_ATTR {
      write_window(margins.before, out - margins.before.bytes, in);
      write_window(margins.after, out + last + margins.after.bytes, in + last);
      copy(out, in);
    });
  });
}

HWY_INLINE void pick_row(std::byte* to, const std::byte* from,
                         std::span<const PickedWindow> windows) {
#pragma GCC unroll 2
  for (const PickedWindow& window : windows) {
#if HWY_TARGET == HWY_SCALAR
    for (int64_t i = 0; i < Margin::kWindow; ++i)
      to[window.to + i] = from[window.from + window.picks[i]];
#else
    const hn::CappedTag<uint8_t, Margin::kWindow> d;
    store(hn::TableLookupBytes(load(d, from + window.from), hn::LoadU(d, window.picks.data())),
          to + window.to);
#endif
  }
}

// A row that repeats the one before is copied, but only some rows later: a wide load must wait for
// narrow stores to reach the cache.
void copy_picked_rows(std::byte* to, int64_t pitch, const std::byte* from,
                      std::span<const int64_t> sources, std::span<const PickedWindow> windows) {
  const int64_t bytes = windows.back().to + Margin::kWindow;
  const int64_t rows = std::ssize(sources);
  constexpr int64_t kBytesAtOnce = 8 << 10;
  const int64_t at_once = ceil_div(kBytesAtOnce, bytes);
  with_run_copier(bytes, [&](auto copy) HWY_ATTR {
    for (int64_t first = 0; first < rows; first += at_once) {
      const int64_t end = std::min(first + at_once, rows);
      for (int64_t row = first; row < end; ++row) {
        if (row == 0 || sources[row] != sources[row - 1])
          pick_row(to + row * pitch, from + sources[row], windows);
      }
      for (int64_t row = std::max<int64_t>(first, 1); row < end; ++row) {
        if (sources[row] == sources[row - 1]) copy(to + row * pitch, to + (row - 1) * pitch);
      }
    }
  });
}

// The last vector of a row overlaps the one before.
template <class D = hn::ScalableTag<uint8_t>>
void copy_masked_rows(std::byte* to, const std::byte* from, BoxAxis rows, int64_t row_bytes,
                      const std::byte* mask, int64_t mask_step) {
  constexpr int64_t kVector = hn::MaxLanes(D());
  const int64_t last = row_bytes - kVector;
  if constexpr (kVector > 1) {
    if (last < 0) return copy_masked_rows<hn::Half<D>>(to, from, rows, row_bytes, mask, mask_step);
  }
  for (int64_t row = 0; row < rows.length; ++row) {
    const auto copy = [out = to + row * rows.to_stride, in = from + row * rows.from_stride,
                       kept = mask + row * mask_step](int64_t at) HWY_ATTR {
      store(hn::And(load(D(), in + at), load(D(), kept + at)), out + at);
    };
    for (int64_t at = 0; at < last; at += kVector) copy(at);
    copy(last);
  }
}

CopyBox box_kernel_for(int bytes) {
  constexpr CopyBox kBySize[] = {copy_box<1>, copy_box<2>, copy_box<4>, copy_box<8>, copy_box<16>};
  return kBySize[std::countr_zero(static_cast<unsigned>(bytes))];
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

CopyBox copy_box_kernel(int bytes) { return FOOTHILL_DISPATCH(box_kernel_for)(bytes); }

CopyPaddedBox copy_padded_box_kernel() { return FOOTHILL_DISPATCH(copy_padded_box); }

CopyPickedRows copy_picked_rows_kernel() { return FOOTHILL_DISPATCH(copy_picked_rows); }

CopyMaskedRows copy_masked_rows_kernel() { return FOOTHILL_DISPATCH(copy_masked_rows<>); }

}  // namespace foothill
#endif
