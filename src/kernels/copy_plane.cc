#include "kernels/copy_plane.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/copy_plane.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_SCALAR

// A vector whose 16-byte blocks come from places `step` bytes apart.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D d, const std::byte* from, int64_t step) {
  constexpr int kBlocks = hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) / 16;
  if constexpr (kBlocks == 1) {
    return load(d, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, from + kBlocks / 2 * step, step),
                       load_blocks(half, from, step));
  }
}

// Transposes one source row for each lane of `d`, 16 bytes of each. Shuffles stay within blocks,
// where they are cheapest: the loads do the crossing. Pitches are in bytes.
template <class D>
HWY_INLINE void transpose_tile(D d, std::byte* to, int64_t to_pitch, const std::byte* from,
                               int64_t from_pitch) {
  constexpr int kSide = 16 / sizeof(hn::TFromD<D>);
  hn::Vec<D> rows[kSide];
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i)
    rows[i] = load_blocks(d, from + i * from_pitch, kSide * from_pitch);
#pragma GCC unroll 4
  for (int round = 1; round < kSide; round *= 2) {
    hn::Vec<D> mixed[kSide];
#pragma GCC unroll 8
    for (int i = 0; i < kSide; i += 2) {
      mixed[i] = hn::InterleaveLower(d, rows[i / 2], rows[(i + kSide) / 2]);
      mixed[i + 1] = hn::InterleaveUpper(d, rows[i / 2], rows[(i + kSide) / 2]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) rows[i] = mixed[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) store(rows[i], to + i * to_pitch);
}

// The source has `rows` rows of `columns` adjacent elements. Tiles at the edges overlap their
// neighbours. Returns false if even the smallest tile does not fit.
template <class D>
bool transpose(D d, std::byte* to, int64_t to_pitch, const std::byte* from, int64_t from_pitch,
               int64_t rows, int64_t columns) {
  constexpr int64_t kSize = sizeof(hn::TFromD<D>);
  constexpr int64_t kTileRows = hn::MaxLanes(D());
  constexpr int64_t kTileColumns = 16 / kSize;
  if (rows < kTileRows || columns < kTileColumns) {
    if constexpr (kTileRows > kTileColumns) {
      return transpose(hn::Half<D>(), to, to_pitch, from, from_pitch, rows, columns);
    }
    return false;
  }
  for (int64_t next_row = 0; next_row < rows; next_row += kTileRows) {
    const int64_t row = std::min(next_row, rows - kTileRows);
    const auto move_tile = [&](int64_t column) HWY_ATTR {
      transpose_tile(d, to + column * to_pitch + row * kSize, to_pitch,
                     from + row * from_pitch + column * kSize, from_pitch);
    };
    for (int64_t column = 0; column < columns - kTileColumns; column += kTileColumns) {
      move_tile(column);
    }
    move_tile(columns - kTileColumns);
  }
  return true;
}

// Every other element of a line. Returns how many it copied: never the last, since the place after
// that one may not exist.
template <class D>
int64_t copy_even_elements(D d, std::byte* to, const std::byte* from, int64_t count) {
  constexpr int64_t kSize = sizeof(hn::TFromD<D>);
  constexpr int64_t kStep = hn::MaxLanes(D());
  int64_t done = 0;
  for (; done + kStep < count; done += kStep) {
    const std::byte* pairs = from + 2 * done * kSize;
    prefetch<2 * kStep * kSize>(pairs, kUsualLead);
    store(hn::ConcatEven(d, load(d, pairs + kStep * kSize), load(d, pairs)), to + done * kSize);
  }
  return done;
}

// Lines of `count` lanes, which are adjacent in the source or, with kRepeats, all the same element.
// The last vector of a line overlaps the one before. Pitches are in bytes.
template <bool kRepeats, class D>
void copy_short_lines(D d, std::byte* to, int64_t to_pitch, const std::byte* from,
                      int64_t from_pitch, int64_t rows, int64_t count) {
  using T = hn::TFromD<D>;
  constexpr int64_t kStep = hn::MaxLanes(D()) * sizeof(T);
  const int64_t last = count * static_cast<int64_t>(sizeof(T)) - kStep;
  if constexpr (kStep > sizeof(T)) {
    if (last < 0) {
      return copy_short_lines<kRepeats>(hn::Half<D>(), to, to_pitch, from, from_pitch, rows, count);
    }
  }
  for (int64_t row = 0; row < rows; ++row) {
    std::byte* out = to + row * to_pitch;
    const std::byte* in = from + row * from_pitch;
    const auto end = kRepeats ? hn::Set(d, load_unaligned<T>(in)) : load(d, in + last);
    for (int64_t at = 0; at < last; at += kStep) store(kRepeats ? end : load(d, in + at), out + at);
    store(end, out + last);
  }
}

#endif

// With constant strides, the compiler vectorises this.
template <int64_t kSize>
HWY_INLINE void copy_line(std::byte* __restrict to, int64_t to_stride,
                          const std::byte* __restrict from, int64_t from_stride, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * to_stride * kSize, from + i * from_stride * kSize, kSize);
  }
}

