#include "loops/rows/rows.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/arithmetic.h"
#include "base/scratch.h"
#include "kernels/convert.h"

namespace foothill {
namespace {

void convert(const Pipeline& conversion, const std::byte* in, std::byte* out, int64_t count) {
  conversion.run({.in = in, .out = out, .count = static_cast<size_t>(count)});
}

bool is_in_one_run(const Axes& axes, int64_t first, int64_t count) {
  return first % axes.run_length() + count <= axes.run_length();
}

// A transposition fills a line of the cache in several passes over the columns. Columns that are a
// round number of bytes apart fall in few of its sets, and may evict each other meanwhile.
bool overfills_sets(const Plane& home, const Tile& part, int64_t bytes) {
  constexpr int64_t kWayBytes = 4 << 10;
  constexpr int64_t kWays = 8;
  if (home.row_stride != 1 || part.rows * bytes < int64_t{kCacheLineBytes}) return false;
  const int64_t sets = kWayBytes / std::gcd(home.column_stride * bytes, kWayBytes);
  return part.columns > 2 * kWays * sets;  // Slices cost more than a few evictions do.
}

// Such a part is written a few columns at a time.
void write_in_slices(CopyPlane copy, Plane to, Plane from, const Tile& part, int64_t bytes) {
  const int64_t width = bytes == 1 ? 16 : 8;  // Vectors transpose no fewer than 16 bytes.
  for (int64_t left = part.columns; left > 0; left -= width) {
    copy(to, from, part.rows, std::min(width, left));
    to.offset += width * to.column_stride;
    from.offset += width;
  }
}

}  // namespace

struct Rows::Conversions {
  Conversions(aclDataType own, aclDataType as)
      : reading(conversion_pipeline(own, as)), writing(conversion_pipeline(as, own)) {}

