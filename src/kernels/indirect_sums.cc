#include "kernels/indirect_sums.h"

#include <array>
#include <utility>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/indirect_sums.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int64_t kWidth = kLanes;
// The sums of a tile, a row of the panel and one factor fill the registers.
constexpr int kMostRows = IndirectKernels::kTileRows;
constexpr int kMostVectors = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SCALAR ? 2 : 4;
// A tile with fewer rows waits for its own additions.
constexpr int kLeastBusyRows = 4;

#define FOOTHILL_EACH(i, count) _Pragma("GCC unroll 8") for (int i = 0; i < (count); ++i)

// Keeps the compiler from adding the parts of an address again for every term.
HWY_INLINE const float* in_register(const float* address) {
  asm("" : "+r"(address));
  return address;
}

template <bool kIsDepthwise, int kRows, int kVectors>
HWY_INLINE void add_term(const float* const (&sources)[kRows], const float* panel,
                         const OffsetPair& term, VFloat (&sums)[kRows][kVectors]) {
  const Floats d;
  VFloat across[kVectors];
  FOOTHILL_EACH(v, kVectors) across[v] = hn::LoadU(d, panel + term.other + v * kWidth);
  FOOTHILL_EACH(row, kRows) {
    const float* source = sources[row] + term.source;
    FOOTHILL_EACH(v, kVectors) {
      const VFloat factor = kIsDepthwise ? hn::LoadU(d, source + v * kWidth) : hn::Set(d, *source);
      sums[row][v] = hn::MulAdd(factor, across[v], sums[row][v]);
    }
  }
}

template <bool kIsDepthwise, int kRows, int kVectors>
HWY_INLINE void sum_tile(const IndirectSums& job, const OffsetPair* rows, int64_t column) {
  // With few rows, the terms go to several sums in turn, so that an addition need not wait.
  constexpr int kTurns = kRows == 1 ? 4 : kRows < kLeastBusyRows ? 2 : 1;
  const Floats d;
  const float* panel = in_register(job.panel + column);
  const float* sources[kRows];
  VFloat turns[kTurns][kRows][kVectors];
  FOOTHILL_EACH(row, kRows) {
    sources[row] = in_register(job.source + rows[row].source + (kIsDepthwise ? column : 0));
    FOOTHILL_EACH(v, kVectors) FOOTHILL_EACH(turn, kTurns) turns[turn][row][v] = hn::Zero(d);
  }
  auto& sums = turns[0];
  const OffsetPair* term = job.terms.data();
  const size_t odd_terms = job.terms.size() % kTurns;
  for (const OffsetPair* end = term + (job.terms.size() - odd_terms); term != end; term += kTurns) {
    FOOTHILL_EACH(turn, kTurns) add_term<kIsDepthwise>(sources, panel, term[turn], turns[turn]);
  }
  for (size_t i = 0; i < odd_terms; ++i) add_term<kIsDepthwise>(sources, panel, term[i], sums);
  FOOTHILL_EACH(row, kRows) {
    FOOTHILL_EACH(v, kVectors) FOOTHILL_EACH(turn, kTurns - 1) {
      sums[row][v] += turns[turn + 1][row][v];
    }
  }
  float* all_sums = job.sums + column;
  const float* start = job.start;
  FOOTHILL_EACH(row, kRows) {
    float* to = all_sums + rows[row].other;
    const float* from = start != nullptr ? start + column : to;
    FOOTHILL_EACH(v, kVectors) {
      hn::StoreU(hn::LoadU(d, from + v * kWidth) + sums[row][v], d, to + v * kWidth);
    }
  }
}

// The rows and the columns are whole tiles.
template <bool kIsDepthwise, int kRows, int kVectors>
void sum_tiles(const IndirectSums& job, std::span<const OffsetPair> rows, int64_t first,
               int64_t end) {
  for (size_t row = 0; row < rows.size(); row += kRows) {
    for (int64_t column = first; column < end; column += kVectors * kWidth) {
      sum_tile<kIsDepthwise, kRows, kVectors>(job, &rows[row], column);
    }
  }
}

template <bool kIsDepthwise, int... kShapes>
constexpr auto loops_by_shape(std::integer_sequence<int, kShapes...> /*shapes*/) {
  return std::array{
      &sum_tiles<kIsDepthwise, kShapes / kMostVectors + 1, kShapes % kMostVectors + 1>...};
}

template <bool kIsDepthwise>
void sum_all(const IndirectSums& job) {
  static constexpr auto kLoops =
      loops_by_shape<kIsDepthwise>(std::make_integer_sequence<int, kMostRows * kMostVectors>());
  const int64_t odd_vectors = job.columns / kWidth % kMostVectors;
  const int64_t whole = job.columns - odd_vectors * kWidth;
  const auto sum_rows = [&](std::span<const OffsetPair> rows, size_t tile_rows) {
    if (rows.empty()) return;
    const auto* loops = &kLoops[(tile_rows - 1) * kMostVectors];
    if (whole > 0) loops[kMostVectors - 1](job, rows, 0, whole);
    if (odd_vectors > 0) loops[odd_vectors - 1](job, rows, whole, job.columns);
  };
  const size_t count = job.rows.size();
  const size_t odd = count % kMostRows;
  const bool shares = odd > 0 && odd < kLeastBusyRows && count > kMostRows;
  const size_t last = shares ? (odd + kMostRows) / 2 : odd;
  const size_t before_last = shares ? odd + kMostRows - last : 0;
  sum_rows(job.rows.first(count - last - before_last), kMostRows);
  sum_rows(job.rows.subspan(count - last - before_last, before_last), before_last);
  sum_rows(job.rows.last(last), last);
}

IndirectKernels functions() {
  return {kWidth, kMostVectors * kWidth, sum_all<false>, sum_all<true>};
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

IndirectKernels indirect_kernels() { return FOOTHILL_DISPATCH(functions)(); }

}  // namespace foothill
#endif
