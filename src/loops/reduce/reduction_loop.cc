// The kept positions are cut into strips, and the reduced positions into pieces. A tile is one
// piece of one strip, or of a part of it. Where there are too few strips to occupy the threads, the
// pieces are grouped into chunks, whose states are merged afterwards. Only the shape and the
// strides decide the cuts.
#include "loops/reduce/reduction_loop.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <vector>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "opbase/checks.h"
#include "opbase/steps.h"

namespace foothill {
namespace {

// A tile that goes through scratch must stay in the cache. Any other may be larger, if enough are
// left for the threads.
constexpr int64_t kTileElements = 8 << 10;
constexpr int64_t kFewestLargeTiles = 16;
constexpr int64_t kSmallestTile = 32;
constexpr int64_t kWidestStrip = 1 << 10;
constexpr int64_t kEnoughJobs = 256;
constexpr int64_t kLeastChunkElements = 16 << 10;
constexpr int64_t kLeastChunkLength = 128;  // So that merging chunks is a small part of the work.

struct Range {
  int64_t first;
  int64_t count;
};

// Positions in ranges of at most a given length. A range ends with a long run of evenly spaced
// positions, so that it can be read where it lies.
class Cuts {
 public:
  Cuts() = default;
  Cuts(const Axes& axes, int64_t most) {
    constexpr int64_t kShortestLongRun = 32;
    constexpr int64_t kWholeVectors = 64;
    if (axes.count() == 0) return;
    run_ = axes.run_length() >= kShortestLongRun ? axes.run_length() : axes.count();
    // The ranges are about equally long, and long ones hold whole vectors.
    const int64_t even = ceil_div(run_, ceil_div(run_, most));
    longest_ = std::min({run_, most, even < kWholeVectors ? even : round_up(even, kWholeVectors)});
    per_run_ = ceil_div(run_, longest_);
    count_ = axes.count() / run_ * per_run_;
  }

  // Ranges of `runs` whole runs each.
  static Cuts in_whole_runs(const Axes& axes, int64_t runs) {
    Cuts cuts;
    cuts.run_ = axes.count();
    cuts.longest_ = std::min(axes.count(), runs * axes.run_length());
    cuts.count_ = cuts.per_run_ = ceil_div(axes.count(), cuts.longest_);
    return cuts;
  }

  int64_t count() const { return count_; }
  int64_t longest() const { return longest_; }

  Range operator[](int64_t index) const {
    const int64_t within_run = index % per_run_ * longest_;
    return {index / per_run_ * run_ + within_run, std::min(longest_, run_ - within_run)};
  }

 private:
  int64_t run_ = 1;
  int64_t longest_ = 1;
  int64_t per_run_ = 1;
  int64_t count_ = 0;
};

// How far apart an axis's elements lie. One that repeats an element is best walked outermost.
int64_t spacing(int64_t stride) {
  return stride == 0 ? std::numeric_limits<int64_t>::max() : std::abs(stride);
}

// Some axes in the order in which they are walked, the outermost first. None has length 1.
class AxisOrder {
 public:
  AxisOrder(const View& view, uint32_t chosen) {
    for (int axis = 0; axis < view.rank; ++axis) {
      if ((chosen >> axis & 1) != 0 && view.dims[axis] != 1) axes_[count_++] = axis;
    }
  }

  void follow_memory_of(const View& view) {
    const auto spacing_of = [&](int place) { return spacing(stride_of(view, axes_[place])); };
    for (int sorted = 1; sorted < count_; ++sorted) {
      for (int i = sorted; i > 0 && spacing_of(i) > spacing_of(i - 1); --i) {
        std::swap(axes_[i], axes_[i - 1]);
      }
    }
  }

  Axes in(const View& view) const {
    Axes axes;
    for (const int axis : members()) axes.add(view, axis);
    return axes;
  }

  std::span<const int> members() const { return std::span(axes_).first(count_); }

