#include "ops/norm/plane_sweep.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <vector>

#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "loops/float_or_double.h"
#include "ops/norm/plane_strips.h"

namespace foothill {
namespace {

// The states of some neighbouring planes. Their terms and each band's sums are arrays of their own,
// since other threads may use those.
template <class T>
class HeldPlanes {
 public:
  void start(const PlaneBlock& planes, int64_t bands) {
    first_ = planes.first_plane;
    count_ = planes.planes;
    bands_ = bands;
    states_.assign(count_, {});
    terms_.resize(4 * count_);
    sums_.resize(2 * bands * count_);
  }

  int64_t first() const { return first_; }
  std::span<PlaneState> states() { return states_; }

  PlaneTerms<T> terms_from(int64_t plane) {
    T* start = &terms_[plane - first_];
    return {start, start + count_, start + 2 * count_, start + 3 * count_};
  }

  PlaneSums sums_from(int64_t band, int64_t plane) {
    double* start = &sums_[2 * band * count_ + plane - first_];
    return {start, start + count_};
  }

  void set_terms_for_sums() {
    const PlaneTerms<T> terms = terms_from(first_);
    for (int64_t i = 0; i < count_; ++i) {
      terms.centre[i] = static_cast<T>(states_[i].mean);
      // It brings x - mean near 1, so that its product with dy is in range if dy is.
      const auto scale = static_cast<T>(states_[i].rstd);
      terms.slope[i] = std::isnormal(scale) ? scale : 1;
    }
  }

  void set_terms_for_results() {
    const PlaneTerms<T> terms = terms_from(first_);
    for (int64_t i = 0; i < count_; ++i) {
      terms.centre[i] = static_cast<T>(states_[i].mean);
      terms.slope[i] = static_cast<T>(states_[i].slope);
      terms.shift[i] = static_cast<T>(states_[i].shift);
      terms.gain[i] = static_cast<T>(states_[i].gain);
    }
  }

  void finish_gradients() {
    const PlaneSums sums = add_bands();
    const T* scales = terms_from(first_).slope;
    for (int64_t i = 0; i < count_; ++i) {
      states_[i].plain = sums.plain[i];
      states_[i].products = sums.products[i] / scales[i];
    }
  }

  // Each group has `group` planes, and `size` elements in all.
  void finish_moments(int64_t group, double size) {
    const PlaneSums sums = add_bands();
    for (int64_t first = 0; first < count_; first += group) {
      double plain = 0;
      double squares = 0;
      for (int64_t i = first; i < first + group; ++i)
        plain += sums.plain[i], squares += sums.products[i];
      const double offset = plain / size;
      states_[first].products = std::max(squares - plain * offset, 0.0);
      for (int64_t i = first; i < first + group; ++i) states_[i].mean += offset;
    }
  }

 private:
  PlaneSums add_bands() {
    double* totals = sums_.data();
    for (int64_t band = 1; band < bands_; ++band) {
      std::transform(totals, totals + 2 * count_, totals + 2 * band * count_, totals,
                     std::plus<>());
    }
    return sums_from(0, first_);
  }

  int64_t first_ = 0;
  int64_t count_ = 0;
  int64_t bands_ = 0;
  std::vector<PlaneState> states_;
  std::vector<T> terms_;
  std::vector<double> sums_;
};

template <class T>
class PlaneLoop {
 public:
  PlaneLoop(const PlaneSweep& sweep, const Task& task)
      : sweep_(sweep),
        tiling_(sweep.x, sweep.by_sample, sweep.group),
        strips_(sweep, tiling_, task) {
    if (sweep.summing == PlaneSumming::kMoments) {
      first_elements_ = tiling_.first_elements_of(sweep.x, PlaneStrips<T>::kType);
    }
  }

