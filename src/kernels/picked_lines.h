// The inner loops of a gather or a scatter that gain from vectors.
#pragma once

#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"

namespace foothill {

// For each of some picks, a line of evenly spaced elements. Steps and strides count bytes, and the
// elements may have any alignment.
struct PickedLines {
  int64_t picks;
  const int64_t* chosen = nullptr;  // If given, the picks' numbers. Otherwise they count from 0.
  std::byte* table;
  const int64_t* offsets;  // Of each pick's line in the table, in units of `scale` bytes.
  int64_t scale;
  int64_t table_step = 0;  // From one pick's line to the next, besides its offset.
  std::byte* dense;
  int64_t dense_step;
  int64_t length = 1;
  int64_t table_stride = 0;
  int64_t dense_stride = 0;
  // Further runs of as many picks may follow. Their offsets and their places in the dense tensor go
  // on from the run before, and `table` moves by `run_step`.
  int64_t runs = 1;
  int64_t run_step = 0;

  void go_to_next_run() {
    if (--runs == 0) return;
    table += run_step;
    offsets += picks;
    dense += picks * dense_step;
  }

  int64_t number(int64_t i) const { return chosen != nullptr ? chosen[i] : i; }
  std::byte* in_table(int64_t i) const {
    return table + number(i) * table_step + offsets[number(i)] * scale;
  }
  std::byte* in_dense(int64_t i) const { return dense + number(i) * dense_step; }
};

// Calls visit(place in the table, place in the dense tensor) for the start of each line. `lines` is
// a copy, so that a store cannot seem to change it.
template <class Visit>
[[gnu::always_inline]] inline void for_each_line(PickedLines lines, const Visit& visit) {
  for (; lines.runs > 0; lines.go_to_next_run()) {
    for (int64_t i = 0; i < lines.picks; ++i) visit(lines.in_table(i), lines.in_dense(i));
  }
}

// The same, with a shorter loop for single elements of the given sizes that an index picks from a
// row.
template <int64_t kTableBytes, int64_t kDenseBytes, class Visit>
[[gnu::always_inline]] inline void for_each_start(PickedLines lines, const Visit& visit) {
  if (lines.chosen == nullptr && lines.scale == kTableBytes && lines.table_step == 0 &&
      lines.dense_step == kDenseBytes) {
    for (; lines.runs > 0; lines.go_to_next_run()) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < lines.picks; ++i) {
        visit(lines.table + lines.offsets[i] * kTableBytes, lines.dense + i * kDenseBytes);
      }
    }
    return;
  }
  for_each_line(lines, visit);
}

// Whether all entries are from `lowest` to `highest`.
using AreWithin = bool (*)(const int64_t* entries, int64_t count, int64_t lowest, int64_t highest);
AreWithin are_within_kernel();

enum class MoveDirection { kFromTable, kToTable };

// It takes each line as `bytes` adjacent bytes.
using CopyLines = void (*)(const PickedLines&, MoveDirection, int64_t bytes);
CopyLines copy_lines_kernel();

// It adds elements of `dense`, which is FLOAT, FLOAT16 or BF16, to a table of FLOAT.
using AddLines = void (*)(const PickedLines&);
AddLines add_lines_kernel(aclDataType dense);

}  // namespace foothill
