#include "ops/index/row_sums.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "kernels/picked_lines.h"
#include "loops/promotion.h"

namespace foothill {
namespace {

double nanoseconds_per_sum(int64_t members, int64_t lists) {
  constexpr double kNanosecondsPerTerm = 0.3;
  return kNanosecondsPerTerm *
         (1 + static_cast<double>(members) / static_cast<double>(std::max<int64_t>(lists, 1)));
}

template <class T>
void add_row(T* sums, const T* terms, int64_t count, T weight) {
  if (std::is_same_v<T, float> && weight == 1) {
    static constexpr int64_t kOffset = 0;
    return add_lines_kernel(ACL_FLOAT)(
        {.picks = 1,
         .table = reinterpret_cast<std::byte*>(sums),
         .offsets = &kOffset,
         .scale = 0,
         .dense = reinterpret_cast<std::byte*>(const_cast<T*>(terms)),
         .dense_step = 0,
         .length = count,
         .table_stride = sizeof(T),
         .dense_stride = sizeof(T)});
  }
  for (int64_t i = 0; i < count; ++i) sums[i] += weight * terms[i];
}

}  // namespace

RowSums::RowSums(const Operand& from, const Operand& to, int64_t members, bool takes_means)
    : dtype_(computing_type(common_type(from.dtype, to.dtype))),
      from_(Rows::along_last_axes(from, 1, dtype_)),
      to_(Rows::along_last_axes(to, 1, dtype_)),
      to_as_it_is_(Rows::along_last_axes(to, 1, to.dtype)),
      to_bytes_(bytes_of(to.dtype)),
      tiling_(Tiling(to_).costing(nanoseconds_per_sum(members, to.dims[0]))),
      takes_means_(takes_means) {}

// The parts of complex numbers are summed as columns of their own.
template <class T>
void RowSums::sum_tile(const TileScratch& scratch, const Tile& tile, const RowLists& lists) const {
  const int64_t width = tile.columns * (bytes_of(dtype_) / int64_t{sizeof(T)});
  // Most rows of a vocabulary's gradient are zeros, which need not go through scratch.
  const bool is_sparse =
      2 * (lists.starts[tile.row + tile.rows] - lists.starts[tile.row]) < tile.rows;
  std::byte* zeroed = is_sparse ? to_as_it_is_.dense_place_of(scratch.task(), tile) : nullptr;
  if (zeroed != nullptr) std::memset(zeroed, 0, tile.size() * to_bytes_);
  for (int64_t row = 0; row < tile.rows; ++row) {
    T* sums = scratch.area<T>(0) + row * width;
    const int64_t first = lists.starts[tile.row + row];
    const int64_t end = lists.starts[tile.row + row + 1];
    if (zeroed != nullptr && first == end) continue;
    std::fill_n(sums, width, T{0});
    for (int64_t member = first; member < end; ++member) {
      const T* terms =
          from_.read<T>(scratch, {lists.rows[member], 1, tile.column, tile.columns}, 1);
      const T weight = lists.weights.empty() ? 1 : static_cast<T>(lists.weights[member]);
      add_row(sums, terms, width, weight);
    }
    if (takes_means_ && end - first > 1) {
      for (int64_t i = 0; i < width; ++i) sums[i] /= static_cast<T>(end - first);
    }
    if (zeroed != nullptr) to_.write(scratch, {tile.row + row, 1, tile.column, tile.columns}, sums);
  }
  if (zeroed == nullptr) to_.write(scratch, tile, scratch.area<T>(0));
}

void RowSums::run(const Task& task, const RowLists& lists) const {
  const auto sum =
      real_type(dtype_) == ACL_FLOAT ? &RowSums::sum_tile<float> : &RowSums::sum_tile<double>;
  const auto visit = [&](const TileScratch& scratch, const Tile& tile) {
    (this->*sum)(scratch, tile, lists);
  };
  tiling_.map_tiles(2, visit).run(task);
}

}  // namespace foothill
