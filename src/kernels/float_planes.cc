#include "kernels/float_planes.h"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/float_planes.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Steps are in bytes.
struct Lines {
  std::byte* data;
  int64_t row_step;
  int64_t column_step;

  std::byte* at(int64_t row, int64_t column) const {
    return data + row * row_step + column * column_step;
  }
  Lines transposed() const { return {data, column_step, row_step}; }
};

template <class Codec>
Lines lines_of(const Plane& plane) {
  constexpr int64_t kBytes = Codec::kBytes;
  return {plane.data + plane.offset * kBytes, plane.row_stride * kBytes,
          plane.column_stride * kBytes};
}

// A whole vector that starts with these lanes.
template <class D>
HWY_INLINE VFloat repeated(D /*d*/, hn::Vec<D> values) {
  if constexpr (hn::MaxLanes(D()) == kLanes) {
    return values;
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Twice<D> twice;
    return repeated(twice, hn::Combine(twice, values, values));
#endif
  }
}

// Stores as many elements as `d` has lanes.
template <class To, class D>
HWY_INLINE void put(D d, hn::Vec<D> values, std::byte* to) {
  if constexpr (std::is_same_v<To, Float32>) {
    store(values, to);
  } else if constexpr (hn::MaxLanes(D()) == kLanes) {
    To::store_one(values, to, false);
  } else {
    std::byte codes[kLanes * To::kBytes];
    To::store_one(repeated(d, values), codes, false);
    std::memcpy(to, codes, hn::MaxLanes(D()) * To::kBytes);
  }
}

template <class To, class From>
void copy_singly(Lines to, Lines from, int64_t rows, int64_t columns) {
  if (columns < 4 && rows > columns) {
    return copy_singly<To, From>(to.transposed(), from.transposed(), columns, rows);
  }
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      const auto value = From::load(from.at(row, column), hn::CappedTag<float, 1>());
      std::byte code[kLanes * To::kBytes];
      To::store_one(hn::Set(Floats(), hn::GetLane(value)), code, false);
      std::memcpy(to.at(row, column), code, To::kBytes);
    }
  }
}

// A row's elements are adjacent in both. Its last vector overlaps the one before.
template <class To, class From, class D>
void copy_rows(D d, Lines to, Lines from, int64_t rows, int64_t columns) {
  constexpr int64_t kStep = hn::MaxLanes(D());
  if (columns < kStep) {
    if constexpr (kStep > 4) return copy_rows<To, From>(hn::Half<D>(), to, from, rows, columns);
    return copy_singly<To, From>(to, from, rows, columns);
  }
  for (int64_t row = 0; row < rows; ++row) {
    std::byte* out = to.at(row, 0);
    const std::byte* in = from.at(row, 0);
    const int64_t last = columns - kStep;
    for (int64_t i = 0; i < last; i += kStep) {
      put<To>(d, From::load(in + i * From::kBytes, d), out + i * To::kBytes);
    }
    put<To>(d, From::load(in + last * From::kBytes, d), out + last * To::kBytes);
  }
}

#if HWY_TARGET != HWY_SCALAR

constexpr int64_t kSide = 4;

// A vector whose groups of kSide lanes come from places `step` bytes apart.
template <class From, class D>
HWY_INLINE hn::Vec<D> load_groups(D d, const std::byte* from, int64_t step) {
  constexpr int64_t kGroups = hn::MaxLanes(D()) / kSide;
  if constexpr (kGroups == 1) {
    return From::load(from, d);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_groups<From>(half, from + kGroups / 2 * step, step),
                       load_groups<From>(half, from, step));
  }
}