// Three lines, such as the colours of an image, into one that takes an element from each in turn.
template <int64_t kSize>
void interleave_three(std::byte* __restrict to, const std::byte* __restrict from, int64_t stride,
                      int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t line = 0; line < 3; ++line) {
      std::memcpy(to + (3 * i + line) * kSize, from + (i + line * stride) * kSize, kSize);
    }
  }
}

template <int64_t kSize>
void copy_elements(Plane to, Plane from, int64_t rows, int64_t columns) {
  if (columns == 0) return;
  std::byte* target = to.data + to.offset * kSize;
  const std::byte* source = from.data + from.offset * kSize;
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kSize <= 8) {
    const hn::ScalableTag<hwy::UnsignedFromSize<kSize>> d;
    if (from.column_stride == 1 && to.row_stride == 1 &&
        transpose(d, target, to.column_stride * kSize, source, from.row_stride * kSize, rows,
                  columns)) {
      return;
    }
    if (from.row_stride == 1 && to.column_stride == 1 &&
        transpose(d, target, to.row_stride * kSize, source, from.column_stride * kSize, columns,
                  rows)) {
      return;
    }
    if (columns == 3 && to.column_stride == 1 && to.row_stride == 3 && from.row_stride == 1) {
      return interleave_three<kSize>(target, source, from.column_stride, rows);
    }
    constexpr int64_t kBytesWorthACall = 2048;
    if (to.column_stride == 1 && from.column_stride == 1 && columns * kSize < kBytesWorthACall) {
      return copy_short_lines<false>(hn::ScalableTag<uint8_t>(), target, to.row_stride * kSize,
                                     source, from.row_stride * kSize, rows, columns * kSize);
    }
    if (to.column_stride == 1 && from.column_stride == 0) {
      return copy_short_lines<true>(d, target, to.row_stride * kSize, source,
                                    from.row_stride * kSize, rows, columns);
    }
  }
#endif
  constexpr int64_t kShortLine = 8;
  if (columns < kShortLine && rows > columns) {
    std::swap(rows, columns);
    std::swap(to.row_stride, to.column_stride);
    std::swap(from.row_stride, from.column_stride);
  }
  for (int64_t row = 0; row < rows; ++row) {
    std::byte* out = target + row * to.row_stride * kSize;
    const std::byte* in = source + row * from.row_stride * kSize;
    if (to.column_stride == 1 && from.column_stride == 1) {
      std::memcpy(out, in, columns * kSize);
    } else if (to.column_stride == 1 && from.column_stride == 2) {
      int64_t done = 0;
#if HWY_TARGET != HWY_SCALAR
      if constexpr (kSize <= 8) {
        done =
            copy_even_elements(hn::ScalableTag<hwy::UnsignedFromSize<kSize>>(), out, in, columns);
      }
#endif
      copy_line<kSize>(out + done * kSize, 1, in + 2 * done * kSize, 2, columns - done);
    } else if (to.column_stride == 1 && from.column_stride == 3) {  // A colour of an image.
      copy_line<kSize>(out, 1, in, 3, columns);
    } else {
      copy_line<kSize>(out, to.column_stride, in, from.column_stride, columns);
    }
  }
}

void copy_nibbles(Plane to, Plane from, int64_t rows, int64_t columns) {
  constexpr std::byte kNibble{0xF};
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      const int64_t source = from.offset + row * from.row_stride + column * from.column_stride;
      const int64_t target = to.offset + row * to.row_stride + column * to.column_stride;
      const std::byte value = (from.data[source >> 1] >> (source & 1) * 4) & kNibble;
      const int64_t shift = (target & 1) * 4;
      to.data[target >> 1] = (to.data[target >> 1] & ~(kNibble << shift)) | value << shift;
    }
  }
}

CopyPlane kernel_for(int bits) {
  constexpr CopyPlane kBySize[] = {copy_nibbles,     copy_elements<1>, copy_elements<2>,
                                   copy_elements<4>, copy_elements<8>, copy_elements<16>};
  return kBySize[std::countr_zero(bits / 4U)];
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

CopyPlane copy_plane_kernel(int bits) { return FOOTHILL_DISPATCH(kernel_for)(bits); }

}  // namespace foothill
#endif
