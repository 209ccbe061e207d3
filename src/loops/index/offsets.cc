#include "loops/index/offsets.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/parallel.h"
#include "base/text.h"
#include "kernels/convert.h"
#include "kernels/picked_lines.h"
#include "loops/index/entries.h"
#include "loops/rows/tiling.h"

namespace foothill {
namespace {

// One index, as seen from the picks.
class IndexReader {
 public:
  IndexReader(const Index& index, const Operand& table, const View& dense, uint32_t picked)
      : name_(index.entries.name),
        member_(index.entries.member),
        slot_(index.entries.slot),
        offset_(index.entries.offset),
        dtype_(index.entries.dtype),
        widening_(conversion_pipeline(dtype_, ACL_INT64)),
        entries_(index.entries, {}, per_pick(index.entries, dense, picked), ACL_INT64),
        own_places_(per_pick(numbered(index.entries), dense, picked)),
        targets_(Axes::of(table, index.table_axes)),
        element_bytes_(bytes_of(table.dtype)),
        lowest_(index.negatives_count_from_end ? -targets_.count() : 0) {}

  const Rows& entries() const { return entries_; }

  // The entries themselves, if they are adjacent, in range and not negative, and name evenly spaced
  // places. Otherwise the values are null. Any but aligned INT64 ones are widened into `room`.
  Offsets own_entries(const Task& task, int64_t* room) const {
    constexpr double kNanosecondsPerCheck = 0.2;
    constexpr int64_t kCheckedAtOnce = 2048;  // They are still in the first cache.
    const Axes& picks = entries_.columns();
    if (!is_even() || picks.run_length() != picks.count() || picks.run_stride() != 1) return {};
    const int64_t bytes = bytes_of(dtype_);
    const std::byte* first = task.data(slot_) + offset_ * bytes;
    const bool stay = dtype_ == ACL_INT64 && reinterpret_cast<uintptr_t>(first) % bytes == 0;
    const int64_t* entries = stay ? reinterpret_cast<const int64_t*>(first) : room;
    std::atomic<bool> will_do = true;
    parallel_for(picks.count(), static_cast<double>(picks.count()) * kNanosecondsPerCheck,
                 [&](int64_t begin, int64_t end) {
                   for (int64_t at = begin; at < end && will_do; at += kCheckedAtOnce) {
                     const int64_t count = std::min(kCheckedAtOnce, end - at);
                     if (!stay) {
                       widening_.run({.in = first + at * bytes,
                                      .out = reinterpret_cast<std::byte*>(room + at),
                                      .count = static_cast<size_t>(count)});
                     }
                     if (!are_within_(entries + at, count, 0, targets_.count() - 1))
                       will_do = false;
                   }
                 });
    return {will_do ? entries : nullptr, targets_.run_stride() * element_bytes_};
  }

  // Adds this index's part to the offsets of a tile of picks. If an entry is out of range, it
  // returns that one's pick. Otherwise it returns `none`.
  int64_t add_to(const TileScratch& scratch, const Tile& tile, int64_t* offsets,
                 int64_t none) const {
    const auto* entries = entries_.read<int64_t>(scratch, tile, 0);
    const int64_t lowest = lowest_;
    const int64_t length = targets_.count();
    const int64_t count = tile.columns;
    if (!are_within_(entries, count, lowest, length - 1)) {
      const auto is_bad = [=](int64_t entry) { return entry < lowest || entry >= length; };
      return tile.column + (std::find_if(entries, entries + count, is_bad) - entries);
    }
    const bool has_one_step = is_even();
    const int64_t step = targets_.run_stride();
    if (has_one_step && step == 1) {  // With no product, this goes in vectors.
      for (int64_t i = 0; i < count; ++i) offsets[i] += entries[i] + (entries[i] >> 63 & length);
      return none;
    }
    for (int64_t i = 0; i < count; ++i) {
      const int64_t place = entries[i] + (entries[i] >> 63 & length);
      offsets[i] += has_one_step ? place * step : targets_.offset_of(place);
    }
    return none;
  }