// Transposes kSide elements of one source row for each lane.
template <class To, class From, class D>
HWY_INLINE void transpose_tile(D d, std::byte* to, int64_t to_step, const std::byte* from,
                               int64_t from_step) {
  const auto a = load_groups<From>(d, from, kSide * from_step);
  const auto b = load_groups<From>(d, from + from_step, kSide * from_step);
  const auto c = load_groups<From>(d, from + 2 * from_step, kSide * from_step);
  const auto e = load_groups<From>(d, from + 3 * from_step, kSide * from_step);
  const auto low_ac = hn::InterleaveLower(d, a, c);
  const auto high_ac = hn::InterleaveUpper(d, a, c);
  const auto low_be = hn::InterleaveLower(d, b, e);
  const auto high_be = hn::InterleaveUpper(d, b, e);
  put<To>(d, hn::InterleaveLower(d, low_ac, low_be), to);
  put<To>(d, hn::InterleaveUpper(d, low_ac, low_be), to + to_step);
  put<To>(d, hn::InterleaveLower(d, high_ac, high_be), to + 2 * to_step);
  put<To>(d, hn::InterleaveUpper(d, high_ac, high_be), to + 3 * to_step);
}

// Adjacent elements are in a row of `from`, and in a column of `to`. Tiles at the edges overlap
// their neighbours.
template <class To, class From, bool kReadsTensor, class D>
void transpose(D d, Lines to, Lines from, int64_t rows, int64_t columns) {
  constexpr int64_t kRows = hn::MaxLanes(D());
  if (rows < kRows || columns < kSide) {
    if constexpr (kRows > kSide) {
      return transpose<To, From, kReadsTensor>(hn::Half<D>(), to, from, rows, columns);
    }
    return copy_singly<To, From>(to, from, rows, columns);
  }
  const auto move_tile = [&](int64_t row, int64_t column) HWY_ATTR {
    row = std::min(row, rows - kRows);
    column = std::min(column, columns - kSide);
    transpose_tile<To, From>(
        d, to.data + column * to.column_step + row * To::kBytes, to.column_step,
        from.data + row * from.row_step + column * From::kBytes, from.row_step);
  };
  if constexpr (kReadsTensor) {
    for (int64_t row = 0; row < rows; row += kRows) {
      for (int64_t column = 0; column < columns; column += kSide) move_tile(row, column);
    }
  } else {
    // Few of the tensor's lines are written at once, since all may fall in one set of the cache.
    // A block of the scratch stays in the first cache meanwhile.
    constexpr int64_t kBlockRows = 256;
    constexpr int64_t kBlockColumns = 16;
    for (int64_t left = 0; left < columns; left += kBlockColumns) {
      for (int64_t top = 0; top < rows; top += kBlockRows) {
        const int64_t right = std::min(left + kBlockColumns, columns);
        const int64_t bottom = std::min(top + kBlockRows, rows);
        for (int64_t column = left; column < right; column += kSide) {
          for (int64_t row = top; row < bottom; row += kRows) move_tile(row, column);
        }
      }
    }
  }
}

#endif

template <class To, class From, bool kReadsTensor>
void copy(Plane to_plane, Plane from_plane, int64_t rows, int64_t columns) {
  Lines to = lines_of<To>(to_plane);
  Lines from = lines_of<From>(from_plane);
  if (from_plane.row_stride == 1 && (from_plane.column_stride != 1 || columns == 1)) {
    to = to.transposed();
    from = from.transposed();
    std::swap(rows, columns);
  }
  if (from.column_step == From::kBytes) {
    if (to.column_step == To::kBytes) return copy_rows<To, From>(Floats(), to, from, rows, columns);
#if HWY_TARGET != HWY_SCALAR
    if (to.row_step == To::kBytes) {
      // Reading more lines at once would overfill a set of the cache, if all fall in one.
      using Tag = std::conditional_t<kReadsTensor, hn::CappedTag<float, 8>, Floats>;
      return transpose<To, From, kReadsTensor>(Tag(), to, from, rows, columns);
    }
#endif
  }
  copy_singly<To, From>(to, from, rows, columns);
}

template <class Codec>
constexpr FloatPlaneCopies kCopies{copy<Float32, Codec, true>, copy<Codec, Float32, false>};

FloatPlaneCopies copies_for(aclDataType dtype) {
  if (dtype == ACL_FLOAT16) return kCopies<Float16>;
  return dtype == ACL_BF16 ? kCopies<BFloat16> : kCopies<Float32>;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

FloatPlaneCopies float_plane_copies(aclDataType dtype) {
  return FOOTHILL_DISPATCH(copies_for)(dtype);
}

}  // namespace foothill
#endif