 private:
  std::array<int, kMaxRank> axes_{};
  int count_ = 0;
};

// `out` with each of its axes in the place that the axis has in `input`.
View aligned_with(const Operand& input, uint32_t axes, const Operand& out) {
  const AxisOrder kept(input, ~axes);
  const AxisOrder own(out, Axes::kAll);
  const auto length_in = [](const View& view) { return [&](int axis) { return view.dims[axis]; }; };
  if (!std::ranges::equal(kept.members(), own.members(), {}, length_in(input), length_in(out))) {
    refuse("{} has shape {}, which is not what the reduction leaves of {}, {}", out.name,
           list_text(out.shape()), input.name, list_text(input.shape()));
  }
  View aligned{.dtype = out.dtype, .rank = input.rank};
  aligned.dims.fill(1);
  for (size_t i = 0; i < own.members().size(); ++i) {
    aligned.dims[kept.members()[i]] = out.dims[own.members()[i]];
    aligned.strides[kept.members()[i]] = out.strides[own.members()[i]];
  }
  return aligned;
}

class Reduction {
 public:
  Reduction(std::shared_ptr<const TileReducer> reducer, std::span<const Operand> inputs,
            uint32_t axes, std::span<const Operand> outputs)
      : reducer_(std::move(reducer)) {
    const TileReducer::Traits traits = reducer_->traits();
    state_bytes_ = traits.state_bytes;
    states_are_results_ = traits.states_are_results;
    input_bytes_ = bytes_of(traits.inputs[0]);
    const Operand& model = inputs.front();
    AxisOrder kept(model, ~axes);
    AxisOrder reduced(model, axes);
    kept.follow_memory_of(model);
    if (!traits.uses_positions) reduced.follow_memory_of(model);
    cut(kept.in(model), reduced.in(model), inputs.size() == 1 && model.dtype == traits.inputs[0]);
    for (const Operand& input : inputs) {
      require_same_shape(input, model);
      inputs_.emplace_back(input, (keeps_columns_ ? reduced : kept).in(input),
                           (keeps_columns_ ? kept : reduced).in(input),
                           traits.inputs.at(inputs_.size()));
    }
    for (const Operand& out : outputs) {
      outputs_.emplace_back(out, Axes(), kept.in(aligned_with(model, axes, out)),
                            traits.outputs.at(outputs_.size()));
    }
  }

  void run(const Task& task, double nanoseconds) const {
    const int64_t jobs = strips_.count() * chunks_;
    const int64_t kept_jobs = chunks_ > 1 ? jobs : 0;
    PartialStates partial{strips_.longest() * state_bytes_, nullptr,
                          std::vector<int64_t>(kept_jobs)};
    if (chunks_ > 1)
      partial.bytes = std::make_unique_for_overwrite<std::byte[]>(jobs * partial.pitch);
    const auto merge_among = [&](const TileScratch& scratch, int64_t begin, int64_t end) {
      for (int64_t job = begin - begin % chunks_; chunks_ > 1 && job < end; job += chunks_) {
        merge_chunks(scratch, partial, {job, chunks_}, {begin, end - begin});
      }
    };
    parallel_for(jobs, nanoseconds, [&](int64_t begin, int64_t end) {
      const TileScratch scratch = scratch_for(task);
      auto* states = scratch.area<std::byte>(kStatesArea);
      for (int64_t job = begin; job < end; ++job) {
        const Range strip = strips_[job / chunks_];
        reduce_chunk(scratch, strip, job % chunks_, states);
        if (chunks_ > 1) {
          std::memcpy(partial.of(job), states, strip.count * state_bytes_);
        } else {
          finish(scratch, strip, states);
        }
      }
      merge_among(scratch, begin, end);
    });
    if (chunks_ > 1) merge_among(scratch_for(task), 0, jobs);
  }

 private:
  // The states that each job has left.
  struct PartialStates {
    int64_t pitch;
    std::unique_ptr<std::byte[]> bytes;
    std::vector<int64_t> merged;  // How many jobs a job's states stand for, if more than one.

    std::byte* of(int64_t job) const { return &bytes[job * pitch]; }
  };

