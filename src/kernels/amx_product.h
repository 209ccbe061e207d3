// The product of packed factors in AMX's eight tiles, each of up to 16 rows of 16 words.
#pragma once

#include <algorithm>
#include <cstring>

#include "kernels/tile_product.h"

namespace foothill {

// Unit has the instructions, so that a test can put plain code in their place.
template <class Unit>
class AmxProduct {
 public:
  static constexpr int64_t kSide = 16;

  // It leaves no state in the tiles, so other users of them and switches of fiber need no care.
  static void multiply(const TileProduct& job) {
    const int64_t steps = ceil_div(job.depth, kDepthStep);
    Prefetcher prefetcher(job.upcoming,
                          ceil_div(job.rows, kBlock) * ceil_div(job.columns, kBlock) * steps);
    for (int64_t row = 0; row < job.rows; row += kBlock) {
      const int64_t rows = std::min(job.rows - row, kBlock);
      if (row == 0 || rows < kBlock) configure(rows);
      for (int64_t column = 0; column < job.columns; column += kBlock) {
        TileProduct block{.rows = rows,
                          .columns = std::min(job.columns - column, kBlock),
                          .depth = job.depth,
                          .left = job.left + row * job.left_pitch,
                          .left_pitch = job.left_pitch,
                          .right = job.right + column * steps * kRowBytes,
                          .sums = job.sums + row * job.sums_pitch + column,
                          .sums_pitch = job.sums_pitch,
                          .addend_pitch = job.addend_pitch};
        if (job.addend != nullptr) {
          block.addend = job.addend + row * job.addend_pitch + (column & job.addend_mask);
        }
        (block.columns % kSide == 0 ? multiply_whole : multiply_ragged)(block, prefetcher);
      }
    }
    Unit::release();
  }

  static constexpr TileKernels kernels() {
    return {.dtype = ACL_BF16,
            .tile_rows = kBlock,
            .panel_columns = kBlock,
            .column_step = kSide,
            .depth_step = kDepthStep,
            .best_depth = 768,
            .nanoseconds_per_product = 0.002,
            .multiply = multiply};
  }

 private:
  static constexpr int64_t kBlock = 2 * kSide;
  static constexpr int64_t kDepthStep = 2 * kSide;
  static constexpr int64_t kRowBytes = kSide * kPackedWordBytes;

  // Two tiles of each factor make four of sums, so each load serves two products.
  enum Register { kNorthWest, kNorthEast, kSouthWest, kSouthEast, kNorth, kSouth, kWest, kEast };

  static void configure(int64_t rows) {
    const auto north = static_cast<uint8_t>(std::min(rows, kSide));
    const auto south = static_cast<uint8_t>(std::max<int64_t>(rows - kSide, 1));
    Unit::configure({north, north, south, south, north, south, kSide, kSide});
  }

  template <int kTile>
  static void start_sums(const TileProduct& block, int64_t row, int64_t column) {
    if (block.addend == nullptr) return Unit::template zero<kTile>();
    Unit::template load<kTile>(block.addend + row * block.addend_pitch + column,
                               block.addend_pitch * kPackedWordBytes);
  }

  template <int kTile>
  static void store_sums(const TileProduct& block, int64_t row, int64_t column) {
    Unit::template store<kTile>(block.sums + row * block.sums_pitch + column,
                                block.sums_pitch * kPackedWordBytes);
  }

  // Loads and stores of tiles are slow if they miss the first cache.
  static void prefetch_next_sums(const TileProduct& block, int64_t step) {
    constexpr int64_t kRowsAtOnce = 4;
    const int64_t end = std::min((step + 1) * kRowsAtOnce, block.rows);
    for (int64_t row = step * kRowsAtOnce; row < end; ++row) {
      const auto start = reinterpret_cast<uintptr_t>(block.sums + row * block.sums_pitch);
      __builtin_prefetch(reinterpret_cast<const void*>(start + 2 * kRowBytes));
      __builtin_prefetch(reinterpret_cast<const void*>(start + 3 * kRowBytes));
    }
  }

  template <bool kIsTall, bool kIsWide>
  static void multiply_block(const TileProduct& block, Prefetcher& prefetcher) {
    constexpr int64_t kPanelPitch = kIsWide ? 2 * kRowBytes : kRowBytes;
    start_sums<kNorthWest>(block, 0, 0);
    if (kIsWide) start_sums<kNorthEast>(block, 0, kSide);
    if (kIsTall) start_sums<kSouthWest>(block, kSide, 0);
    if (kIsTall && kIsWide) start_sums<kSouthEast>(block, kSide, kSide);
    const std::byte* left = block.left;
    const std::byte* panel = block.right;
    const int64_t pitch = block.left_pitch;
    for (int64_t step = 0, steps = ceil_div(block.depth, kDepthStep); step < steps; ++step) {
      Unit::template load<kNorth>(left, pitch);
      Unit::template load_once<kWest>(panel, kPanelPitch);
      Unit::template add_product<kNorthWest, kNorth, kWest>();
      if (kIsWide) {
        Unit::template load_once<kEast>(panel + kRowBytes, kPanelPitch);
        Unit::template add_product<kNorthEast, kNorth, kEast>();
      }
      if (kIsTall) {
        Unit::template load<kSouth>(left + kSide * pitch, pitch);
        Unit::template add_product<kSouthWest, kSouth, kWest>();
        if (kIsWide) Unit::template add_product<kSouthEast, kSouth, kEast>();
      }
      prefetcher.step();
      prefetch_next_sums(block, step);
      left += kRowBytes;
      panel += kSide * kPanelPitch;
    }
    store_sums<kNorthWest>(block, 0, 0);
    if (kIsWide) store_sums<kNorthEast>(block, 0, kSide);
    if (kIsTall) store_sums<kSouthWest>(block, kSide, 0);
    if (kIsTall && kIsWide) store_sums<kSouthEast>(block, kSide, kSide);
  }

  static void multiply_whole(const TileProduct& block, Prefetcher& prefetcher) {
    if (block.rows > kSide) {
      if (block.columns > kSide) return multiply_block<true, true>(block, prefetcher);
      return multiply_block<true, false>(block, prefetcher);
    }
    if (block.columns > kSide) return multiply_block<false, true>(block, prefetcher);
    multiply_block<false, false>(block, prefetcher);
  }

  static void multiply_ragged(const TileProduct& block, Prefetcher& prefetcher) {
    alignas(kCacheLineBytes) float whole[kBlock * kBlock];
    const size_t bytes = block.columns * sizeof(float);
    TileProduct padded = block;
    padded.sums = whole;
    padded.sums_pitch = padded.addend_pitch = kBlock;
    if (block.addend != nullptr) {
      padded.addend = whole;
      std::fill_n(whole, block.rows * kBlock, 0.0F);
      for (int64_t row = 0; row < block.rows; ++row) {
        const void* from = block.addend + row * block.addend_pitch;
        std::memcpy(whole + row * kBlock, from, bytes);
      }
    }
    multiply_whole(padded, prefetcher);
    for (int64_t row = 0; row < block.rows; ++row) {
      void* to = block.sums + row * block.sums_pitch;
      std::memcpy(to, whole + row * kBlock, bytes);
    }
  }
};

}  // namespace foothill