  [[noreturn]] void fail_at(const Task& task, int64_t pick) const {
    const int64_t entry = *entries_.read<int64_t>(TileScratch(task, 1, 1), {0, 1, pick, 1}, 0);
    fail_for_entry(member_ < 0 ? name_ : text("{}[{}]", name_, member_),
                   own_places_.offset_of(pick), entry, lowest_, targets_.count() - 1);
  }

 private:
  bool is_even() const { return targets_.run_length() == targets_.count(); }

  static Axes per_pick(const View& entries, const View& dense, uint32_t picked) {
    Axes axes;
    for (int axis = 0; axis < dense.rank; ++axis) {
      if ((picked >> axis & 1) != 0) axes.add(dense.dims[axis], stride_of(entries, axis));
    }
    return axes;
  }

  // With strides that give each element its row-major number.
  static View numbered(View view) {
    int64_t stride = 1;
    for (int axis = view.rank - 1; axis >= 0; stride *= view.dims[axis--]) {
      view.strides[axis] = stride;
    }
    return view;
  }

  const char* name_;
  int member_;
  int slot_;
  int64_t offset_;
  aclDataType dtype_;
  Pipeline widening_;
  Rows entries_;
  Axes own_places_;
  Axes targets_;
  int64_t element_bytes_;
  int64_t lowest_;
  AreWithin are_within_ = are_within_kernel();
};

// The part of each offset that no index decides.
void start_offsets(const Walk& walk, const Tile& tile, int64_t* offsets) {
  if (walk.is_empty()) return void(std::fill_n(offsets, tile.columns, 0));
  const int64_t length = walk.length;
  const int64_t step = walk.step;
  const int64_t jump = walk.runs.run_stride();
  // From one block of evenly spaced runs to the next, only the first run needs a division.
  const int64_t block = walk.block();
  for (int64_t done = 0; done < tile.columns;) {
    const int64_t pick = tile.column + done;
    const int64_t end = std::min(tile.columns, done + block - pick % block);
    int64_t first = walk.runs.offset_of(pick / length);
    for (int64_t place = pick % length; done < end; ++done) {
      offsets[done] = first + place * step;
      if (++place == length) {
        place = 0;
        first += jump;
      }
    }
  }
}

}  // namespace

OffsetFinder offset_finder(const Selection& selection, const View& dense, uint32_t picked,
                           const Walk& walk) {
  const Operand& table = selection.table;
  std::vector<IndexReader> readers;
  readers.reserve(selection.indices.size());
  for (const Index& index : selection.indices) readers.emplace_back(index, table, dense, picked);
  const Tiling tiling = Tiling(readers.front().entries()).costing(kNanosecondsPerOffset);
  const int64_t element_bytes = bytes_of(table.dtype);

  return [=, readers = std::move(readers)](const Task& task, int64_t* offsets) {
    if (readers.size() == 1 && walk.is_empty()) {
      const Offsets own = readers.front().own_entries(task, offsets);
      if (own.values != nullptr) return own;
    }
    const int64_t none = tiling.columns();
    // The first bad pick is reported, whichever thread finds one first.
    std::mutex mutex;
    int64_t bad_pick = none;
    const IndexReader* bad_index = nullptr;
    tiling.share(task, tiling.segments(), 1, [&](const TileScratch& scratch, int64_t segment) {
      const Tile tile = tiling.tile(0, segment);
      start_offsets(walk, tile, offsets + tile.column);
      for (const IndexReader& reader : readers) {
        const int64_t pick = reader.add_to(scratch, tile, offsets + tile.column, none);
        if (pick == none) continue;
        const std::lock_guard lock(mutex);
        if (pick < bad_pick) bad_index = &reader;
        bad_pick = std::min(bad_pick, pick);
      }
    });
    if (bad_index != nullptr) bad_index->fail_at(task, bad_pick);
    return Offsets{offsets, element_bytes};
  };
}

}  // namespace foothill
