#include "kernels/float_sums.h"

#include <algorithm>
#include <type_traits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/float_sums.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"
#include "kernels/lane_folds-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

template <class Codec, SumTerm kTerm>
class Summer {
 public:
  static void sum_rows(const std::byte* x, int64_t pitch, int64_t rows, int64_t columns,
                       double* totals) {
    const int64_t grouped = columns - columns % kGroup;
    for (int64_t row = 0; row < rows; ++row, x += pitch * kBytes) {
      auto total = hn::Set(OneDouble(), grouped > 0 ? sum_of_groups(x, grouped) : 0);
      for (int64_t i = grouped; i < columns; ++i) {
        total = add_terms(OneDouble(), total, x + i * kBytes);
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
    const auto x = hn::PromoteTo(d, load_floats(hn::Rebind<float, D>(), from));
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
    return sum_of_parts<kStep / kDoubles>(parts);
  }

  // Like fold_halves, it adds the second half to the first.
  template <int64_t kCount>
  static HWY_INLINE double sum_of_parts(hn::Vec<Doubles>* parts) {
    if constexpr (kCount == 1) {
      return fold_halves<LaneFold::kSum>(Doubles(), parts[0]);
    } else {
#pragma GCC unroll 16
      for (int64_t i = 0; i < kCount / 2; ++i) parts[i] = hn::Add(parts[i], parts[i + kCount / 2]);
      return sum_of_parts<kCount / 2>(parts);
    }
  }

  // `pitch` counts bytes from here on.
  template <int64_t kRows, class D>
  static HWY_INLINE void add_block(D d, const std::byte* x, int64_t pitch, double* totals) {
    auto total = hn::LoadU(d, totals);
    for (int64_t i = 0; i < kRows; ++i) total = add_terms(d, total, x + i * pitch);
    hn::StoreU(total, d, totals);
  }

  template <int64_t kRows>
  static void add_rows(const std::byte* x, int64_t pitch, int64_t columns, double* totals) {
    constexpr int64_t kLine = kCacheLineBytes / kBytes;
    int64_t column = 0;
    while (column + kDoubles <= columns) {
      for (int64_t i = 0; i < kRows; ++i) prefetch<1>(x + column * kBytes, (kRows + i) * pitch);
      const int64_t end = std::min(column + kLine, columns);
      for (; column + kDoubles <= end; column += kDoubles) {
        add_block<kRows>(Doubles(), x + column * kBytes, pitch, totals + column);
      }
    }
    for (; column < columns; ++column) {
      add_block<kRows>(OneDouble(), x + column * kBytes, pitch, totals + column);
    }
  }

  static void add_all_rows(const std::byte* x, int64_t pitch, int64_t rows, int64_t columns,
                           double* totals) {
    pitch *= kBytes;
    int64_t row = 0;
    for (; row + 4 <= rows; row += 4) add_rows<4>(x + row * pitch, pitch, columns, totals);
    for (; row < rows; ++row) add_rows<1>(x + row * pitch, pitch, columns, totals);
  }
};

template <class Codec, SumTerm kTerm>
constexpr FloatSums kSums{Summer<Codec, kTerm>::sum_rows, Summer<Codec, kTerm>::sum_columns};

template <class Codec>
FloatSums sums_in(SumTerm term) {
  if (term == SumTerm::kSquare) return kSums<Codec, SumTerm::kSquare>;
  return term == SumTerm::kMagnitude ? kSums<Codec, SumTerm::kMagnitude>
                                     : kSums<Codec, SumTerm::kValue>;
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
