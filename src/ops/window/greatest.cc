#include "ops/window/greatest.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/window/pooling_bands.h"

namespace foothill {
namespace {

// Writes the places that have been found, for any run of windows in a plane.
class PlaceWriter {
 public:
  PlaceWriter(const PoolingShape& shape, const Operand& indices)
      : are_bytes_(indices.dtype == ACL_INT8),
        by_planes_(Rows::along_last_axes(indices, shape.axes, are_bytes_ ? ACL_INT8 : ACL_INT32)),
        by_windows_(planes_as_columns(shape, indices, are_bytes_ ? ACL_INT8 : ACL_INT32)) {}

  // The tile has a row for each plane.
  void write(const TileScratch& scratch, Tile tile, const void* places) const {
    if (are_bytes_) {
      tile.column *= sizeof(int32_t);
      tile.columns *= sizeof(int32_t);
    }
    by_planes_.write(scratch, tile, places);
  }

  // The places are in the band's free area, in the layout of its results.
  void write(const PoolingBand& band) const {
    const Tile& tile = band.results;
    auto* places = band.scratch.area<std::byte>(PoolingBand::kFreeArea);
    if (!are_bytes_) return by_windows_.write(band.scratch, tile, places);
    auto* planes = band.scratch.area<std::byte>(PoolingBand::kSourceArea);
    copy_plane_kernel(32)({planes, 0, 1, tile.rows}, {places, 0, tile.columns, 1}, tile.rows,
                          tile.columns);
    write(band.scratch, {tile.column, tile.columns, tile.row, tile.rows}, planes);
  }

 private:
  bool are_bytes_;
  Rows by_planes_;
  Rows by_windows_;
};

// `lowest` is the result of a window that holds only padding.
template <class T>
RowRule greatest_of(T lowest) {
  return [=](const Pooling& pooling, const PoolingScratch& scratch, int64_t row) {
    const auto greater = [](T greatest, T value) {
      return value > greatest || std::isnan(value) ? value : greatest;
    };
    const T* columns =
        pooling.merge_lines<T>(scratch, pooling.place_of_pooled(row), lowest, greater);
    const int64_t step = pooling.across.dilation;
    T* results = scratch.area<T>(2);
    std::ranges::transform(scratch.windows, results, [&](Places window) {
      T greatest = lowest;
      for (int64_t x = window.first; x < window.end; x += step)
        greatest = greater(greatest, columns[x]);
      return greatest;
    });
    return results;
  };
}

// The greatest element of each column of the windows' lines, and its place in the plane.
template <class T>
struct ColumnWinners {
  T* __restrict values;
  int32_t* __restrict places;

  // Each line comes after the ones before.
  void challenge(const T* __restrict line, int32_t start, int32_t width) const {
    for (int32_t x = 0; x < width; ++x) {
      const int32_t wins = -static_cast<int32_t>(line[x] > values[x]) |
                           -static_cast<int32_t>(std::isnan(line[x])) |
                           -static_cast<int32_t>(places[x] == kNoPlace);
      values[x] = wins != 0 ? line[x] : values[x];
      places[x] = ((start + x) & wins) | (places[x] & ~wins);
    }
  }

  // Of two columns, the one that a search of the window, line by line, would end with. The outcome
  // cannot be predicted, so it is computed without a branch.
  int64_t better(int64_t left, int64_t right) const {
    const bool is_earlier = places[right] < places[left];
    if (std::isunordered(values[left], values[right])) [[unlikely]] {
      return std::isnan(values[right]) && !(std::isnan(values[left]) && is_earlier) ? right : left;
    }
    const int64_t wins = int64_t{values[right] > values[left]} |
                         (int64_t{values[right] >= values[left]} & int64_t{is_earlier});
    return left + ((right - left) & -wins);
  }
};

template <class T>
RowRule greatest_with_places(T lowest, const PlaceWriter& indices) {
  return [=](const Pooling& pooling, const PoolingScratch& scratch, int64_t row) {
    const auto width = static_cast<int32_t>(pooling.across.input);
    const ColumnWinners<T> columns{scratch.area<T>(1), scratch.area<int32_t>(2)};
    std::fill_n(columns.values, width, lowest);
    std::fill_n(columns.places, width, kNoPlace);
    pooling.for_each_line<T>(scratch, pooling.place_of_pooled(row),
                             [&](int64_t line, const T* values) {
                               columns.challenge(values, static_cast<int32_t>(line * width), width);
                             });
    const int64_t step = pooling.across.dilation;
    T* results = scratch.area<T>(0);
    auto* places = scratch.area<int32_t>(3);
    for (int64_t i = 0; i < std::ssize(scratch.windows); ++i) {
      const auto [first, end] = scratch.windows[i];
      int64_t best = first;
      for (int64_t x = first + step; x < end; x += step) best = columns.better(best, x);
      results[i] = first < end ? columns.values[best] : lowest;
      places[i] = first < end ? columns.places[best] : kNoPlace;
    }
    const int64_t lines = pooling.depth.output * pooling.down.output;
    const int64_t windows = pooling.across.output;
    indices.write(scratch, {row / lines, 1, row % lines * windows, windows}, places);
    return results;
  };
}

// `rule_from` takes the lowest value of `dtype`, in the type that the pooling computes in.
template <class RuleFrom>
Work pool_from_lowest(const Pooling& pooling, aclDataType dtype, const RuleFrom& rule_from) {
  const auto pool = [&](auto lowest) {
    return for_each_row(pooling, &Pooling::pooled, rule_from(lowest));
  };
  if (pooling.computes_in == ACL_FLOAT) return pool(-std::numeric_limits<float>::infinity());
  if (pooling.computes_in == ACL_DOUBLE) return pool(-std::numeric_limits<double>::infinity());
  return pool(dtype == ACL_UINT8 ? int64_t{0} : INT64_MIN >> (64 - bits_of(dtype)));
}

Work pool_in_bands(const PoolingShape& shape, const Operand& self, const Operand& out,
                   const std::optional<PlaceWriter>& indices, Work by_rows) {
  const BandRule rule = [indices, greatest = pooling_kernels().greatest](const PoolingBand& band) {
    greatest(band.lanes, band.scratch.area<int32_t>(PoolingBand::kFreeArea));
    if (indices) indices->write(band);
  };
  return for_each_band(
      shape, {self, out, false}, [rule] { return BandRule(rule); }, std::move(by_rows));
}

}  // namespace

Work pool_greatest(const PoolingShape& shape, const Operand& self, const Operand& out) {
  const auto rule_from = [](auto lowest) { return greatest_of(lowest); };
  return pool_in_bands(shape, self, out, std::nullopt,
                       pool_from_lowest({shape, self, out}, self.dtype, rule_from));
}

Work pool_greatest_with_indices(const PoolingShape& shape, const Operand& self, const Operand& out,
                                const Operand& indices) {
  constexpr int64_t kMostPlaces = std::numeric_limits<int32_t>::max();
  if (self.count() > 0 &&
      Rows::along_last_axes(self, shape.axes, self.dtype).columns().count() > kMostPlaces) {
    refuse("self has shape {}, but a channel may have at most {} elements", list_text(self.shape()),
           kMostPlaces);
  }
  const PlaceWriter places(shape, indices);
  const auto rule_from = [&](auto lowest) { return greatest_with_places(lowest, places); };
  return pool_in_bands(shape, self, out, places,
                       pool_from_lowest({shape, self, out}, self.dtype, rule_from));
}

}  // namespace foothill
