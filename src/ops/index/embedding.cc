// Looking up the rows of a table, its gradient, and limiting the norms of those rows.
#include <cmath>
#include <numeric>

#include "loops/imaginary_parts.h"
#include "loops/index/entries.h"
#include "loops/index/selection.h"
#include "opbase/steps.h"
#include "ops/index/plans.h"
#include "ops/index/row_sums.h"

namespace foothill {
namespace {

IntArray shape_of_rows(const Operand& indices, int64_t width) {
  IntArray shape(indices.shape().begin(), indices.shape().end());
  shape.push_back(width);
  return shape;
}

// For each row of the table, the places of the entries that name it. It is a counting sort.
RowLists uses_of_rows(const IntArray& entries, int64_t rows, int64_t padding_idx) {
  RowLists uses;
  uses.starts.resize(rows + 1);
  for (int64_t i = 0; i < std::ssize(entries); ++i) {
    if (entries[i] < 0 || entries[i] >= rows) fail_for_entry("indices", i, entries[i], 0, rows - 1);
    if (entries[i] != padding_idx) ++uses.starts[entries[i]];
  }
  std::partial_sum(uses.starts.begin(), uses.starts.end(), uses.starts.begin());
  uses.rows.resize(uses.starts.back());
  for (int64_t i = std::ssize(entries) - 1; i >= 0; --i) {
    if (entries[i] != padding_idx) uses.rows[--uses.starts[entries[i]]] = i;
  }
  return uses;
}

double norm_of_row(std::span<const double> row, double p) {
  double result = p == -INFINITY ? INFINITY : 0;
  for (const double element : row) {
    const double size = std::abs(element);
    if (std::isnan(size) && p != 0) return size;
    if (std::isinf(p)) {
      result = p > 0 ? std::max(result, size) : std::min(result, size);
    } else if (p == 0) {
      result += size != 0 ? 1 : 0;
    } else {
      result += p == 2 ? size * size : std::pow(size, p);
    }
  }
  return std::isinf(p) || p == 0 ? result : std::pow(result, 1 / p);
}

Work limit_norms(const Operand& matrix, double max_norm, double p) {
  constexpr double kEpsilon = 1e-7;  // PyTorch's.
  constexpr double kNanosecondsPerElement = 2;
  const Rows rows = Rows::along_last_axes(matrix, 1, ACL_DOUBLE);
  const Tiling tiling = Tiling(rows, Tiling::Cut::kWholeRows).costing(kNanosecondsPerElement);
  return tiling.map_tiles(2, [=](const TileScratch& scratch, const Tile& tile) {
    const auto* from = rows.read<double>(scratch, tile, 0);
    auto* to = scratch.area<double>(1);
    for (int64_t first = 0; first < tile.size(); first += tile.columns) {
      const double norm = norm_of_row(std::span(from + first, tile.columns), p);
      const double scale = norm > max_norm ? max_norm / (norm + kEpsilon) : 1;
      for (int64_t i = first; i < first + tile.columns; ++i) to[i] = from[i] * scale;
    }
    rows.write(scratch, tile, to);
  });
}

}  // namespace

Work plan_embedding(const Operand& weight, const Operand& indices, Output result) {
  require_rank(weight, 2, "[rows, columns]");
  const Operand& out = result.with_shape(shape_of_rows(indices, weight.dims[1]), weight.dtype,
                                         "that of indices, and then the length of a row of weight");
  require_room_for_imaginary_parts(weight, out);
  return gather(slices_along(weight, 0, indices), out);
}

Work plan_embedding_dense_backward(const Operand& grad, const Operand& indices, int64_t num_weights,
                                   int64_t padding_idx, bool scale_grad_by_freq, Output result) {
  if (grad.rank == 0 || (grad.dims[grad.rank - 1] > 0 &&
                         grad.count() / grad.dims[grad.rank - 1] != indices.count())) {
    refuse("grad has shape {}, but it must have a row for each element of indices, {}",
           list_text(grad.shape()), list_text(indices.shape()));
  }
  const Operand& out = result.with_shape(std::array{num_weights, grad.dims[grad.rank - 1]},
                                         grad.dtype, "numWeights rows as long as those of grad");
  require_room_for_imaginary_parts(grad, out);
  const RowSums sums(grad, out, indices.count(), scale_grad_by_freq);
  return {.nanoseconds = sums.nanoseconds(), .run = [=](const Task& task) {
            sums.run(task,
                     uses_of_rows(entries_of<int64_t>(task, indices), num_weights, padding_idx));
          }};
}

// A row that is named twice is scaled from the same values both times.
Work plan_embedding_renorm(const Operand& self_ref, const Operand& indices, double max_norm,
                           double norm_type) {
  require_rank(self_ref, 2, "[rows, columns]");
  Steps steps;
  const Operand rows = steps.temporary(shape_of_rows(indices, self_ref.dims[1]), self_ref.dtype);
  Selection named = slices_along(self_ref, 0, indices);
  named.indices.front().negatives_count_from_end = true;
  steps.add(gather(named, rows));
  steps.add(limit_norms(rows, max_norm, norm_type));
  steps.add(scatter(named, rows, Combine::kReplace));
  return steps.finish();
}

}  // namespace foothill