  Pipeline reading;
  Pipeline writing;
};

Axes Axes::of(const View& view, uint32_t chosen) {
  Axes axes;
  const bool empty = view.count() == 0;  // Its strides may then be anything.
  for (int i = 0; i < view.rank; ++i) {
    if ((chosen >> i & 1) != 0) axes.add(view.dims[i], empty ? 0 : view.strides[i]);
  }
  return axes;
}

Axes& Axes::add(int64_t length, int64_t stride) {
  if (length == 1) return *this;
  Axis& last = axes_[rank_ - 1];
  // The other axes of an empty view may be of any size.
  count_ = static_cast<int64_t>(static_cast<uint64_t>(count_) * length);
  if (last.length == 1 || last.stride == stride * length) {
    last = {static_cast<int64_t>(static_cast<uint64_t>(last.length) * length), stride};
  } else {
    axes_.at(rank_++) = {length, stride};
  }
  return *this;
}

int64_t Axes::offset_of(int64_t position) const {
  int64_t offset = 0;
  for (int i = rank_ - 1; i > 0; --i) {
    offset += position % axes_[i].length * axes_[i].stride;
    position /= axes_[i].length;
  }
  return offset + position * axes_[0].stride;
}

TileScratch::TileScratch(const Task& task, int areas, int64_t tile_elements)
    : task_(task),
      area_bytes_(round_up<int64_t>(tile_elements * kWidestElementBytes, kCacheLineBytes)),
      start_(thread_scratch((areas + 1) * area_bytes_)) {}

Rows::Rows(const Operand& operand, const Axes& rows, const Axes& columns, aclDataType as)
    : slot_(operand.slot),
      offset_(operand.offset),
      dtype_(operand.dtype),
      as_(as),
      rows_(rows),
      columns_(columns) {
  if (dtype_ != as && bits_of(dtype_) >= 8)
    conversions_ = std::make_shared<Conversions>(dtype_, as);
}

Rows Rows::along(const Operand& operand, uint32_t columns, aclDataType as) {
  return {operand, Axes::of(operand, ~columns), Axes::of(operand, columns), as};
}

Rows Rows::along_last_axes(const Operand& operand, int count, aclDataType as) {
  return along(operand, Axes::kAll << (operand.rank - count), as);
}

// Calls visit(a part of the tile in the operand, that part within the tile).
template <class Visit>
void Rows::for_each_plane(const Task& task, const Tile& tile, const Visit& visit) const {
  const auto run_from = [](const Axes& axes, int64_t position, int64_t most) {
    return std::min(most, axes.run_length() - position % axes.run_length());
  };
  Tile part{};
  for (part.row = 0; part.row < tile.rows; part.row += part.rows) {
    part.rows = run_from(rows_, tile.row + part.row, tile.rows - part.row);
    const int64_t start = offset_ + rows_.offset_of(tile.row + part.row);
    for (part.column = 0; part.column < tile.columns; part.column += part.columns) {
      part.columns = run_from(columns_, tile.column + part.column, tile.columns - part.column);
      visit(Plane{task.data(slot_), start + columns_.offset_of(tile.column + part.column),
                  rows_.run_stride(), columns_.run_stride()},
            part);
    }
  }
}

// Null unless the tile's elements follow each other in the operand.
std::byte* Rows::dense_start(const Task& task, const Tile& tile) const {
  const auto follow = [](const Axes& axes, int64_t first, int64_t count, int64_t stride) {
    return count == 1 || (axes.run_stride() == stride && is_in_one_run(axes, first, count));
  };
  if (!follow(columns_, tile.column, tile.columns, 1) ||
      !follow(rows_, tile.row, tile.rows, tile.columns)) {
    return nullptr;
  }
  const int64_t first = offset_ + rows_.offset_of(tile.row) + columns_.offset_of(tile.column);
  return task.data(slot_) + first * bytes_of(dtype_);
}

// Such a tile is converted where it lies, which saves a pass.
bool Rows::has_long_runs(const Tile& tile) const {
  return dtype_ != as_ && columns_.run_stride() == 1 &&
         std::min(tile.columns, columns_.run_length()) >= static_cast<int64_t>(kRowBlock);
}

void Rows::convert_runs(const Task& task, const Tile& tile, std::byte* dense, bool reads) const {
  const Pipeline& conversion = reads ? conversions_->reading : conversions_->writing;
  for_each_plane(task, tile, [&](const Plane& home, const Tile& part) {
    std::byte* own = home.data + home.offset * bytes_of(dtype_);
    std::byte* other = dense + (part.row * tile.columns + part.column) * bytes_of(as_);
    const int64_t own_pitch = home.row_stride * bytes_of(dtype_);
    const int64_t other_pitch = tile.columns * bytes_of(as_);
    const auto count = static_cast<size_t>(part.columns);
    if (reads) {
      conversion.run({.in = own, .out = other, .count = count, .lead = 4 * own_pitch}, part.rows,
                     {own_pitch, other_pitch});
    } else {
      conversion.run({.in = other, .out = own, .count = count}, part.rows,
                     {other_pitch, own_pitch});
    }
  });
}

const std::byte* Rows::read_bytes(const TileScratch& scratch, const Tile& tile,
                                  std::byte* area) const {
  if (tile.size() == 0) return area;
  const std::byte* dense = dense_start(scratch.task(), tile);
  if (dense == nullptr && has_long_runs(tile)) {
    convert_runs(scratch.task(), tile, area, true);
    return area;
  }
  if (dense == nullptr) {
    std::byte* packed = dtype_ == as_ ? area : scratch.spare();
    const CopyPlane copy = copy_plane_kernel(bits_of(dtype_));
    for_each_plane(scratch.task(), tile, [&](const Plane& home, const Tile& part) {
      copy({packed, part.row * tile.columns + part.column, tile.columns, 1}, home, part.rows,
           part.columns);
    });
    dense = packed;
  }
  if (conversions_) {
    convert(conversions_->reading, dense, area, tile.size());
    return area;
  }
  if (reinterpret_cast<uintptr_t>(dense) % bytes_of(as_) == 0) return dense;
  std::memcpy(area, dense, tile.size() * bytes_of(as_));
  return area;
}

std::byte* Rows::dense_place_of(const Task& task, const Tile& tile) const {
  std::byte* first = conversions_ || tile.size() == 0 ? nullptr : dense_start(task, tile);
  return reinterpret_cast<uintptr_t>(first) % bytes_of(as_) == 0 ? first : nullptr;
}

std::byte* Rows::place_of(const Task& task, const Tile& tile) const {
  if (conversions_ || tile.size() == 0 || !is_in_one_run(rows_, tile.row, tile.rows))
    return nullptr;
  return dense_place_of(task, {tile.row, 1, tile.column, tile.columns});
}

SpacedRows Rows::read_spaced(const TileScratch& scratch, const Tile& tile, int area) const {
  if (const std::byte* first = place_of(scratch.task(), tile)) return {first, rows_.run_stride()};
  return {read<std::byte>(scratch, tile, area), tile.columns};
}

void Rows::write(const TileScratch& scratch, const Tile& tile, const void* values) const {
  if (tile.size() == 0) return;
  auto* packed = static_cast<std::byte*>(const_cast<void*>(values));
  if (std::byte* dense = dense_start(scratch.task(), tile)) {
    if (conversions_) return convert(conversions_->writing, packed, dense, tile.size());
    if (dense != packed) std::memmove(dense, packed, tile.size() * bytes_of(as_));
    return;
  }
  if (has_long_runs(tile)) return convert_runs(scratch.task(), tile, packed, false);
  if (conversions_) {
    convert(conversions_->writing, packed, scratch.spare(), tile.size());
    packed = scratch.spare();
  }
  const CopyPlane copy = copy_plane_kernel(bits_of(dtype_));
  for_each_plane(scratch.task(), tile, [&](const Plane& home, const Tile& part) {
    const Plane from{packed, part.row * tile.columns + part.column, tile.columns, 1};
    const int64_t bytes = bytes_of(dtype_);
    if (overfills_sets(home, part, bytes)) return write_in_slices(copy, home, from, part, bytes);
    copy(home, from, part.rows, part.columns);
  });
}

void Rows::announce(const Task& task, const Tile& tile, Usage use) const {
  for_each_plane(task, tile, [&](const Plane& home, const Tile& part) {
    const View view{.dtype = dtype_,
                    .rank = 2,
                    .dims = {part.rows, part.columns},
                    .strides = {home.row_stride, home.column_stride},
                    .offset = home.offset};
    view.for_each_run([&](ByteRange bytes) { task.announce(slot_, bytes, use); });
  });
}

}  // namespace foothill
