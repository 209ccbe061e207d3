// Gives the kernels the strips of a sweep, a tile at a time. Tensors that are all FLOAT, all DOUBLE
// or all BF16 are used where they lie, and others pass through the thread's scratch memory.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <type_traits>

#include "kernels/plane_norms.h"
#include "ops/norm/plane_sweep.h"
#include "ops/norm/plane_tiling.h"

namespace foothill {

template <class T>
class PlaneStrips {
 public:
  static constexpr aclDataType kType = std::is_same_v<T, float> ? ACL_FLOAT : ACL_DOUBLE;

  PlaneStrips(const PlaneSweep& sweep, const PlaneTiling& tiling, const Task& task)
      : sweep_(sweep), tiling_(tiling), task_(task), x_(tiling.rows_of(sweep.x, dtype_)) {
    if (sweep.dy) dy_ = tiling.rows_of(*sweep.dy, dtype_);
    if (sweep.out) out_ = tiling.rows_of(*sweep.out, dtype_);
  }

  // An area is sized for elements that are twice as wide as doubles.
  TileScratch scratch() const { return {task_, kAreas, PlaneTiling::kTileElements / 2}; }

  // If not, moments are measured from 0.
  bool takes_centres() const { return dy_ || dtype_ != ACL_BF16; }

  // Adds to the sums of the strip's planes: of the gradients if there is a dy, and else of the
  // moments. Any plane of a group may be given the moments of the others.
  void sum(const PlaneStrip& strip, const PlaneTerms<T>& terms, PlaneSums totals) const {
    const TileScratch own = scratch();
    Entries entries{strip, tiling_.sums_by_column() ? strip.length : 1, tiling_.rows_joined()};
    if (!dy_ && !tiling_.sums_by_column() && strip.planes % sweep_.group == 0 &&
        strip.first_plane % sweep_.group == 0) {
      entries.step = sweep_.group;
    }
    const PlaneTerms<T> spread{
        takes_centres() ? spread_out(own, entries, terms.centre, 0) : nullptr,
        dy_ ? spread_out(own, entries, terms.slope, 1) : nullptr, nullptr, nullptr};
    // The totals of bands lie beside those of other threads.
    const bool adds_to_totals = entries.are_planes() && tiling_.bands() == 1;
    PlaneSums sums = totals;
    if (!adds_to_totals) {
      sums = {own.area<double>(kSums), own.area<double>(kSums) + kTermPitch};
      std::fill_n(sums.plain, entries.count(), 0);
      std::fill_n(sums.products, entries.count(), 0);
    }
    for_each_tile(own, entries, false, [&](const PlaneTile& tile) {
      dy_ ? kernels_.add_gradients(tile, spread, sums)
          : kernels_.add_moments(tile, spread.centre, sums);
    });
    if (adds_to_totals) return;
    gather(entries, sums.plain, totals.plain);
    gather(entries, sums.products, totals.products);
  }

  void write(const PlaneStrip& strip, const PlaneTerms<T>& terms) const {
    const TileScratch own = scratch();
    const Entries entries{strip, tiling_.writes_by_column() ? strip.length : 1,
                          tiling_.rows_joined()};
    const PlaneTerms<T> spread{spread_out(own, entries, terms.centre, 0),
                               spread_out(own, entries, terms.slope, 1),
                               spread_out(own, entries, terms.shift, 2),
                               dy_ ? spread_out(own, entries, terms.gain, 3) : nullptr};
    for_each_tile(own, entries, true, [&](const PlaneTile& tile) { kernels_.write(tile, spread); });
  }

 private:
  enum Area { kX, kDy, kOut, kTerms, kSums, kAreas };
  // With a gap, so that the arrays do not evict each other.
  static constexpr int64_t kTermPitch = PlaneTiling::kMostTerms + 48;

  // What the kernels take for planes, and so have terms and sums for.
  struct Entries {
    const PlaneStrip& strip;
    int64_t copies;    // A plane's columns, if each of those has an entry.
    int64_t joined;    // The rows that are taken as one.
    int64_t step = 1;  // The neighbouring planes that are taken as one.

    bool are_planes() const { return copies == 1 && joined == 1 && step == 1; }
    int64_t in_row() const { return strip.planes / step * copies; }
    int64_t count() const { return in_row() * joined; }
  };

  static aclDataType tile_dtype(const PlaneSweep& sweep) {
    const auto is_bf16 = [](const std::optional<Operand>& each) {
      return !each || each->dtype == ACL_BF16;
    };
    const bool are_all = sweep.x.dtype == ACL_BF16 && is_bf16(sweep.dy) && is_bf16(sweep.out);
    return kType == ACL_FLOAT && are_all ? ACL_BF16 : kType;
  }

