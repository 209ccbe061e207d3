#include "ops/norm/plane_sweep.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "kernels/norms.h"
#include "loops/float_or_double.h"
#include "ops/norm/plane_tiling.h"

namespace foothill {
namespace {

// The states of some neighbouring planes, and each band's sums for them.
struct HeldPlanes {
  void start(const PlaneBlock& planes, int64_t bands) {
    first = planes.first_plane;
    states.assign(planes.planes, {});
    parts.resize(bands * planes.planes);
  }

  int64_t first = 0;
  std::vector<PlaneState> states;
  std::vector<SumPair> parts;
};

template <class T>
class PlaneLoop {
 public:
  PlaneLoop(const PlaneSweep& sweep, const Task& task)
      : sweep_(sweep),
        task_(task),
        tiling_(sweep.x, sweep.by_sample, sweep.group),
        x_(tiling_.rows_of(sweep.x, kType)) {
    if (sweep.dy) dy_ = tiling_.rows_of(*sweep.dy, kType);
    if (sweep.out) out_ = tiling_.rows_of(*sweep.out, kType);
    if (sweep.summing == PlaneSumming::kMoments) {
      first_elements_ = tiling_.first_elements_of(sweep.x, kType);
    }
  }

  // Returns whether a step overflowed.
  bool run(PlaneSweep::Visit prepare, PlaneSweep::Visit settle) {
    const int64_t bands = tiling_.bands();
    const auto find_terms = [&](const PlaneBlock& planes, HeldPlanes& held, auto sum_bands) {
      held.start(planes, bands);
      prepare(held.states, held.first);
      take_centres(held);
      for (int round = 0; round < rounds(); ++round) {
        sum_bands();
        finish_sums(held);
      }
      settle(held.states, held.first);
    };
    if (bands == 1) {
      share(false, [&](const PlaneBlock& block, int64_t band, HeldPlanes& own) {
        find_terms(block, own, [&] { sum(block, band, own); });
        write(block, band, own);
      });
      return has_overflowed_;
    }
    HeldPlanes all;
    find_terms({0, tiling_.planes()}, all, [&] {
      share(false,
            [&](const PlaneBlock& block, int64_t band, HeldPlanes&) { sum(block, band, all); });
    });
    if (!out_) return has_overflowed_;
    // What was read last is the most likely to be in the cache.
    share(rounds() > 0,
          [&](const PlaneBlock& block, int64_t band, HeldPlanes&) { write(block, band, all); });
    return has_overflowed_;
  }

 private:
  enum Area { kX, kDy, kOut, kTerms, kSums, kAreas };
  static constexpr aclDataType kType = std::is_same_v<T, float> ? ACL_FLOAT : ACL_DOUBLE;
  // With a gap, so that the arrays do not evict each other.
  static constexpr int64_t kTermPitch = PlaneTiling::kMostTerms + 48;

  TileScratch new_scratch() const { return {task_, kAreas, PlaneTiling::kTileElements}; }

  // Moments are measured from each plane's first element, which is near enough to the mean for sums
  // that have twice the elements' precision. Doubles are measured again, from their mean.
  int rounds() const {
    if (sweep_.summing == PlaneSumming::kNothing) return 0;
    return first_elements_ && kType == ACL_DOUBLE ? 2 : 1;
  }

  void share(bool backwards,
             FunctionRef<void(const PlaneBlock&, int64_t band, HeldPlanes&)> visit) {
    const int64_t blocks = tiling_.blocks();
    parallel_for(blocks * tiling_.bands(), sweep_.nanoseconds(), [&](int64_t begin, int64_t end) {
      HeldPlanes own;
      const OverflowWatch watch;
      for (int64_t i = begin; i < end; ++i) {
        const auto [block, band] = tiling_.job(backwards ? begin + end - 1 - i : i);
        visit(block, band, own);
      }
      if (watch.has_overflowed()) has_overflowed_ = true;
    });
  }

  void take_centres(HeldPlanes& held) const {
    for (int64_t at = 0; first_elements_ && at < std::ssize(held.states);) {
      const int64_t count = std::min(PlaneTiling::kTileElements, std::ssize(held.states) - at);
      const T* x = first_elements_->read<T>(new_scratch(), {0, 1, held.first + at, count}, kX);
      for (int64_t i = 0; i < count; ++i) held.states[at++].mean = std::isfinite(x[i]) ? x[i] : 0;
    }
  }

  // Brings x - mean near 1, so that its product with dy is in range if dy is.
  static T scale_of(const PlaneState& plane) {
    const auto scale = static_cast<T>(plane.rstd);
    return std::isnormal(scale) ? scale : 1;
  }

