#include "kernels/float_sums.h"

#include <algorithm>
#include <type_traits>

#include "kernels/dispatch.h"
#include "kernels/rounding_flag.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/float_sums.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"
#include "kernels/scaled_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

template <class Codec, SumTerm kTerm>
class Summer {
 public:
  static void sum_rows(const std::byte* x, int64_t pitch, int64_t rows, int64_t columns,
                       double* totals) {
    const int64_t grouped = columns - columns % kGroup;
    for (int64_t row = 0; row < rows; ++row) {
      const std::byte* first = x + row * pitch * kBytes;
      auto total = hn::Set(OneDouble(), grouped > 0 ? sum_of_groups(first, grouped) : 0);
      for (int64_t i = grouped; i < columns; ++i) {
        total = add_terms(OneDouble(), total, first + i * kBytes);
      }
      totals[row] += hn::GetLane(total);
    }
  }

  // Short rows with no gaps between them are first summed as fewer, longer rows that fill vectors.
  static void sum_columns(const std::byte* x, int64_t pitch, int64_t rows, int64_t columns,
                          double* totals) {
    constexpr int64_t kJoined = 16;
    if (pitch != columns || columns >= kJoined || rows < 4 * kJoined) {
      return add_all_rows(x, pitch, rows, columns, totals);
    }
    const int64_t width = kJoined * columns;
    double joined[kJoined * kJoined]{};
    add_all_rows(x, width, rows / kJoined, width, joined);
    add_all_rows(x + rows / kJoined * width * kBytes, pitch, rows % kJoined, columns, totals);
    for (int64_t first = 0; first < width; first += columns) {
      for (int64_t i = 0; i < columns; ++i) totals[i] += joined[first + i];
    }
  }

 private:
  using Doubles = hn::ScalableTag<double>;
  using OneDouble = hn::CappedTag<double, 1>;
  static constexpr int64_t kBytes = Codec::kBytes;
  static constexpr int64_t kDoubles = hn::MaxLanes(Doubles());

  // Four groups of partial sums are enough to hide the latency of an addition.
  static constexpr int64_t kGroup = 8;
  static constexpr int64_t kStep = 4 * kGroup;

  // For four bfloat16 numbers, one shuffle does the work of the codec's two steps.
  template <class D>
  static HWY_INLINE hn::Vec<D> load_floats(D d, const std::byte* from) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (std::is_same_v<Codec, BFloat16> && hn::MaxLanes(D()) == 4) {
      const hn::Repartition<uint16_t, D> words;
      const auto twice = hn::Set(hn::Repartition<uint64_t, D>(), load_unaligned<uint64_t>(from));
      return hn::BitCast(d, hn::InterleaveLower(words, hn::Zero(words), hn::BitCast(words, twice)));
    }
#endif
    return Codec::load(from, d);
  }

  // Each product is exact, so fusing changes no bit. Multiplying by 1 leaves the adders free for
  // the conversions, which many processors do there.
  template <class D>
  static HWY_INLINE hn::Vec<D> add_terms(D d, hn::Vec<D> total, const std::byte* from) {
    auto given = load_floats(hn::Rebind<float, D>(), from);
    if constexpr (kTerm == SumTerm::kNumber) given = hn::IfThenZeroElse(hn::IsNaN(given), given);
    const auto x = hn::PromoteTo(d, given);
    if constexpr (kTerm == SumTerm::kSquare) return hn::MulAdd(x, x, total);
    return hn::MulAdd(kTerm == SumTerm::kMagnitude ? hn::Abs(x) : x, hn::Set(d, 1), total);
  }

  // `count` is a multiple of kGroup.
  static HWY_INLINE double sum_of_groups(const std::byte* x, int64_t count) {
    hn::Vec<Doubles> parts[kStep / kDoubles];
#pragma GCC unroll 32
    for (auto& part : parts) part = hn::Zero(Doubles());
    const auto add = [&](int64_t elements) HWY_ATTR {
#pragma GCC unroll 32
      for (int64_t i = 0; i < kStep / kDoubles; ++i) {
        if (i * kDoubles < elements)
          parts[i] = add_terms(Doubles(), parts[i], x + i * kDoubles * kBytes);
      }
    };
    for (; count >= kStep; count -= kStep, x += kStep * kBytes) {
      prefetch<kStep * kBytes>(x, kUsualLead);
      add(kStep);
    }
    add(count);
    return sum_of_vectors<kStep / kDoubles>(Doubles(), parts);
  }

  // Takes as many blocks of kVectors as fit from `column` on, and returns where they end.
  template <int64_t kVectors, class D>
  static HWY_INLINE int64_t add_blocks(D d, const std::byte* x, int64_t pitch, int64_t rows,
                                       int64_t column, int64_t columns, double* totals,
                                       ptrdiff_t lead = 0) {
    constexpr int64_t kWidth = hn::MaxLanes(D());
    for (; columns - column >= kVectors * kWidth; column += kVectors * kWidth) {
      hn::Vec<D> sums[kVectors];
#pragma GCC unroll 8
      for (int64_t i = 0; i < kVectors; ++i) sums[i] = hn::LoadU(d, totals + column + i * kWidth);
      for (int64_t row = 0; row < rows; ++row) {
        const std::byte* terms = x + (row * pitch + column) * kBytes;
        if constexpr (kVectors > 1) prefetch<kVectors * kWidth * kBytes>(terms, lead);
#pragma GCC unroll 8
        for (int64_t i = 0; i < kVectors; ++i)
          sums[i] = add_terms(d, sums[i], terms + i * kWidth * kBytes);
      }
#pragma GCC unroll 8
      for (int64_t i = 0; i < kVectors; ++i) hn::StoreU(sums[i], d, totals + column + i * kWidth);
    }
    return column;
  }

  // More rows at once would be more streams than the processor fetches ahead for.
  static HWY_NOINLINE void add_all_rows(const std::byte* x, int64_t pitch, int64_t rows,
                                        int64_t columns, double* totals) {
    constexpr int64_t kRowsAtOnce = 4;
    // Each long row is a stream of its own, and short ones make one together.
    const ptrdiff_t lead =
        columns * kBytes > kUsualLead ? kUsualLead / 4 : kRowsAtOnce * pitch * kBytes;
    for (int64_t row = 0; row < rows; row += kRowsAtOnce) {
      const std::byte* first = x + row * pitch * kBytes;
      const int64_t count = std::min(kRowsAtOnce, rows - row);
      int64_t done = add_blocks<8>(Doubles(), first, pitch, count, 0, columns, totals, lead);
      done = add_blocks<1>(Doubles(), first, pitch, count, done, columns, totals);
      add_blocks<1>(OneDouble(), first, pitch, count, done, columns, totals);
    }
  }
};

