// Any operand as a matrix of one type: some of its axes number the rows, and the others the
// columns. An operator that uses this sees only dense tiles, whatever the strides and types are.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "kernels/copy_plane.h"
#include "loops/axes.h"
#include "runtime/task.h"

namespace foothill {

// Axes that together number some positions, the outermost first.
class Axes {
 public:
  static constexpr uint32_t kAll = ~0U;

  // Those of `view` whose bits are set in `chosen`.
  static Axes of(const View& view, uint32_t chosen = kAll);

  // It goes inside those that are there.
  Axes& add(int64_t length, int64_t stride);

  Axes& add(const View& view, int axis) { return add(view.dims[axis], stride_of(view, axis)); }

  int64_t count() const { return count_; }
  int64_t offset_of(int64_t position) const;

  // Evenly spaced positions come in runs.
  int64_t run_length() const { return axes_[rank_ - 1].length; }
  int64_t run_stride() const { return axes_[rank_ - 1].stride; }

 private:
  struct Axis {
    int64_t length = 1;
    int64_t stride = 1;
  };

  std::array<Axis, kMaxRank + 1> axes_{};
  int rank_ = 1;
  int64_t count_ = 1;
};

struct Tile {
  int64_t row;
  int64_t rows;
  int64_t column;
  int64_t columns;

  int64_t size() const { return rows * columns; }
};

// A tile whose rows start `pitch` elements apart.
struct SpacedRows {
  const std::byte* data;
  int64_t pitch;
};

// One thread's room for the tiles of a task. An area holds `tile_elements` of any type.
class TileScratch {
 public:
  TileScratch(const Task& task, int areas, int64_t tile_elements);

  const Task& task() const { return task_; }

  template <class T>
  T* area(int index) const {
    return reinterpret_cast<T*>(start_ + (index + 1) * area_bytes_);
  }

  // For Rows to convert in.
  std::byte* spare() const { return start_; }

 private:
  const Task& task_;
  int64_t area_bytes_;
  std::byte* start_;
};

class Rows {
 public:
  // Tiles have elements of `as`. Only types of whole bytes can be read or written.
  Rows(const Operand& operand, const Axes& rows, const Axes& columns, aclDataType as);

  // The axes whose bits are set in `columns` number the columns.
  static Rows along(const Operand& operand, uint32_t columns, aclDataType as);
  static Rows along_last_axes(const Operand& operand, int count, aclDataType as);

  const Axes& rows() const { return rows_; }
  const Axes& columns() const { return columns_; }

  // The tile's elements, row after row: where they lie if that will do, or else in `area`.
  template <class T>
  const T* read(const TileScratch& scratch, const Tile& tile, int area) const {
    return reinterpret_cast<const T*>(read_bytes(scratch, tile, scratch.area<std::byte>(area)));
  }

  // As read, but rows with gaps between them are left where they lie too.
  SpacedRows read_spaced(const TileScratch& scratch, const Tile& tile, int area) const;

  // Where the tile starts, if it can be used there as aligned rows of the tiles' type, which are
  // rows().run_stride() apart. Otherwise null.
  std::byte* place_of(const Task& task, const Tile& tile) const;
  // The same for rows with no gaps between them. `write` leaves values that are there alone.
  std::byte* dense_place_of(const Task& task, const Tile& tile) const;

  void write(const TileScratch& scratch, const Tile& tile, const void* values) const;

  // Tells the observers of a tile of an indexed operand.
  void announce(const Task& task, const Tile& tile, Usage use) const;

 private:
  struct Conversions;

  template <class Visit>
  void for_each_plane(const Task& task, const Tile& tile, const Visit& visit) const;
  std::byte* dense_start(const Task& task, const Tile& tile) const;
  bool has_long_runs(const Tile& tile) const;
  void convert_runs(const Task& task, const Tile& tile, std::byte* dense, bool reads) const;
  const std::byte* read_bytes(const TileScratch& scratch, const Tile& tile, std::byte* area) const;

  int slot_;
  int64_t offset_;
  aclDataType dtype_;
  aclDataType as_;
  Axes rows_;
  Axes columns_;
  std::shared_ptr<const Conversions> conversions_;  // Null if the two types are the same.
};

}  // namespace foothill
