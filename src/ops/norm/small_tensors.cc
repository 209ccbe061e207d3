#include "ops/norm/small_tensors.h"

#include <algorithm>

#include "loops/rows/rows.h"

namespace foothill {
namespace {

void for_each_part(const Task& task, const Operand& operand, int64_t first, int64_t count,
                   FunctionRef<void(const Rows&, const TileScratch&, const Tile&)> visit) {
  constexpr int64_t kPart = 2 << 10;
  const Rows rows = Rows::along(operand, Axes::kAll, ACL_DOUBLE);
  const TileScratch scratch(task, 1, kPart);
  for (int64_t at = 0; at < count; at += kPart) {
    visit(rows, scratch, {0, 1, first + at, std::min(kPart, count - at)});
  }
}

}  // namespace

std::vector<double> read_doubles(const Task& task, const Operand& operand) {
  std::vector<double> values;
  values.reserve(operand.count());
  for_each_part(task, operand, 0, operand.count(),
                [&](const Rows& rows, const TileScratch& scratch, const Tile& part) {
                  const auto* read = rows.read<double>(scratch, part, 0);
                  values.insert(values.end(), read, read + part.columns);
                });
  return values;
}

void write_doubles(const Task& task, const Operand& operand, std::span<const double> values,
                   int64_t first) {
  for_each_part(task, operand, first, std::ssize(values),
                [&](const Rows& rows, const TileScratch& scratch, const Tile& part) {
                  rows.write(scratch, part, &values[part.column - first]);
                });
}

}  // namespace foothill