#if HWY_TARGET != HWY_SCALAR

// For 16-bit values or magnitudes. It leaves ragged edges, and terms that are not finite, to
// Summer.
template <class Codec, SumTerm kTerm>
struct ScaledSummer {
  using Sums = ScaledSums<std::is_same_v<Codec, BFloat16> ? 8 : 5, kTerm != SumTerm::kMagnitude>;
  using Rest = Summer<Codec, kTerm>;
  static constexpr int64_t kBytes = Codec::kBytes;
  static constexpr int64_t kLineBytes = Sums::kWidth * kBytes;

  static void sum_rows(const std::byte* x, int64_t pitch, int64_t rows, int64_t columns,
                       double* totals) {
    const int64_t lines = columns / Sums::kWidth;
    if (lines < 2) return Rest::sum_rows(x, pitch, rows, columns, totals);
    for (int64_t row = 0; row < rows; ++row) {
      const std::byte* first = x + row * pitch * kBytes;
      const Sums sums(first, lines, kLineBytes, kUsualLead);
      if (sums.terms_were_finite()) {
        totals[row] += sums.total();
      } else {
        Rest::sum_rows(first, pitch, 1, lines * Sums::kWidth, totals + row);
      }
    }
    if (const int64_t left = columns % Sums::kWidth; left > 0) {
      Rest::sum_rows(x + lines * kLineBytes, pitch, rows, left, totals);
    }
  }

  static void sum_columns(const std::byte* x, int64_t pitch, int64_t rows, int64_t columns,
                          double* totals) {
    constexpr int64_t kFewestRows = 8;
    int64_t done = 0;
    for (; rows >= kFewestRows && done + Sums::kWidth <= columns; done += Sums::kWidth) {
      const Sums sums(x + done * kBytes, rows, pitch * kBytes, 2 * kLineBytes);
      if (sums.terms_were_finite()) {
        sums.add_to(totals + done);
      } else {
        Rest::sum_columns(x + done * kBytes, pitch, rows, Sums::kWidth, totals + done);
      }
    }
    if (done < columns)
      Rest::sum_columns(x + done * kBytes, pitch, rows, columns - done, totals + done);
  }
};

