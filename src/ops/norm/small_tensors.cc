#include "ops/norm/small_tensors.h"

#include <algorithm>

#include "loops/rows/rows.h"

namespace foothill {
namespace {

// Calls visit(a T, the rows, scratch, a part). T is float for FLOAT, whose elements a plain loop
// converts sooner than Rows could plan to, and otherwise double.
template <class Visit>
void for_each_part(const Task& task, const Operand& operand, int64_t first, int64_t count,
                   const Visit& visit) {
  constexpr int64_t kPart = 2 << 10;
  const bool is_float = operand.dtype == ACL_FLOAT;
  const Rows rows = Rows::along(operand, Axes::kAll, is_float ? ACL_FLOAT : ACL_DOUBLE);
  const TileScratch scratch(task, 1, kPart);
  for (int64_t at = 0; at < count; at += kPart) {
    const Tile part{0, 1, first + at, std::min(kPart, count - at)};
    is_float ? visit(0.0F, rows, scratch, part) : visit(0.0, rows, scratch, part);
  }
}

}  // namespace

std::vector<double> read_doubles(const Task& task, const Operand& operand) {
  std::vector<double> values;
  values.reserve(operand.count());
  for_each_part(task, operand, 0, operand.count(),
                [&]<class T>(T, const Rows& rows, const TileScratch& scratch, const Tile& part) {
                  const T* read = rows.read<T>(scratch, part, 0);
                  values.insert(values.end(), read, read + part.columns);
                });
  return values;
}

void write_doubles(const Task& task, const Operand& operand, std::span<const double> values,
                   int64_t first) {
  for_each_part(task, operand, first, std::ssize(values),
                [&]<class T>(T, const Rows& rows, const TileScratch& scratch, const Tile& part) {
                  T* written = scratch.area<T>(0);
                  std::copy_n(&values[part.column - first], part.columns, written);
                  rows.write(scratch, part, written);
                });
}

}  // namespace foothill
