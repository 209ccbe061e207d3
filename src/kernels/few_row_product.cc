#include "kernels/few_row_product.h"

#include <algorithm>
#include <cstring>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/few_row_product.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int64_t kWidth = kLanes;
constexpr int64_t kLine = kCacheLineBytes;

#define FOOTHILL_UNROLLED _Pragma("GCC unroll 8")

// How many bytes ahead of a run to prefetch.
constexpr int64_t kLead = 1024;

// The same for runs that are `pitch` bytes apart: it is the same place in a later one.
int64_t lead_across(int64_t pitch) {
  return pitch * (kLead / std::max<int64_t>(std::abs(pitch), 1) + 1);
}

// Fewer than kLanes elements, and then zeros.
template <class Codec>
HWY_NOINLINE VFloat load_first(const std::byte* from, int64_t count) {
  std::byte padded[kLanes * Codec::kBytes]{};
  std::memcpy(padded, from, count * Codec::kBytes);
  return Codec::load(padded);
}

template <class Codec, int kRows>
void column_dots(const FewRowProduct& given) {
  constexpr int kColumns = kRows == 4 && HWY_TARGET == HWY_AVX2 ? 3 : 4;
  constexpr int64_t kBytes = Codec::kBytes;
  const FewRowProduct job = given;
  const int64_t pitch = job.right.column_stride * kBytes;
  // The columns that are read together lie far apart, so each is part of one long run of memory.
  const int64_t apart = ceil_div<int64_t>(job.columns, kColumns);
  const bool is_long = pitch == job.depth * kBytes || job.depth * kBytes >= 4 * kLead;
  const int64_t lead = is_long ? kLead : lead_across(pitch);
  for (int64_t first = 0; first < apart; ++first) {
    const std::byte* columns[kColumns];
    VFloat sums[kRows][kColumns];
    FOOTHILL_UNROLLED for (int i = 0; i < kColumns; ++i) {
      columns[i] = job.right.data + std::min(first + i * apart, job.columns - 1) * pitch;
      FOOTHILL_UNROLLED for (int row = 0; row < kRows; ++row) sums[row][i] = hn::Zero(Floats());
    }
    const auto add = [&](int64_t k, auto load_left, auto load_right) HWY_ATTR {
      FOOTHILL_UNROLLED for (int i = 0; i < kColumns; ++i) {
        const VFloat weights = load_right(columns[i] + k * kBytes);
        FOOTHILL_UNROLLED for (int row = 0; row < kRows; ++row) {
          const VFloat x = load_left(job.left + row * job.left_pitch + k * kPackedWordBytes);
          sums[row][i] = hn::MulAdd(x, weights, sums[row][i]);
        }
      }
    };
    const auto whole_left = [](const std::byte* from) HWY_ATTR { return Float32::load(from); };
    const auto whole_right = [](const std::byte* from) HWY_ATTR { return Codec::load(from); };
    int64_t k = 0;
    for (; k + kLine / kBytes <= job.depth; k += kLine / kBytes) {
      FOOTHILL_UNROLLED for (int i = 0; i < kColumns; ++i) {
        prefetch<kLine>(columns[i] + k * kBytes, lead);
      }
#pragma GCC unroll 1
      for (int64_t i = 0; i < kLine / kBytes; i += kWidth) add(k + i, whole_left, whole_right);
    }
    for (; k + kWidth <= job.depth; k += kWidth) add(k, whole_left, whole_right);
    if (const int64_t rest = job.depth - k; kWidth > 1 && rest > 0) {
      VFloat ends[kColumns];
      for (int i = 0; i < kColumns; ++i) ends[i] = load_first<Codec>(columns[i] + k * kBytes, rest);
      FOOTHILL_UNROLLED for (int row = 0; row < kRows; ++row) {
        const VFloat x =
            load_first<Float32>(job.left + row * job.left_pitch + k * kPackedWordBytes, rest);
        FOOTHILL_UNROLLED for (int i = 0; i < kColumns; ++i) {
          sums[row][i] = hn::MulAdd(x, ends[i], sums[row][i]);
        }
      }
    }
    FOOTHILL_UNROLLED for (int i = 0; i < kColumns; ++i) {
      if (first + i * apart >= job.columns) break;
      FOOTHILL_UNROLLED for (int row = 0; row < kRows; ++row) {
        job.sums[row * job.sums_pitch + first + i * apart] +=
            hn::GetLane(hn::SumOfLanes(Floats(), sums[row][i]));
      }
    }
  }
}

// So many rows of the right factor are read side by side.
constexpr int64_t kSlabDepth = 8;