  // The areas after it hold the tiles of the inputs, and then the results.
  static constexpr int kStatesArea = 0;

  void cut(const Axes& kept, const Axes& reduced, bool needs_no_conversion) {
    reduced_count_ = reduced.count();
    keeps_columns_ = reduced_count_ == 1 || (kept.count() > 1 && spacing(kept.run_stride()) <
                                                                     spacing(reduced.run_stride()));
    const bool stays_in_place =
        needs_no_conversion && (keeps_columns_ ? kept : reduced).run_stride() == 1;
    const bool is_large = kept.count() * reduced_count_ >= kFewestLargeTiles * kMostTileElements;
    const int64_t elements = stays_in_place && is_large ? kMostTileElements : kTileElements;
    const int64_t run = kept.run_length();
    if (keeps_columns_ && stays_in_place && run < kept.count() && 2 * run <= kWidestStrip &&
        run * reduced.run_length() >= kSmallestTile) {
      // Each run of columns has tiles of its own, and small ones are finished together.
      const int64_t runs = std::min(kWidestStrip, elements / reduced_count_) / run;
      strips_ = Cuts::in_whole_runs(kept, std::max<int64_t>(runs, 1));
      kept_in_a_tile_ = run;
      pieces_ = Cuts(reduced, elements / run);
    } else if (keeps_columns_ && stays_in_place) {
      // Each tile costs a pass over the states, so it has many rows. If those are long, it reads
      // longer stretches of fewer.
      const bool is_wide = input_bytes_ >= 4 && state_bytes_ <= 8;
      strips_ = Cuts(kept, is_wide ? 2 * kWidestStrip : kWidestStrip);
      kept_in_a_tile_ = strips_.longest();
      const int64_t tall =
          std::clamp(kSmallestTile * strips_.longest(), elements, kMostTileElements);
      pieces_ = Cuts(reduced, tall / strips_.longest());
    } else if (keeps_columns_) {
      strips_ = Cuts(kept, kWidestStrip);
      kept_in_a_tile_ = strips_.longest();
      pieces_ = Cuts(reduced, elements / strips_.longest());
    } else {
      pieces_ = Cuts(reduced, elements);
      strips_ = Cuts(kept, std::min(kWidestStrip, elements / pieces_.longest()));
      kept_in_a_tile_ = strips_.longest();
    }
    const int64_t wanted_chunks = ceil_div(kEnoughJobs, std::max<int64_t>(strips_.count(), 1));
    const int64_t shortest = std::max(kLeastChunkLength, kLeastChunkElements / strips_.longest());
    const int64_t most_chunks = ceil_div(pieces_.count(), ceil_div(shortest, pieces_.longest()));
    chunks_ = std::clamp<int64_t>(most_chunks, 1, wanted_chunks);
    // So many divide evenly among two or four threads.
    if (chunks_ > 4) chunks_ -= chunks_ % 4;
  }

  TileScratch scratch_for(const Task& task) const {
    const int64_t elements_per_state = ceil_div<int64_t>(state_bytes_, sizeof(double));
    return {task, 1 + static_cast<int>(std::max(inputs_.size(), outputs_.size())),
            strips_.longest() * std::max(pieces_.longest(), elements_per_state)};
  }

  void reduce_chunk(const TileScratch& scratch, Range strip, int64_t chunk, void* states) const {
    reducer_->start(states, strip.count);
    const int64_t end = (chunk + 1) * pieces_.count() / chunks_;
    for (int64_t index = chunk * pieces_.count() / chunks_; index < end; ++index) {
      const Range piece = pieces_[index];
      if (kept_in_a_tile_ < strip.count) {
        add_each_run(scratch, strip, piece, static_cast<std::byte*>(states));
        continue;
      }
      const Range rows = keeps_columns_ ? piece : strip;
      const Range columns = keeps_columns_ ? strip : piece;
      ReductionTile tile{{}, rows.count, columns.count, keeps_columns_, piece.first};
      for (int i = 0; i < std::ssize(inputs_); ++i) {
        tile.inputs[i] = inputs_[i].read_spaced(
            scratch, {rows.first, rows.count, columns.first, columns.count}, kStatesArea + 1 + i);
      }
      reducer_->add(tile, states);
    }
  }