// A bfloat16 number leaves 16 bits of a float free, so a sum of a few that are of like size is
// exact in float32, where it takes a third of the steps. The processor's flag tells whether it was.
// Only exact sums go on to the doubles, and any other block is done again.
class ExactBf16Summer {
 public:
  static void sum_columns(const std::byte* x, int64_t pitch, int64_t rows, int64_t columns,
                          double* totals) {
    const auto leave = [&](int64_t row, int64_t end_row, int64_t column, int64_t end) HWY_ATTR {
      if (row == end_row || column == end) return;
      Rest::sum_columns(x + (row * pitch + column) * kBytes, pitch, end_row - row, end - column,
                        totals + column);
    };
    const int64_t whole = columns - columns % kStep;
    leave(0, rows, whole, columns);
    take_rounding_flag();
    int64_t credit = 0;
    for (int64_t row = 0; whole > 0 && row < rows; row += kRows) {
      const int64_t end_row = std::min(row + kRows, rows);
      for (int64_t column = 0; column < whole; column += kColumns) {
        const int64_t end = std::min(column + kColumns, whole);
        if (add_if_exact(x + (row * pitch + column) * kBytes, pitch, end_row - row, end - column,
                         totals + column)) {
          ++credit;
          continue;
        }
        credit -= kFailureCost;
        if (credit < 0) {  // Terms of very unlike sizes make most blocks fail.
          leave(end_row, rows, 0, column);
          return leave(row, rows, column, whole);
        }
        leave(row, end_row, column, end);
        take_rounding_flag();
      }
    }
  }

 private:
  using Rest = ScaledSummer<BFloat16, SumTerm::kValue>;
  static constexpr int64_t kBytes = BFloat16::kBytes;
  static constexpr int64_t kRows = 8;
  static constexpr int64_t kColumns = 256;
  static constexpr int64_t kStep = 64;
  static constexpr int64_t kFailureCost = 3;

  static HWY_INLINE bool add_if_exact(const std::byte* x, int64_t pitch, int64_t rows,
                                      int64_t columns, double* totals) {
    alignas(kCacheLineBytes) float sums[kColumns];
    sum_in_floats(x, pitch, rows, columns, sums);
    if (take_rounding_flag()) return false;
    for (int64_t i = 0; i < columns; ++i) totals[i] += sums[i];
    return true;
  }

  static HWY_NOINLINE void sum_in_floats(const std::byte* x, int64_t pitch, int64_t rows,
                                         int64_t columns, float* sums) {
    constexpr size_t kVectors = kStep / 2 / kLanes;
    for (int64_t column = 0; column < columns; column += kStep) {
      VFloat even[kVectors];
      VFloat odd[kVectors];
      for (size_t i = 0; i < kVectors; ++i) even[i] = odd[i] = hn::Zero(Floats());
      for (int64_t row = 0; row < rows; ++row) {
        const std::byte* terms = x + (row * pitch + column) * kBytes;
        prefetch<kStep * kBytes>(terms, kRows * pitch * kBytes);
        for (size_t i = 0; i < kVectors; ++i) {
          const VBits pairs = load(Bits(), terms + i * sizeof(VBits));
          even[i] += hn::BitCast(Floats(), hn::ShiftLeft<16>(pairs));
          odd[i] += hn::BitCast(Floats(), pairs & bits(0xFFFF'0000));
        }
      }
      for (size_t i = 0; i < kVectors; ++i) {
        hn::StoreInterleaved2(even[i], odd[i], Floats(), sums + column + 2 * i * kLanes);
      }
    }
  }
};

#endif

template <class Codec, SumTerm kTerm>
FloatSums summer_for() {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<Codec, BFloat16> && kTerm == SumTerm::kValue) {
    return {ScaledSummer<Codec, kTerm>::sum_rows, ExactBf16Summer::sum_columns};
  } else if constexpr (Codec::kBytes == 2 && kTerm != SumTerm::kSquare) {
    return {ScaledSummer<Codec, kTerm>::sum_rows, ScaledSummer<Codec, kTerm>::sum_columns};
  }
#endif
  return {Summer<Codec, kTerm>::sum_rows, Summer<Codec, kTerm>::sum_columns};
}

template <class Codec>
FloatSums sums_in(SumTerm term) {
  if (term == SumTerm::kSquare) return summer_for<Codec, SumTerm::kSquare>();
  if (term == SumTerm::kNumber) return summer_for<Codec, SumTerm::kNumber>();
  return term == SumTerm::kMagnitude ? summer_for<Codec, SumTerm::kMagnitude>()
                                     : summer_for<Codec, SumTerm::kValue>();
}

FloatSums sums_of(SumTerm term, aclDataType dtype) {
  if (dtype == ACL_FLOAT) return sums_in<Float32>(term);
  return dtype == ACL_BF16 ? sums_in<BFloat16>(term) : sums_in<Float16>(term);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

FloatSums float_sums(SumTerm term, aclDataType dtype) {
  return FOOTHILL_DISPATCH(sums_of)(term, dtype);
}

}  // namespace foothill
#endif
