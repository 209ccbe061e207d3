#include "ops/norm/plane_sweep.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>

#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "loops/float_or_double.h"
#include "ops/norm/plane_strips.h"

namespace foothill {
namespace {

// Takes sums of BF16 elements and of their squares to those of their distances from a centre near
// the mean, which it returns. That has as few bits as they do, so what would cancel is exact.
double centre_moments(double& plain, double& squares, double size) {
  constexpr uint64_t kFirstBits = ~uint64_t{0} << 45;
  if (!std::isfinite(plain)) return 0;
  const auto centre = std::bit_cast<double>(std::bit_cast<uint64_t>(plain / size) & kFirstBits);
  const double distances = plain - centre * size;
  squares -= centre * (plain + distances);
  plain = distances;
  return centre;
}

// The states of some neighbouring planes, their terms in T, and each band's sums. No memory is
// cleared, so none passes through this thread's cache on its way to another.
template <class T>
class HeldPlanes {
 public:
  void start(const PlaneBlock& planes, int64_t bands) {
    const int64_t count = planes.planes;
    if (count > room_) {
      room_ = count;
      doubles_ = std::make_unique_for_overwrite<double[]>((5 + 2 * bands) * count);
      terms_ = std::make_unique_for_overwrite<T[]>(4 * count);
    }
    bands_ = bands;
    const auto array = [&](int64_t i) { return &doubles_[i * count]; };
    // The sums of the other bands follow `plain` and `products`.
    states_ = {.first = planes.first_plane,
               .count = count,
               .mean = array(0),
               .rstd = array(1),
               .plain = array(5),
               .products = array(6),
               .slope = array(2),
               .shift = array(3),
               .gain = array(4)};
  }

  const PlaneStates& states() const { return states_; }

  PlaneTerms<T> terms_from(int64_t plane) {
    const int64_t count = states_.count;
    T* start = &terms_[plane - states_.first];
    return {start, start + count, start + 2 * count, start + 3 * count};
  }

  PlaneSums sums_from(int64_t band, int64_t plane) {
    const int64_t at = 2 * band * states_.count + plane - states_.first;
    return {states_.plain + at, states_.products + at};
  }

  void set_centres() { narrow(states_.mean, terms().centre); }

  // A scale brings x - mean near 1, so that its product with dy is in range if dy is.
  void set_scales_for_gradients() {
    T* scales = terms().slope;
    narrow(states_.rstd, scales);
    std::transform(scales, scales + states_.count, scales, [](T scale) {
      // Without a branch, the loop is vectorised.
      const int is_normal = int{std::abs(scale) >= std::numeric_limits<T>::min()} &
                            int{std::abs(scale) <= std::numeric_limits<T>::max()};
      return is_normal != 0 ? scale : 1;
    });
  }

  void set_terms_for_results(bool has_gains) {
    set_centres();
    narrow(states_.slope, terms().slope);
    narrow(states_.shift, terms().shift);
    if (has_gains) narrow(states_.gain, terms().gain);
  }

  void finish_gradients() {
    add_bands();
    std::transform(states_.products, states_.products + states_.count, terms().slope,
                   states_.products, std::divides<>());
  }

  // Each group has `group` planes, and `size` elements in all. The sums were measured from each
  // plane's `mean`, or else from 0.
  void finish_moments(int64_t group, double size, bool are_centred) {
    add_bands();
    for (int64_t first = 0; first < states_.count; first += group) {
      double plain = 0;
      double squares = 0;
      for (int64_t i = first; i < first + group; ++i)
        plain += states_.plain[i], squares += states_.products[i];
      const double centre =
          are_centred ? states_.mean[first] : centre_moments(plain, squares, size);
      const double offset = plain / size;
      states_.products[first] = std::max(squares - plain * offset, 0.0);
      std::fill_n(states_.mean + first, group, centre + offset);
    }
  }

 private:
  PlaneTerms<T> terms() { return terms_from(states_.first); }

  void narrow(const double* from, T* to) const {
    std::transform(from, from + states_.count, to, [](double x) { return static_cast<T>(x); });
  }

  void add_bands() {
    double* totals = states_.plain;
    const int64_t count = 2 * states_.count;
    for (int64_t band = 1; band < bands_; ++band) {
      std::transform(totals, totals + count, totals + band * count, totals, std::plus<>());
    }
  }

  PlaneStates states_{};
  int64_t bands_ = 0;
  int64_t room_ = 0;  // For so many planes. The number of bands never changes.
  std::unique_ptr<double[]> doubles_;
  std::unique_ptr<T[]> terms_;
};

// The tensor whose layout the tiles follow. One with channels last goes first, since tiles of a few
// channels would use little of each of its cache lines. The others are transposed a tile at a time.
const Operand& leading_tensor(const PlaneSweep& sweep) {
  constexpr int64_t kFewestChannels = 16;
  const auto leads = [](const Operand& each) {
    return each.dims[1] >= kFewestChannels && each.strides[1] == 1;
  };
  if (leads(sweep.x)) return sweep.x;
  if (sweep.dy && leads(*sweep.dy)) return *sweep.dy;
  return sweep.out && leads(*sweep.out) ? *sweep.out : sweep.x;
}

template <class T>
class PlaneLoop {
 public:
  PlaneLoop(const PlaneSweep& sweep, const Task& task, PlaneSweep::Visit prepare,
            PlaneSweep::Visit settle)
      : sweep_(sweep),
        prepare_(prepare),
        settle_(settle),
        tiling_(leading_tensor(sweep), sweep.by_sample, sweep.group),
        strips_(sweep, tiling_, task) {
    if (sweep.summing == PlaneSumming::kMoments && strips_.takes_centres()) {
      first_elements_ = tiling_.first_elements_of(sweep.x, PlaneStrips<T>::kType);
    }
  }

