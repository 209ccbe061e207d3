// Sorting into records of a value and its index, and splitting those again.
#include <algorithm>
#include <cmath>
#include <vector>

#include "ascendc/calls/lanes.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(Sort32, PIPE_V, unconfirmed(kRealTypes));
FOOTHILL_ROW(Sort, PIPE_V, unconfirmed(kRealTypes));
FOOTHILL_ROW(Extract, PIPE_V, unconfirmed(kRealTypes));

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

constexpr int64_t kValuesInRepeat = 32;
constexpr int64_t kRecordBytes = 8;
constexpr int64_t kIndexBytes = 4;

// The number of values, or 0 if there is nothing to do.
int64_t values_in(Core& core, Element element, int64_t repeat) {
  core.require_type("the values", element);
  check_repeat(core, repeat);
  return core.skips_vector_work() ? 0 : repeat * kValuesInRepeat;
}

}  // namespace

void sort(Callee callee, const Local& dst, const Operand& values, const Local& indices,
          int64_t repeat, bool whole) {
  Core& core = enter(callee);
  const int64_t count = values_in(core, values.element, repeat);
  if (count == 0) return;
  const int64_t size = std::min(bytes_in(values.element, 1), kRecordBytes - kIndexBytes);
  const int64_t keys = vector_access(core, "the values", values.tensor, count * size, Use::kRead);
  const int64_t places =
      vector_access(core, "the indices", indices, count * kIndexBytes, Use::kRead);
  const int64_t sorted = vector_access(core, "dst", dst, count * kRecordBytes, Use::kWrite);

  struct Record {
    float key;
    Value value;
    Value index;
  };
  std::vector<Record> records(count);
  for (int64_t i = 0; i < count; ++i) {
    const Value value = core.memory.value_at(keys + i * size, size);
    records[i] = {decoded<float>(values.element, value.bits), value,
                  core.memory.value_at(places + i * kIndexBytes, kIndexBytes)};
  }
  const int64_t run = whole ? count : kValuesInRepeat;
  for (auto first = records.begin(); first != records.end(); first += run) {
    std::stable_sort(first, first + run, [](const Record& a, const Record& b) {
      return a.key > b.key || (std::isnan(a.key) && !std::isnan(b.key));
    });
  }
  for (int64_t i = 0; i < count; ++i) {
    core.memory.set_value(sorted + i * kRecordBytes, kRecordBytes - kIndexBytes, records[i].value);
    core.memory.set_value(sorted + (i + 1) * kRecordBytes - kIndexBytes, kIndexBytes,
                          records[i].index);
  }
}

void split_sorted(const Operand& values, const Local& indices, const Local& sorted,
                  int64_t repeat) {
  Core& core = enter(rows::kExtract);
  const int64_t count = values_in(core, values.element, repeat);
  if (count == 0) return;
  const int64_t size = bytes_in(values.element, 1);
  const int64_t records =
      vector_access(core, "the sorted records", sorted, count * kRecordBytes, Use::kRead);
  const int64_t keys = vector_access(core, "the values", values.tensor, count * size, Use::kWrite);
  const int64_t places =
      vector_access(core, "the indices", indices, count * kIndexBytes, Use::kWrite);
  LocalMemory& memory = core.memory;
  for (int64_t i = 0; i < count; ++i) {
    const Value index =
        memory.value_at(records + (i + 1) * kRecordBytes - kIndexBytes, kIndexBytes);
    memory.set_value(keys + i * size, size, memory.value_at(records + i * kRecordBytes, size));
    memory.set_value(places + i * kIndexBytes, kIndexBytes, index);
  }
}

}  // namespace foothill::kernel