  static PlaneTerms<T> terms_in(const TileScratch& scratch) {
    T* start = scratch.area<T>(kTerms);

    return {start, start + kTermPitch, start + 2 * kTermPitch, start + 3 * kTermPitch};
  }

  // Each plane gets `copies` entries in a row: one, or one for each of its columns.
  template <class Term>
  void spread(const HeldPlanes& held, const PlaneStrip& strip, int64_t copies, T* to,
              Term term) const {
    const PlaneState* planes = &held.states[strip.first_plane - held.first];
    if (copies == 1) {
      for (int64_t i = 0; i < strip.planes; ++i) to[i] = static_cast<T>(term(planes[i]));
    } else {
      for (int64_t i = 0; i < strip.planes; ++i) {
        std::fill_n(to + i * copies, copies, static_cast<T>(term(planes[i])));
      }
    }
    const int64_t entries = strip.planes * copies;
    for (int64_t i = 1; i < tiling_.rows_joined(); ++i) std::copy_n(to, entries, to + i * entries);
  }

  // Rows that will be joined must follow each other.
  template <class Element>
  NormRows<Element> in_place(const Rows& rows, const Tile& tile) const {
    auto* data = reinterpret_cast<Element*>(rows.place_of(task_, tile));
    const int64_t pitch = rows.rows().run_stride();
    if (tiling_.rows_joined() > 1 && pitch != tile.columns) return {};
    const int64_t next_tile = rows.rows().run_length() > 1 ? tile.rows * pitch : tile.columns;
    return {data, pitch, next_tile * static_cast<ptrdiff_t>(sizeof(T))};
  }

  NormRows<const T> read(const TileScratch& scratch, const Rows& rows, const Tile& tile,
                         Area area) const {
    const auto own = in_place<const T>(rows, tile);
    if (own.data != nullptr) return own;
    return {rows.read<T>(scratch, tile, area), tile.columns};
  }

  // Gives the kernel each tile of a strip, and with `writes` stores its results.
  void for_each_tile(const TileScratch& scratch, const PlaneStrip& strip, int64_t copies,
                     bool writes, FunctionRef<void(const PlaneTile<T>&)> kernel) const {
    const Tile& all = strip.elements;
    for (int64_t row = 0; row < all.rows; row += tiling_.tile_rows()) {
      const Tile tile{all.row + row, std::min(tiling_.tile_rows(), all.rows - row), all.column,
                      all.columns};
      PlaneTile<T> job{.x = read(scratch, x_, tile, kX),
                       .rows = tile.rows,
                       .planes = strip.planes * copies,
                       .length = strip.length / copies};
      if (dy_) job.dy = read(scratch, *dy_, tile, kDy);
      if (writes) job.out = in_place<T>(*out_, tile);
      const bool is_staged = writes && job.out.data == nullptr;
      if (is_staged) job.out = {scratch.area<T>(kOut), tile.columns};
      if (out_ && rounds() > 0 && tiling_.has_small_blocks()) lead_to_next_pass(job, tile, writes);
      run_joined(job, kernel);
      if (is_staged) out_->write(scratch, tile, job.out.data);
    }
  }

  // Memory would be idle while a block is in the cache. So the sums fetch the place of the block's
  // results, and writing those fetches the next block.
  void lead_to_next_pass(PlaneTile<T>& job, const Tile& tile, bool writes) const {
    if (writes) {
      job.x.lead = job.dy.lead = tiling_.block_columns() * static_cast<ptrdiff_t>(sizeof(T));
      job.out.lead = 0;
    } else {
      job.x.lead = bytes_between(job.x.data, out_->place_of(task_, tile));
    }
  }

  void run_joined(PlaneTile<T> tile, FunctionRef<void(const PlaneTile<T>&)> kernel) const {
    const int64_t joined = tiling_.rows_joined();
    if (joined == 1) return kernel(tile);
    const int64_t whole_rows = tile.rows / joined;
    const int64_t columns = tile.planes;
    const int64_t rest = tile.rows % joined * columns;
    tile.x.pitch = tile.dy.pitch = tile.out.pitch = tile.planes = joined * columns;
    tile.rows = whole_rows;
    kernel(tile);
    if (rest == 0) return;
    const auto skip = [&](auto& rows) {
      if (rows.data != nullptr) rows.data += whole_rows * rows.pitch;
    };
    skip(tile.x), skip(tile.dy), skip(tile.out);
    tile.rows = 1;
    tile.planes = rest;
    kernel(tile);
  }