  // Returns whether a step overflowed. Both ways sum each band by itself, so they give the same
  // results. The first is faster, as its threads exchange nothing.
  bool run() {
    const bool has_blocks_for_all = tiling_.bands() == 1 || tiling_.blocks() % thread_count() == 0;
    has_blocks_for_all ? share_blocks() : share_bands();
    return has_overflowed_;
  }

 private:
  using Held = HeldPlanes<T>;

  // What was summed last is the most likely to be in the cache.
  bool writes_backwards() const { return sweep_.summing != PlaneSumming::kNothing; }

  void share_blocks() {
    const int64_t bands = tiling_.bands();
    share(tiling_.blocks(), false, [&](int64_t index, Held& own) {
      const PlaneBlock block = tiling_.block(index);
      find_terms(block, own, [&] {
        for (int64_t band = 0; band < bands; ++band) sum(block, band, own);
      });
      for (int64_t i = 0; sweep_.out && i < bands; ++i)
        write(block, writes_backwards() ? bands - 1 - i : i, own);
    });
  }

  void share_bands() {
    Held all;
    const auto for_each_band = [&](bool backwards, auto step) {
      share(tiling_.blocks() * tiling_.bands(), backwards, [&](int64_t index, Held& /*own*/) {
        const auto [block, band] = tiling_.job(index);
        (this->*step)(block, band, all);
      });
    };
    const OverflowWatch watch;
    find_terms({0, tiling_.planes()}, all, [&] { for_each_band(false, &PlaneLoop::sum); });
    if (watch.has_overflowed()) has_overflowed_ = true;
    if (sweep_.out) for_each_band(writes_backwards(), &PlaneLoop::write);
  }

  void share(int64_t jobs, bool backwards, FunctionRef<void(int64_t index, Held& own)> visit) {
    parallel_for(jobs, sweep_.nanoseconds(), [&](int64_t begin, int64_t end) {
      Held own;
      const OverflowWatch watch;
      for (int64_t i = begin; i < end; ++i) visit(backwards ? begin + end - 1 - i : i, own);
      if (watch.has_overflowed()) has_overflowed_ = true;
    });
  }

  void find_terms(const PlaneBlock& planes, Held& held, FunctionRef<void()> sum_bands) const {
    held.start(planes, tiling_.bands());
    prepare_(held.states());
    if (sweep_.summing == PlaneSumming::kMoments) find_moments(held, sum_bands);
    if (sweep_.summing == PlaneSumming::kGradients) {
      held.set_centres();
      held.set_scales_for_gradients();
      sum_bands();
      held.finish_gradients();
    }
    settle_(held.states());
    if (sweep_.out) held.set_terms_for_results(sweep_.dy.has_value());
  }

  // Moments are measured from each group's first element, which is near enough to the mean for sums
  // that have twice the elements' precision. Doubles are measured again, from their mean.
  void find_moments(Held& held, FunctionRef<void()> sum_bands) const {
    constexpr int kRounds = std::is_same_v<T, double> ? 2 : 1;
    const bool are_centred = first_elements_.has_value();
    if (are_centred) take_centres(held.states());
    for (int round = 0; round < kRounds; ++round) {
      if (are_centred) held.set_centres();
      sum_bands();
      held.finish_moments(sweep_.group, static_cast<double>(group_size_), are_centred);
    }
  }

  void take_centres(const PlaneStates& planes) const {
    const int64_t group = sweep_.group;
    const int64_t groups = planes.count / group;
    for (int64_t at = 0; at < groups; at += PlaneTiling::kTileElements) {
      const Tile tile{0, 1, planes.first / group + at,
                      std::min(PlaneTiling::kTileElements, groups - at)};
      const T* x = first_elements_->read<T>(strips_.scratch(), tile, 0);
      for (int64_t i = 0; i < tile.columns; ++i) {
        std::fill_n(planes.mean + (at + i) * group, group, std::isfinite(x[i]) ? x[i] : 0);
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
  PlaneSweep::Visit prepare_;
  PlaneSweep::Visit settle_;
  PlaneTiling tiling_;
  int64_t group_size_ = sweep_.x.count() / tiling_.planes() * sweep_.group;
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
    if (x.dims[1] == 0) return;
    HeldPlanes<double> channels;
    channels.start({0, x.dims[1]}, 1);
    std::fill_n(channels.states().plain, x.dims[1], 0);
    std::fill_n(channels.states().products, x.dims[1], 0);
    prepare(channels.states());
    return settle(channels.states());
  }
  if (!in_double &&
      float_or_double({&x, dy ? &*dy : nullptr, out ? &*out : nullptr}) == ACL_FLOAT) {
    const bool has_overflowed = PlaneLoop<float>(*this, task, prepare, settle).run();
    // Only gradients are summed in float32, where a part may overflow although the whole fits.
    if (!has_overflowed || summing != PlaneSumming::kGradients) return;
  }
  PlaneLoop<double>(*this, task, prepare, settle).run();
}

}  // namespace foothill
