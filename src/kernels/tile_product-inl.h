// The product of packed factors in vector registers, for any instruction that adds the product of
// two words to a float. Included once for each SIMD target.
#if defined(FOOTHILL_KERNELS_TILE_PRODUCT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_TILE_PRODUCT_INL_H_
#undef FOOTHILL_KERNELS_TILE_PRODUCT_INL_H_
#else
#define FOOTHILL_KERNELS_TILE_PRODUCT_INL_H_
#endif

#include <utility>

#include "kernels/tile_product.h"
#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// Instruction has kPerWord, the elements in a word, and add(sums, left words, right words).
template <class Instruction>
class RegisterTiles {
 public:
  // A tile's sums, a row of the panel and one word of the left factor fill the registers.
  static constexpr int kMostRows = 6;
  static constexpr int kMostVectors = HWY_TARGET == HWY_AVX2 ? 2 : 4;
  static constexpr int64_t kWidth = kLanes;
  static constexpr int64_t kPanel = kMostVectors * kWidth;

  // A tile's rows stay in the first cache while the panels stream past them.
  static void multiply(const TileProduct& job) {
    static constexpr auto kKernels =
        kernels(std::make_integer_sequence<int, kMostRows * kMostVectors>());
    const int64_t words = ceil_div(job.depth, Instruction::kPerWord);
    Prefetcher prefetcher(job.upcoming, ceil_div<int64_t>(job.rows, kMostRows) *
                                            ceil_div(job.columns, kPanel) *
                                            ceil_div(words, kWordsPerPrefetch));
    for (int64_t row = 0, rows = 0; row < job.rows; row += rows) {
      // A tile of very few rows would wait for its own sums, so the last two are made equal.
      const int64_t rest = job.rows - row;
      rows = rest <= kMostRows ? rest : rest < 2 * kMostRows - 2 ? rest / 2 : kMostRows;
      const std::byte* left = job.left + row * job.left_pitch;
      for (int64_t column = 0; column < job.columns; column += kPanel) {
        const int64_t columns = std::min(job.columns - column, kPanel);
        const Kernel kernel = kKernels[(rows - 1) * kMostVectors + (columns - 1) / kWidth];
        const std::byte* panel = job.right + column * words * kPackedWordBytes;
        const Sums sums{job.sums + row * job.sums_pitch + column, job.sums_pitch,
                        job.addend == nullptr
                            ? nullptr
                            : job.addend + row * job.addend_pitch + (column & job.addend_mask),
                        job.addend_pitch};
        if (columns % kWidth == 0) {
          kernel(left, job.left_pitch, panel, words, sums, prefetcher);
        } else {
          float whole[kMostRows * kPanel];
          kernel(left, job.left_pitch, panel, words, {whole, kPanel, nullptr, 0}, prefetcher);
          store_ragged(whole, rows, columns, sums);
        }
      }
    }
  }

 private:
  static constexpr int64_t kWordsPerPrefetch = 32;
  static constexpr int64_t kVectorBytes = kWidth * kPackedWordBytes;

  struct Sums {
    float* data;
    int64_t pitch;
    const float* addend;
    int64_t addend_pitch;
  };
  using Kernel = void (*)(const std::byte*, int64_t, const std::byte*, int64_t, const Sums&,
                          Prefetcher&);

  template <int... kIndex>
  static constexpr std::array<Kernel, sizeof...(kIndex)> kernels(
      std::integer_sequence<int, kIndex...> /*indices*/) {
    return {multiply_tile<kIndex / kMostVectors + 1, kIndex % kMostVectors + 1>...};
  }

  template <int kRows, int kVectors>
  static void multiply_tile(const std::byte* left, int64_t pitch, const std::byte* panel,
                            int64_t words, const Sums& out, Prefetcher& prefetcher) {
    constexpr size_t kStepBytes = kVectors * kVectorBytes;
    const Floats d;
    VFloat sums[kRows][kVectors];
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
      prefetch<kStepBytes + kCacheLineBytes>(
          reinterpret_cast<const std::byte*>(out.data + row * out.pitch), 0);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) sums[row][v] = hn::Zero(d);
    }
    for (; words > 0; words -= kWordsPerPrefetch) {
      prefetcher.step();
      const std::byte* const end = left + std::min(words, kWordsPerPrefetch) * kPackedWordBytes;
#pragma GCC unroll 2
      for (; left != end; left += kPackedWordBytes, panel += kStepBytes) {
        VFloat across[kVectors];
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v) across[v] = load(d, panel + v * kVectorBytes);
        // The processor's own prefetching keeps up with one cache line a step.
        if constexpr (kStepBytes > kCacheLineBytes) prefetch<kStepBytes>(panel, 4 * kStepBytes);
#pragma GCC unroll 8
        for (int row = 0; row < kRows; ++row) {
          const VFloat word = hn::Set(d, load_unaligned<float>(left + row * pitch));
#pragma GCC unroll 4
          for (int v = 0; v < kVectors; ++v) {
            sums[row][v] = Instruction::add(sums[row][v], word, across[v]);
          }
        }
      }
    }
    const Sums to = out;
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        VFloat sum = sums[row][v];
        if (to.addend != nullptr) {
          sum = sum + load(d, reinterpret_cast<const std::byte*>(to.addend + row * to.addend_pitch +
                                                                 v * kWidth));
        }
        store(sum, reinterpret_cast<std::byte*>(to.data + row * to.pitch + v * kWidth));
      }
    }
  }

  // In ever shorter vectors.
  template <class D>
  static HWY_INLINE void store_rest(D d, const float* from, const float* addend, float* to,
                                    int64_t count) {
    constexpr int64_t kStep = hn::MaxLanes(D());
    int64_t i = 0;
    for (; i + kStep <= count; i += kStep) {
      auto sum = hn::LoadU(d, from + i);
      if (addend != nullptr) sum = sum + load(d, reinterpret_cast<const std::byte*>(addend + i));
      store(sum, reinterpret_cast<std::byte*>(to + i));
    }
    if constexpr (kStep > 1) {
      store_rest(hn::Half<D>(), from + i, addend == nullptr ? nullptr : addend + i, to + i,
                 count - i);
    }
  }

  static void store_ragged(const float* whole, int64_t rows, int64_t columns, Sums to) {
    for (int64_t row = 0; row < rows; ++row) {
      store_rest(Floats(), whole + row * kPanel,
                 to.addend == nullptr ? nullptr : to.addend + row * to.addend_pitch,
                 to.data + row * to.pitch, columns);
    }
  }
};

template <class Instruction>
constexpr TileKernels register_tile_kernels() {
  using Tiles = RegisterTiles<Instruction>;
  return {.dtype = Instruction::kPerWord == 1 ? ACL_FLOAT : ACL_BF16,
          .tile_rows = Tiles::kMostRows,
          .panel_columns = Tiles::kPanel,
          .column_step = Tiles::kWidth,
          .depth_step = Instruction::kPerWord,
          .best_depth = 384 * Instruction::kPerWord,
          .nanoseconds_per_product = 0.18 / (Tiles::kWidth * Instruction::kPerWord),
          .multiply = Tiles::multiply};
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
