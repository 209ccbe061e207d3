// The sum, mean or maximum of each bag of a table's rows.
#include <algorithm>
#include <optional>

#include "loops/index/entries.h"
#include "ops/index/plans.h"
#include "ops/index/row_sums.h"

namespace foothill {
namespace {

enum class BagMode { kSum, kMean, kMax };

struct BagInputs {
  Operand weight;
  Operand indices;
  Operand offsets;
  std::optional<Operand> sample_weights;
  int64_t bags;
  int64_t padding_idx;
};

// Where each bag starts among `count` indices, and lastly where the last one ends.
IntArray bag_bounds(const Task& task, const BagInputs& inputs, int64_t count) {
  IntArray bounds = entries_of<int64_t>(task, inputs.offsets);
  for (int64_t i = 0; i < std::ssize(bounds); ++i) {
    const int64_t lowest = i == 0 ? 0 : bounds[i - 1];
    const int64_t highest = i == 0 ? 0 : count;
    if (bounds[i] < lowest || bounds[i] > highest)
      fail_for_entry("offsets", i, bounds[i], lowest, highest);
  }
  bounds.resize(inputs.bags + 1, count);
  return bounds;
}

// Without the padding.
RowLists rows_of_bags(const Task& task, const BagInputs& inputs, const IntArray& bounds) {
  const IntArray entries = entries_of<int64_t>(task, inputs.indices);
  const std::vector<double> weights = inputs.sample_weights
                                          ? entries_of<double>(task, *inputs.sample_weights)
                                          : std::vector<double>();
  const int64_t rows = inputs.weight.dims[0];
  RowLists lists;
  lists.starts.push_back(0);
  for (int64_t bag = 0; bag < inputs.bags; ++bag) {
    for (int64_t i = bounds[bag]; i < bounds[bag + 1]; ++i) {
      if (entries[i] < 0 || entries[i] >= rows)
        fail_for_entry("indices", i, entries[i], 0, rows - 1);
      if (entries[i] == inputs.padding_idx) continue;
      lists.rows.push_back(entries[i]);
      if (!weights.empty()) lists.weights.push_back(weights[i]);
    }
    lists.starts.push_back(std::ssize(lists.rows));
  }
  return lists;
}

void write_entries(const Task& task, const Operand& out, FunctionRef<int64_t(int64_t)> entry_at) {
  const Rows list(out, {}, Axes::of(out), ACL_INT64);
  const auto write = [&](const TileScratch& scratch, const Tile& tile) {
    auto* entries = scratch.area<int64_t>(0);
    for (int64_t i = 0; i < tile.columns; ++i) entries[i] = entry_at(tile.column + i);
    list.write(scratch, tile, entries);
  };
  Tiling(list).map_tiles(1, write).run(task);
}

// The first of equal elements wins. An empty bag gives 0 for both results.
void find_maxima(const Task& task, const RowLists& lists, const Operand& weight,
                 const Operand& output, const Operand& max_indices) {
  const Rows table = Rows::along_last_axes(weight, 1, ACL_DOUBLE);
  const Rows maxima = Rows::along_last_axes(output, 1, ACL_DOUBLE);
  const Rows places = Rows::along_last_axes(max_indices, 1, ACL_INT64);
  const auto visit = [&](const TileScratch& scratch, const Tile& tile) {
    std::fill_n(scratch.area<double>(0), tile.size(), 0);
    std::fill_n(scratch.area<int64_t>(1), tile.size(), 0);
    for (int64_t bag = 0; bag < tile.rows; ++bag) {
      double* best = scratch.area<double>(0) + bag * tile.columns;
      int64_t* best_row = scratch.area<int64_t>(1) + bag * tile.columns;
      const int64_t first = lists.starts[tile.row + bag];
      for (int64_t member = first; member < lists.starts[tile.row + bag + 1]; ++member) {
        const int64_t row = lists.rows[member];
        const auto* values = table.read<double>(scratch, {row, 1, tile.column, tile.columns}, 2);
        for (int64_t i = 0; i < tile.columns; ++i) {
          if (member == first || values[i] > best[i]) {
            best[i] = values[i];
            best_row[i] = row;
          }
        }
      }
    }
    maxima.write(scratch, tile, scratch.area<double>(0));
    places.write(scratch, tile, scratch.area<int64_t>(1));
  };
  Tiling(maxima).map_tiles(3, visit).run(task);
}

void announce_rows(const Task& task, const Operand& weight, const RowLists& lists) {
  if (!any_observer() || weight.count() == 0) return;
  const Rows table = Rows::along_last_axes(weight, 1, weight.dtype);
  for (const int64_t row : lists.rows)
    table.announce(task, {row, 1, 0, weight.dims[1]}, Usage::kRead);
}

// Clients allocate some outputs with either of two lengths.
const Operand& list_output(Output result, int64_t length, int64_t other, const char* reason) {
  const Operand& out = result.given_or(std::array{length}, ACL_INT64);
  if (out.rank != 1 || out.dims[0] != other) require_shape(out, std::array{length}, reason);
  return out;
}

BagMode bag_mode(int64_t mode, const Operand* per_sample_weights) {
  if (mode < 0 || mode > static_cast<int64_t>(BagMode::kMax)) {
    refuse("mode is {}, but must be 0 (sum), 1 (mean) or 2 (maximum)", mode);
  }
  if (mode != 0 && per_sample_weights != nullptr) {
    refuse("mode is {}, but must be 0 (sum) if perSampleWeights is given", mode);
  }
  return static_cast<BagMode>(mode);
}

}  // namespace

// `scale_grad_by_freq` and `sparse` describe the gradient, which another operator computes.
Work plan_embedding_bag(const Operand& weight, const Operand& indices, const Operand& offsets,
                        bool /*scale_grad_by_freq*/, int64_t mode, bool /*sparse*/,
                        const Operand* per_sample_weights, bool include_last_offset,
                        int64_t padding_idx, Output output_result, Output offset2bag_result,
                        Output bag_size_result, Output max_indices_result) {
  require_rank(weight, 2, "[rows, columns]");
  require_rank(indices, 1, "a list");
  require_rank(offsets, 1, "a list");
  const BagMode kind = bag_mode(mode, per_sample_weights);
  const int64_t bags = offsets.dims[0] - (include_last_offset ? 1 : 0);
  if (bags < 0)
    refuse("offsets is empty, but includeLastOffset says that it holds the last offset");
  BagInputs inputs{weight, indices, offsets, std::nullopt, bags, padding_idx};
  if (per_sample_weights != nullptr) {
    require_same_shape(*per_sample_weights, indices);
    inputs.sample_weights = *per_sample_weights;
  }
  const Operand& output = output_result.with_shape(std::array{bags, weight.dims[1]}, weight.dtype,
                                                   "a row of weight for each bag");
  const Operand& offset2bag = list_output(offset2bag_result, indices.dims[0], 0, "that of indices");
  const Operand& bag_size =
      list_output(bag_size_result, bags, offsets.dims[0], "the number of bags");
  const Operand& max_indices = kind == BagMode::kMax
                                   ? max_indices_result.like(output, ACL_INT64)
                                   : list_output(max_indices_result, bags, 0, "the number of bags");

  const RowSums sums(weight, output, indices.count(), kind == BagMode::kMean);
  const auto run = [=](const Task& task) {
    const IntArray bounds = bag_bounds(task, inputs, indices.count());
    const RowLists lists = rows_of_bags(task, inputs, bounds);
    if (kind == BagMode::kMax) {
      find_maxima(task, lists, weight, output, max_indices);
    } else {
      sums.run(task, lists);
      write_entries(task, max_indices, [](int64_t /*bag*/) { return int64_t{0}; });
    }
    write_entries(task, offset2bag, [&](int64_t i) -> int64_t {
      return std::ranges::upper_bound(bounds, i) - bounds.begin() - 1;
    });
    write_entries(task, bag_size, [&](int64_t bag) {
      return bag < bags ? lists.starts[bag + 1] - lists.starts[bag] : 0;
    });
    announce_rows(task, weight, lists);
  };
  return {.nanoseconds = sums.nanoseconds(), .run = run};
}

}  // namespace foothill
