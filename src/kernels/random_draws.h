// Random numbers from Philox4x32-10. Any part of a stream can be made without those before it.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace foothill {

// The seed is Philox's key. The offset is the high half of its counter, so no two streams overlap.
struct RandomStream {
  uint64_t seed = 0;
  uint64_t offset = 0;
};

// A block of Philox is two draws of 64 bits. The kernels take them in groups of this many.
constexpr int64_t kDrawGroup = 16;
// A bit of a dropout mask takes half a draw.
constexpr int64_t kKeepBitGroup = 2 * kDrawGroup;

// From 0 up to 1, in steps of 2^-52.
inline double fraction_of(uint64_t draw) {
  return std::bit_cast<double>(draw >> 12 | std::bit_cast<uint64_t>(1.0)) - 1;
}

// For a probability from 0 to 1.
inline uint64_t drop_threshold(double probability) {
  return static_cast<uint64_t>(std::ldexp(probability, 32));
}

struct RandomKernels {
  void (*draw)(RandomStream stream, int64_t first_group, int64_t groups, uint64_t* draws);
  // Standard normal values by Box and Muller's method, two from each two draws.
  void (*to_normal)(const uint64_t* draws, int64_t groups, double* values);
  // A bit for each 32 bits of the stream, lowest first: 1 unless they are below the threshold.
  void (*keep_bits)(RandomStream stream, int64_t first_group, int64_t groups, uint64_t threshold,
                    uint8_t* bits);
};

RandomKernels random_kernels();

}  // namespace foothill