// Adds a slab's terms to kVectors of each row's sums.
template <class Codec, int kRows, int kVectors, bool kIsWhole = true>
HWY_INLINE void add_to_vectors(const FewRowProduct& slab, int64_t column) {
  const Floats d;
  constexpr int64_t kBytes = Codec::kBytes;
  VFloat sums[kRows][kVectors];
  FOOTHILL_UNROLLED for (int row = 0; row < kRows; ++row) {
    FOOTHILL_UNROLLED for (int v = 0; v < kVectors; ++v) {
      sums[row][v] = hn::LoadU(d, slab.sums + row * slab.sums_pitch + column + v * kWidth);
    }
  }
#pragma GCC unroll 1
  for (int64_t k = 0; k < slab.depth; ++k) {
    const std::byte* from = slab.right.data + (k * slab.right.row_stride + column) * kBytes;
    VFloat weights[kVectors];
    FOOTHILL_UNROLLED for (int v = 0; v < kVectors; ++v) {
      weights[v] = kIsWhole ? Codec::load(from + v * kWidth * kBytes)
                            : load_first<Codec>(from, slab.columns - column);
    }
    prefetch<kVectors * kWidth * kBytes>(from, kSlabDepth * slab.right.row_stride * kBytes);
    FOOTHILL_UNROLLED for (int row = 0; row < kRows; ++row) {
      const VFloat x = hn::Set(
          d, load_unaligned<float>(slab.left + row * slab.left_pitch + k * kPackedWordBytes));
      FOOTHILL_UNROLLED for (int v = 0; v < kVectors; ++v) {
        sums[row][v] = hn::MulAdd(x, weights[v], sums[row][v]);
      }
    }
  }
  FOOTHILL_UNROLLED for (int row = 0; row < kRows; ++row) {
    FOOTHILL_UNROLLED for (int v = 0; v < kVectors; ++v) {
      hn::StoreU(sums[row][v], d, slab.sums + row * slab.sums_pitch + column + v * kWidth);
    }
  }
}

template <class Codec, int kRows>
void add_slab(const FewRowProduct& given) {
  constexpr int kVectors = kRows > 2 && HWY_TARGET == HWY_AVX2 ? 2 : 4;
  const FewRowProduct slab = given;
  int64_t column = 0;
  for (; column + kVectors * kWidth <= slab.columns; column += kVectors * kWidth) {
    add_to_vectors<Codec, kRows, kVectors>(slab, column);
  }
  for (; column + kWidth <= slab.columns; column += kWidth) {
    add_to_vectors<Codec, kRows, 1>(slab, column);
  }
  if (kWidth > 1 && column < slab.columns) add_to_vectors<Codec, kRows, 1, false>(slab, column);
}

using Kernel = void (*)(const FewRowProduct&);

template <class Codec>
void dots_of(const FewRowProduct& job) {
  constexpr Kernel kByRows[kMostRowsForDots] = {column_dots<Codec, 1>, column_dots<Codec, 2>,
                                                column_dots<Codec, 3>, column_dots<Codec, 4>};
  kByRows[job.rows - 1](job);
}

template <class Codec>
void scaled_rows_of(const FewRowProduct& job) {
  constexpr int64_t kMostRows = 4;
  constexpr Kernel kByRows[kMostRows] = {add_slab<Codec, 1>, add_slab<Codec, 2>, add_slab<Codec, 3>,
                                         add_slab<Codec, 4>};
  FewRowProduct slab = job;
  for (int64_t k = 0; k < job.depth; k += kSlabDepth) {
    slab.depth = std::min(job.depth - k, kSlabDepth);
    slab.right = job.right.from(k, 0);
    for (int64_t row = 0; row < job.rows; row += kMostRows) {
      slab.left = job.left + row * job.left_pitch + k * kPackedWordBytes;
      slab.sums = job.sums + row * job.sums_pitch;
      kByRows[std::min(job.rows - row, kMostRows) - 1](slab);
    }
  }
}

void dots(const FewRowProduct& job) {
  if (job.right.dtype == ACL_FLOAT) return dots_of<Float32>(job);
  job.right.dtype == ACL_BF16 ? dots_of<BFloat16>(job) : dots_of<Float16>(job);
}

void scaled_rows(const FewRowProduct& job) {
  if (job.right.dtype == ACL_FLOAT) return scaled_rows_of<Float32>(job);
  job.right.dtype == ACL_BF16 ? scaled_rows_of<BFloat16>(job) : scaled_rows_of<Float16>(job);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

void add_column_dots(const FewRowProduct& job) { FOOTHILL_DISPATCH(dots)(job); }

void add_scaled_rows(const FewRowProduct& job) { FOOTHILL_DISPATCH(scaled_rows)(job); }

}  // namespace foothill
#endif
