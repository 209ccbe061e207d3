#include "loops/index/offsets.h"

#include <mutex>

#include "base/text.h"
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
        entries_(index.entries, {}, per_pick(index.entries, dense, picked), ACL_INT64),
        own_places_(per_pick(numbered(index.entries), dense, picked)),
        targets_(Axes::of(table, index.table_axes)),
        element_bytes_(bytes_of(table.dtype)),
        lowest_(index.negatives_count_from_end ? -targets_.count() : 0) {}

  const Rows& entries() const { return entries_; }

  // Adds this index's part to the offsets of a tile of picks. If an entry is out of range, it
  // returns that one's pick. Otherwise it returns `none`.
  int64_t add_to(const TileScratch& scratch, const Tile& tile, int64_t* offsets,
                 int64_t none) const {
    const auto* entries = entries_.read<int64_t>(scratch, tile, 0);
    const int64_t lowest = lowest_;
    const int64_t length = targets_.count();
    const bool is_even = targets_.run_length() == length;
    const int64_t step = targets_.run_stride() * element_bytes_;
    for (int64_t i = 0, count = tile.columns; i < count; ++i) {
      if (entries[i] < lowest || entries[i] >= length) return tile.column + i;
      const int64_t place = entries[i] < 0 ? entries[i] + length : entries[i];
      offsets[i] += is_even ? place * step : targets_.offset_of(place) * element_bytes_;
    }
    return none;
  }

  [[noreturn]] void fail_at(const Task& task, int64_t pick) const {
    const int64_t entry = *entries_.read<int64_t>(TileScratch(task, 1, 1), {0, 1, pick, 1}, 0);
    fail_for_entry(member_ < 0 ? name_ : text("{}[{}]", name_, member_),
                   own_places_.offset_of(pick), entry, lowest_, targets_.count() - 1);
  }

 private:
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
  Rows entries_;
  Axes own_places_;
  Axes targets_;
  int64_t element_bytes_;
  int64_t lowest_;
};

// The part of each offset that no index decides.
void start_offsets(const Axes& walked, const Tile& tile, int64_t* offsets) {
  const int64_t step = walked.run_stride();
  for (int64_t done = 0; done < tile.columns;) {
    const int64_t pick = tile.column + done;
    const int64_t count =
        std::min(tile.columns - done, walked.run_length() - pick % walked.run_length());
    const int64_t first = walked.offset_of(pick);
    for (int64_t i = 0; i < count; ++i) offsets[done + i] = first + i * step;
    done += count;
  }
}

}  // namespace

OffsetFinder offset_finder(const Selection& selection, const View& dense, uint32_t picked) {
  const Operand& table = selection.table;
  Axes walked;  // Its strides count bytes.
  for (int axis = 0; axis < dense.rank; ++axis) {
    if ((picked >> axis & 1) == 0) continue;
    const int own = selection.walks[axis];
    walked.add(dense.dims[axis],
               own == Selection::kIndexed ? 0 : stride_of(table, own) * bytes_of(table.dtype));
  }
  std::vector<IndexReader> readers;
  readers.reserve(selection.indices.size());
  for (const Index& index : selection.indices) readers.emplace_back(index, table, dense, picked);
  const Tiling tiling = Tiling(readers.front().entries()).costing(kNanosecondsPerOffset);

  return [=, readers = std::move(readers)](const Task& task, int64_t* offsets) {
    const int64_t none = tiling.columns();
    // The first bad pick is reported, whichever thread finds one first.
    std::mutex mutex;
    int64_t bad_pick = none;
    const IndexReader* bad_index = nullptr;
    tiling.share(task, tiling.segments(), 1, [&](const TileScratch& scratch, int64_t segment) {
      const Tile tile = tiling.tile(0, segment);
      start_offsets(walked, tile, offsets + tile.column);
      for (const IndexReader& reader : readers) {
        const int64_t pick = reader.add_to(scratch, tile, offsets + tile.column, none);
        if (pick == none) continue;
        const std::lock_guard lock(mutex);
        if (pick < bad_pick) bad_index = &reader;
        bad_pick = std::min(bad_pick, pick);
      }
    });
    if (bad_index != nullptr) bad_index->fail_at(task, bad_pick);
  };
}

}  // namespace foothill