  // A strip's chunks are merged in halves, and it is then finished. This does those steps for
  // `jobs` that need only the `ready` ones, so a thread merges what is in its own cache.
  void merge_chunks(const TileScratch& scratch, PartialStates& partial, Range jobs,
                    Range ready) const {
    const int64_t shared = std::min(jobs.first + jobs.count, ready.first + ready.count) -
                           std::max(jobs.first, ready.first);
    if (shared < 2 || (shared == jobs.count && partial.merged[jobs.first] >= jobs.count)) return;
    const int64_t half = jobs.count / 2;
    merge_chunks(scratch, partial, {jobs.first, half}, ready);
    merge_chunks(scratch, partial, {jobs.first + half, jobs.count - half}, ready);
    if (shared < jobs.count) return;
    const Range strip = strips_[jobs.first / chunks_];
    reducer_->merge(partial.of(jobs.first), partial.of(jobs.first + half), strip.count);
    partial.merged[jobs.first] = jobs.count;
    if (jobs.count == chunks_) finish(scratch, strip, partial.of(jobs.first));
  }

  // If the first run's tile can be read where it lies, so can the others.
  void add_each_run(const TileScratch& scratch, Range strip, Range piece, std::byte* states) const {
    const Rows& input = inputs_.front();
    Tile part{piece.first, piece.count, strip.first, kept_in_a_tile_};
    const std::byte* first = input.place_of(scratch.task(), part);
    const int64_t first_offset = input.columns().offset_of(strip.first);
    ReductionTile tile{{}, part.rows, part.columns, true, piece.first};
    for (; part.column < strip.first + strip.count; part.column += part.columns) {
      const int64_t offset = input.columns().offset_of(part.column) - first_offset;
      tile.inputs[0] = first != nullptr
                           ? SpacedRows{first + offset * input_bytes_, input.rows().run_stride()}
                           : input.read_spaced(scratch, part, kStatesArea + 1);
      reducer_->add(tile, states + (part.column - strip.first) * state_bytes_);
    }
  }

  void finish(const TileScratch& scratch, Range strip, const void* states) const {
    if (states_are_results_) {
      return outputs_.front().write(scratch, {0, 1, strip.first, strip.count}, states);
    }
    TileReducer::Results results{};
    for (int i = 0; i < std::ssize(outputs_); ++i) {
      results[i] = scratch.area<std::byte>(kStatesArea + 1 + i);
    }
    reducer_->finish(states, strip.count, reduced_count_, results);
    for (size_t i = 0; i < outputs_.size(); ++i) {
      outputs_[i].write(scratch, {0, 1, strip.first, strip.count}, results[i]);
    }
  }

  std::shared_ptr<const TileReducer> reducer_;
  std::vector<Rows> inputs_;
  std::vector<Rows> outputs_;
  int64_t state_bytes_ = 0;
  int64_t input_bytes_ = 0;
  int64_t reduced_count_ = 0;
  bool states_are_results_ = false;
  bool keeps_columns_ = false;
  Cuts strips_;
  Cuts pieces_;
  int64_t kept_in_a_tile_ = 1;  // Less than a strip only if there is one input.
  int64_t chunks_ = 1;
};

}  // namespace

Work reduce_tiles(std::shared_ptr<const TileReducer> reducer, std::span<const Operand> inputs,
                  uint32_t axes, std::span<const Operand> outputs, double nanoseconds_per_element) {
  if (outputs.front().count() == 0) return in_turn({});
  const double nanoseconds = static_cast<double>(inputs.front().count()) * nanoseconds_per_element +
                             static_cast<double>(outputs.front().count());
  return {.nanoseconds = nanoseconds,
          .run = [reduction = Reduction(std::move(reducer), inputs, axes, outputs),
                  nanoseconds](const Task& task) { reduction.run(task, nanoseconds); }};
}

}  // namespace foothill
