// Sets of bytes, exact for any strided view, whose size does not follow the number of elements.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/export.h"
#include "base/view.h"

namespace foothill {

// Either runs of one length on a lattice, or a list of runs in any order.
class FOOTHILL_API Footprint {
 public:
  // `count` runs of `bytes` each, `step` apart.
  struct Row {
    int64_t begin;
    int64_t bytes;
    int64_t count;
    int64_t step;
  };

  // One element out of each of many evenly spaced rows, in a quarter of the room of a list.
  struct Picks {
    static constexpr uint32_t kNone = UINT32_MAX;
    struct Line {
      int64_t begin;
      int64_t rows;
    };

    int64_t bytes;
    int64_t row_step;
    int64_t column_step;
    std::vector<Line> lines = {};
    std::vector<uint32_t> columns = {};  // For each row of each line.
  };

  Footprint() = default;
  explicit Footprint(ByteRange run) : extent_(run), run_bytes_(run.size()) {}
  // They all lie within `bound`.
  Footprint(Picks picks, ByteRange bound)
      : extent_(bound), picks_(std::make_shared<Picks>(std::move(picks))) {}
  // The view's elements, with its address at `origin`.
  Footprint(const View& view, int64_t origin);

  // For one that was made empty.
  void add(ByteRange run) {
    if (list_.empty()) extent_ = run;
    extent_ = {std::min(extent_.begin, run.begin), std::max(extent_.end, run.end)};
    list_.push_back(run);
  }

  bool empty() const { return extent_.size() == 0; }
  ByteRange extent() const { return extent_; }
  bool is_list() const { return !list_.empty() || picks_; }
  bool is_one_run() const { return rank_ == 0 && list_.size() <= 1 && !picks_; }
  size_t stored_bytes() const {
    return sizeof(*this) + list_.size() * sizeof(ByteRange) +
           (picks_ ? picks_->columns.size() * sizeof(uint32_t) : 0);
  }

  // Exact, except that it gives up with false on lattices that take millions of steps to tell.
  bool overlaps(const Footprint& other) const;

  // True proves that they are the same bytes.
  bool operator==(const Footprint& other) const;
  size_t hash() const;

  // These stop, and return false, when `visit` returns false.
  template <class Visit>
  bool for_each_row(const Visit& visit) const {
    if (picks_) return visit_picks(visit);
    if (is_list()) {
      return std::all_of(list_.begin(), list_.end(), [&](ByteRange run) {
        return visit(Row{run.begin, run.size(), 1, 0});
      });
    }
    return empty() || visit_rows(rank_ - 1, extent_.begin, visit);
  }

  template <class Visit>
  bool for_each_run(const Visit& visit) const {
    return for_each_row([&](const Row& row) {
      for (int64_t i = 0, begin = row.begin; i < row.count; ++i, begin += row.step) {
        if (!visit(ByteRange{begin, begin + row.bytes})) return false;
      }
      return true;
    });
  }

 private:
  struct Axis {
    int64_t count = 1;
    int64_t step = 0;

    bool operator==(const Axis&) const = default;
  };
  class Search;

  std::vector<ByteRange> as_list() const;

  template <class Visit>
  bool visit_picks(const Visit& visit) const {
    const uint32_t* column = picks_->columns.data();
    for (const Picks::Line& line : picks_->lines) {
      for (int64_t row = 0; row < line.rows; ++row, ++column) {
        if (*column == Picks::kNone) continue;
        const int64_t begin = line.begin + row * picks_->row_step + *column * picks_->column_step;
        if (!visit(Row{begin, picks_->bytes, 1, 0})) return false;
      }
    }
    return true;
  }

  template <class Visit>
  bool visit_rows(int axis, int64_t begin, const Visit& visit) const {
    if (axis <= 0) return visit(Row{begin, run_bytes_, axes_[0].count, axes_[0].step});
    for (int64_t i = 0; i < axes_[axis].count; ++i) {
      if (!visit_rows(axis - 1, begin + i * axes_[axis].step, visit)) return false;
    }
    return true;
  }

  ByteRange extent_;
  int64_t run_bytes_ = 0;
  int rank_ = 0;
  std::array<Axis, kMaxRank> axes_{};  // By rising step.
  std::vector<ByteRange> list_;
  std::shared_ptr<const Picks> picks_;
};

}  // namespace foothill