  void sum(const PlaneBlock& block, int64_t band, HeldPlanes& held) const {
    const TileScratch scratch = new_scratch();
    const PlaneTerms<T> terms = terms_in(scratch);
    const PlaneSums sums{scratch.area<double>(kSums), scratch.area<double>(kSums) + kTermPitch};
    SumPair* parts = &held.parts[band * held.states.size() + block.first_plane - held.first];
    std::fill_n(parts, block.planes, SumPair());
    tiling_.for_each_strip(block, band, [&](const PlaneStrip& strip) {
      const int64_t copies = tiling_.sums_by_column() ? strip.length : 1;
      spread(held, strip, copies, terms.centre, [](const PlaneState& plane) { return plane.mean; });
      if (dy_) spread(held, strip, copies, terms.slope, scale_of);
      const int64_t entries = tiling_.rows_joined() * strip.planes * copies;
      std::fill_n(sums.plain, entries, 0);
      std::fill_n(sums.products, entries, 0);
      for_each_tile(scratch, strip, copies, false, [&](const PlaneTile<T>& tile) {
        dy_ ? kernels_.add_gradients(tile, terms, sums)
            : kernels_.add_moments(tile, terms.centre, sums);
      });
      SumPair* own = parts + (strip.first_plane - block.first_plane);
      for (int64_t first = 0; first < entries; first += strip.planes * copies) {
        for (int64_t copy = first; copy < first + copies; ++copy) {
          for (int64_t i = 0; i < strip.planes; ++i) {
            own[i] += {sums.plain[copy + i * copies], sums.products[copy + i * copies]};
          }
        }
      }
    });
  }

  void finish_sums(HeldPlanes& held) const {
    const size_t planes = held.states.size();
    for (size_t first = planes; first < held.parts.size(); first += planes) {
      for (size_t i = 0; i < planes; ++i) held.parts[i] += held.parts[first + i];
    }
    const int64_t count = sweep_.x.count() / tiling_.planes();
    for (size_t i = 0; i < planes; ++i) {
      const SumPair total = held.parts[i];
      PlaneState& plane = held.states[i];
      if (dy_) {
        plane.plain = total.plain;
        plane.products = total.products / scale_of(plane);
      } else {
        const double offset = total.plain / static_cast<double>(count);
        plane.mean += offset;
        plane.products = std::max(total.products - total.plain * offset, 0.0);
      }
    }
  }

  void write(const PlaneBlock& block, int64_t band, const HeldPlanes& held) const {
    if (!out_) return;
    const TileScratch scratch = new_scratch();
    const PlaneTerms<T> terms = terms_in(scratch);
    tiling_.for_each_strip(block, band, [&](const PlaneStrip& strip) {
      const int64_t copies = tiling_.writes_by_column() ? strip.length : 1;
      const auto take = [&](T* to, double PlaneState::*term) {
        spread(held, strip, copies, to, [term](const PlaneState& plane) { return plane.*term; });
      };
      take(terms.centre, &PlaneState::mean);
      take(terms.slope, &PlaneState::slope);
      take(terms.shift, &PlaneState::shift);
      if (dy_) take(terms.gain, &PlaneState::gain);
      for_each_tile(scratch, strip, copies, true,
                    [&](const PlaneTile<T>& tile) { kernels_.write_planes(tile, terms); });
    });
  }

  const PlaneSweep& sweep_;
  const Task& task_;
  PlaneTiling tiling_;
  NormKernels<T> kernels_ = norm_kernels<T>();
  Rows x_;
  std::optional<Rows> dy_;
  std::optional<Rows> out_;
  std::optional<Rows> first_elements_;
  std::atomic<bool> has_overflowed_ = false;
};

}  // namespace

double PlaneSweep::nanoseconds() const {
  return static_cast<double>(x.count()) * (summing == PlaneSumming::kNothing ? 0.15 : 0.3);
}

void PlaneSweep::run(const Task& task, Visit prepare, Visit settle) const {
  if (x.count() == 0) {
    std::vector<PlaneState> channels(x.dims[1]);
    prepare(channels, 0);
    return settle(channels, 0);
  }
  if (!in_double &&
      float_or_double({&x, dy ? &*dy : nullptr, out ? &*out : nullptr}) == ACL_FLOAT) {
    const bool has_overflowed = PlaneLoop<float>(*this, task).run(prepare, settle);
    // Only gradients are summed in float32, where a part may overflow although the whole fits.
    if (!has_overflowed || summing != PlaneSumming::kGradients) return;
  }
  PlaneLoop<double>(*this, task).run(prepare, settle);
}

}  // namespace foothill