  static T* spread_out(const TileScratch& own, const Entries& entries, T* terms, int place) {
    if (entries.are_planes()) return terms;
    T* all = own.area<T>(kTerms) + place * kTermPitch;
    const int64_t in_row = entries.in_row();
    for (int64_t at = 0; at < in_row; at += entries.copies, terms += entries.step) {
      std::fill_n(all + at, entries.copies, *terms);
    }
    for (int64_t i = 1; i < entries.joined; ++i) std::copy_n(all, in_row, all + i * in_row);
    return all;
  }

  static void gather(const Entries& entries, const double* sums, double* totals) {
    const int64_t planes = entries.strip.planes / entries.step;
    if (entries.are_planes()) {
      std::transform(totals, totals + planes, sums, totals, std::plus<>());
      return;
    }
    for (int64_t row = 0; row < entries.joined; ++row, sums += planes * entries.copies) {
      for (int64_t copy = 0; copy < entries.copies; ++copy) {
        for (int64_t i = 0; i < planes; ++i)
          totals[i * entries.step] += sums[i * entries.copies + copy];
      }
    }
  }

  // Null if the kernels cannot use the tile where it lies. Rows that are joined must follow each
  // other.
  template <class Void>
  PlaneRows<Void> in_place(const Rows& rows, const Tile& tile) const {
    // The processor finds a long run by itself, but not the next of several short ones.
    constexpr int64_t kLongRunBytes = 4 << 10;
    constexpr int64_t kLeadInRun = 512;
    const int64_t pitch = tile.rows > 1 ? rows.rows().run_stride() : tile.columns;
    if (tiling_.rows_joined() > 1 && pitch != tile.columns) return {};
    const bool has_short_runs = pitch != tile.columns && tile.columns * bytes_ < kLongRunBytes;
    return {rows.place_of(task_, tile), pitch, has_short_runs ? pitch * bytes_ : kLeadInRun};
  }

  PlaneRows<const void> read(const TileScratch& own, const Rows& rows, const Tile& tile,
                             Area area) const {
    const auto direct = in_place<const void>(rows, tile);
    if (direct.data != nullptr) return direct;
    return {rows.read<std::byte>(own, tile, area), tile.columns};
  }

  // With `writes`, it also stores the kernel's results.
  void for_each_tile(const TileScratch& own, const Entries& entries, bool writes,
                     FunctionRef<void(const PlaneTile&)> kernel) const {
    const Tile& all = entries.strip.elements;
    for (int64_t row = 0; row < all.rows; row += tiling_.tile_rows()) {
      const Tile tile{all.row + row, std::min(tiling_.tile_rows(), all.rows - row), all.column,
                      all.columns};
      PlaneTile job{.x = read(own, x_, tile, kX),
                    .rows = tile.rows,
                    .planes = entries.in_row(),
                    .length = all.columns / entries.in_row()};
      if (dy_) job.dy = read(own, *dy_, tile, kDy);
      if (writes) job.out = in_place<void>(*out_, tile);
      const bool is_staged = writes && job.out.data == nullptr;
      if (is_staged) job.out = {own.area<T>(kOut), tile.columns};
      entries.joined == 1 ? kernel(job) : run_joined(job, entries.joined, kernel);
      if (is_staged) out_->write(own, tile, job.out.data);
    }
  }

  void run_joined(PlaneTile tile, int64_t joined,
                  FunctionRef<void(const PlaneTile&)> kernel) const {
    const int64_t rest = tile.rows % joined * tile.planes;
    tile.x.pitch = tile.dy.pitch = tile.out.pitch = tile.planes = joined * tile.planes;
    tile.rows /= joined;
    kernel(tile);
    if (rest == 0) return;
    // As rows of bytes, these are the rows that have been done.
    const int64_t done = tile.rows * bytes_;
    tile.x.data = tile.x.row<const std::byte>(done);
    if (tile.dy.data != nullptr) tile.dy.data = tile.dy.row<const std::byte>(done);
    if (tile.out.data != nullptr) tile.out.data = tile.out.row<std::byte>(done);
    tile.rows = 1;
    tile.planes = rest;
    kernel(tile);
  }

  const PlaneSweep& sweep_;
  const PlaneTiling& tiling_;
  const Task& task_;
  aclDataType dtype_ = tile_dtype(sweep_);
  int64_t bytes_ = bytes_of(dtype_);
  PlaneKernels<T> kernels_ = plane_kernels<T>(dtype_);
  Rows x_;
  std::optional<Rows> dy_;
  std::optional<Rows> out_;
};

}  // namespace foothill
