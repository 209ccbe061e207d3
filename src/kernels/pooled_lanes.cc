#include "kernels/pooled_lanes.h"

#include <limits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pooled_lanes.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int64_t kWidth = kLanes;
constexpr int kLeastVectors = kLanes == 1 ? 1 : kPooledLanes / kLanes;

#define FOOTHILL_EACH_VECTOR(v) _Pragma("GCC unroll 4") for (int v = 0; v < kVectors; ++v)

template <class Codec>
HWY_INLINE VFloat vector_at(const std::byte* row, int vector) {
  return Codec::load(row + vector * kWidth * Codec::kBytes);
}

// A reducer is made with its window's first place, and is then given one line after another, whose
// places are `pitch` bytes apart.

// Each line is summed by itself, which keeps the sums of large windows accurate.
template <int kCount>
struct Sum {
  static constexpr int kVectors = kCount;

  VFloat totals[kVectors];

  HWY_INLINE explicit Sum(int64_t /*first_place*/) {
    FOOTHILL_EACH_VECTOR(v) totals[v] = hn::Zero(Floats());
  }

  template <class Codec>
  HWY_INLINE void add(const std::byte* from, int64_t pitch, WindowPlaces places, int64_t step) {
    VFloat sums[kVectors];
    FOOTHILL_EACH_VECTOR(v) sums[v] = vector_at<Codec>(from, v);
    for (int64_t place = places.first + step; place < places.end; place += step) {
      from += pitch;
      FOOTHILL_EACH_VECTOR(v) sums[v] += vector_at<Codec>(from, v);
    }
    FOOTHILL_EACH_VECTOR(v) totals[v] += sums[v];
  }
};

template <int kCount>
struct Greatest {
  static constexpr int kVectors = kCount;

  VFloat values[kVectors];
  VFloat places[kVectors];  // Integers, as floats of the same bits.

  static HWY_INLINE VFloat all_at(int64_t place) {
    return hn::BitCast(Floats(), hn::Set(Ints(), static_cast<int32_t>(place)));
  }

  HWY_INLINE explicit Greatest(int64_t first_place) {
    FOOTHILL_EACH_VECTOR(v) {
      values[v] = hn::Set(Floats(), -std::numeric_limits<float>::infinity());
      places[v] = all_at(first_place);
    }
  }

  template <class Codec>
  HWY_INLINE void add(const std::byte* from, int64_t pitch, WindowPlaces line, int64_t step) {
    for (int64_t place = line.first, at = 0; place < line.end; place += step, at += pitch) {
      const VFloat here = all_at(place);
      FOOTHILL_EACH_VECTOR(v) {
        const VFloat value = vector_at<Codec>(from + at, v);
        const auto wins = hn::Or(value > values[v], hn::IsNaN(value));
        values[v] = hn::IfThenElse(wins, value, values[v]);
        places[v] = hn::IfThenElse(wins, here, places[v]);
      }
    }
  }
};

// Calls finish(the reducer, its row, its first element) in the order of the results.
template <class Reducer, class Codec, class Finish>
HWY_INLINE void reduce_windows(const PooledLanes& given, const Finish& finish) {
  const PooledLanes job = given;
  const auto [layer_step, line_step, step] = job.steps;
  const auto* source = static_cast<const std::byte*>(job.source);
  constexpr int64_t kBytes = Codec::kBytes;
  int64_t row = 0;
  for (const WindowPlaces layers : job.windows[0]) {
    for (const WindowPlaces lines : job.windows[1]) {
      const bool has_lines = layers.first < layers.end && lines.first < lines.end;
      const int64_t corner = (layers.first * job.height + lines.first) * job.width;
      for (const WindowPlaces columns : job.windows[2]) {
        const bool is_empty = !has_lines || columns.first >= columns.end;
        for (int64_t plane = 0; plane < job.planes; plane += Reducer::kVectors * kWidth) {
          Reducer reducer(is_empty ? -1 : corner + columns.first);
          for (int64_t z = layers.first; z < layers.end && !is_empty; z += layer_step) {
            for (int64_t y = lines.first; y < lines.end; y += line_step) {
              const int64_t start = (z * job.height + y) * job.width;
              const WindowPlaces line{start + columns.first, start + columns.end};
              const int64_t first = (line.first - job.first_place) * job.planes + plane;
              reducer.template add<Codec>(source + first * kBytes, step * job.planes * kBytes, line,
                                          step);
            }
          }
          finish(reducer, row, row * job.planes + plane);
        }
        ++row;
      }
    }
  }
}

struct StoreSums {
  float* results;
  const float* divisors;

  template <int kVectors>
  HWY_INLINE void operator()(const Sum<kVectors>& sum, int64_t row, int64_t at) const {
    FOOTHILL_EACH_VECTOR(v) {
      const VFloat total = sum.totals[v];
      hn::StoreU(divisors != nullptr ? total / hn::Set(Floats(), divisors[row]) : total, Floats(),
                 results + at + v * kWidth);
    }
  }
};

struct StoreGreatest {
  float* results;
  int32_t* places;

  template <int kVectors>
  HWY_INLINE void operator()(const Greatest<kVectors>& greatest, int64_t /*row*/,
                             int64_t at) const {
    FOOTHILL_EACH_VECTOR(v) {
      hn::StoreU(greatest.values[v], Floats(), results + at + v * kWidth);
      hn::StoreU(hn::BitCast(Ints(), greatest.places[v]), Ints(), places + at + v * kWidth);
    }
  }
};

// With many planes, more vectors share the work of walking through a window.
template <template <int> class Reducer, class Codec, class Finish>
void reduce_from(const PooledLanes& job, const Finish& finish) {
  constexpr int kMostVectors = 4;
  if (job.planes % (kMostVectors * kWidth) == 0)
    return reduce_windows<Reducer<kMostVectors>, Codec>(job, finish);
  reduce_windows<Reducer<kLeastVectors>, Codec>(job, finish);
}

template <template <int> class Reducer, class Finish>
void reduce(const PooledLanes& job, const Finish& finish) {
  job.source_dtype == ACL_BF16 ? reduce_from<Reducer, BFloat16>(job, finish)
                               : reduce_from<Reducer, Float32>(job, finish);
}

void sum(const PooledLanes& job, const float* divisors) {
  reduce<Sum>(job, StoreSums{job.results, divisors});
}

void greatest(const PooledLanes& job, int32_t* places) {
  reduce<Greatest>(job, StoreGreatest{job.results, places});
}

void divide_rows(const float* from, int64_t rows, int64_t planes, const float* divisors,
                 float* to) {
  for (int64_t row = 0; row < rows; ++row) {
    const VFloat divisor = hn::Set(Floats(), divisors[row]);
    for (int64_t at = row * planes; at < (row + 1) * planes; at += kWidth) {
      hn::StoreU(hn::LoadU(Floats(), from + at) / divisor, Floats(), to + at);
    }
  }
}

PoolingKernels functions() { return {sum, greatest, divide_rows}; }

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

PoolingKernels pooling_kernels() { return FOOTHILL_DISPATCH(functions)(); }

}  // namespace foothill
#endif