  // Returns whether a step overflowed.
  bool run(PlaneSweep::Visit prepare, PlaneSweep::Visit settle) {
    const auto find_terms = [&](const PlaneBlock& planes, Held& held,
                                FunctionRef<void()> sum_bands) {
      held.start(planes, tiling_.bands());
      prepare(held.states(), held.first());
      if (first_elements_) take_centres(held);
      for (int round = 0; round < rounds(); ++round) {
        held.set_terms_for_sums();
        sum_bands();
        const int64_t size = sweep_.x.count() / tiling_.planes() * sweep_.group;
        first_elements_ ? held.finish_moments(sweep_.group, static_cast<double>(size))
                        : held.finish_gradients();
      }
      settle(held.states(), held.first());
      held.set_terms_for_results();
    };
    if (tiling_.bands() == 1) {
      share(false, [&](const PlaneBlock& block, int64_t band, Held& own) {
        find_terms(block, own, [&] { sum(block, band, own); });
        if (sweep_.out) write(block, band, own);
      });
      return has_overflowed_;
    }
    Held all;
    find_terms({0, tiling_.planes()}, all, [&] {
      share(false, [&](const PlaneBlock& block, int64_t band, Held&) { sum(block, band, all); });
    });
    if (!sweep_.out) return has_overflowed_;
    // What was read last is the most likely to be in the cache.
    share(rounds() > 0,
          [&](const PlaneBlock& block, int64_t band, Held&) { write(block, band, all); });
    return has_overflowed_;
  }

 private:
  using Held = HeldPlanes<T>;

  // Moments are measured from each group's first element, which is near enough to the mean for sums
  // that have twice the elements' precision. Doubles are measured again, from their mean.
  int rounds() const {
    if (sweep_.summing == PlaneSumming::kNothing) return 0;
    return first_elements_ && std::is_same_v<T, double> ? 2 : 1;
  }

  void share(bool backwards, FunctionRef<void(const PlaneBlock&, int64_t band, Held& own)> visit) {
    const int64_t jobs = tiling_.blocks() * tiling_.bands();
    parallel_for(jobs, sweep_.nanoseconds(), [&](int64_t begin, int64_t end) {
      Held own;
      const OverflowWatch watch;
      for (int64_t i = begin; i < end; ++i) {
        const auto [block, band] = tiling_.job(backwards ? begin + end - 1 - i : i);
        visit(block, band, own);
      }
      if (watch.has_overflowed()) has_overflowed_ = true;
    });
  }

  void take_centres(Held& held) const {
    const int64_t group = sweep_.group;
    const int64_t groups = std::ssize(held.states()) / group;
    PlaneState* plane = held.states().data();
    for (int64_t at = 0; at < groups; at += PlaneTiling::kTileElements) {
      const Tile tile{0, 1, held.first() / group + at,
                      std::min(PlaneTiling::kTileElements, groups - at)};
      const T* x = first_elements_->read<T>(strips_.scratch(), tile, 0);
      for (int64_t i = 0; i < tile.columns; ++i) {
        const T centre = std::isfinite(x[i]) ? x[i] : 0;
        for (const PlaneState* end = plane + group; plane < end; ++plane) plane->mean = centre;
      }
    }
  }

  void sum(const PlaneBlock& block, int64_t band, Held& held) const {
    const PlaneSums sums = held.sums_from(band, block.first_plane);
    std::fill_n(sums.plain, block.planes, 0);
    std::fill_n(sums.products, block.planes, 0);
    tiling_.for_each_strip(block, band, [&](const PlaneStrip& strip) {
      strips_.sum(strip, held.terms_from(strip.first_plane),
                  held.sums_from(band, strip.first_plane));
    });
  }

  void write(const PlaneBlock& block, int64_t band, Held& held) const {
    tiling_.for_each_strip(block, band, [&](const PlaneStrip& strip) {
      strips_.write(strip, held.terms_from(strip.first_plane));
    });
  }

  const PlaneSweep& sweep_;
  PlaneTiling tiling_;
  PlaneStrips<T> strips_;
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
