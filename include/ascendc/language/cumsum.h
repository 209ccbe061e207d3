// Running sums along one axis of a matrix.
#pragma once

#include "ascendc/language/routine_forms.h"

#pragma GCC visibility push(default)
namespace foothill::kernel {

// `last_row` may be null.
void running_sums(const Local& dst, const Local* last_row, const Operand& src, Matrix shape,
                  bool along_rows);

}  // namespace foothill::kernel
#pragma GCC visibility pop

namespace AscendC {

struct CumSumConfig {
  // CumSum takes this number, since g++ 12 crashes on a reference to a template's local constant.
  constexpr operator int() const { return (isLastAxis ? 1 : 0) | (outputLastRow ? 2 : 0); }

  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
  constexpr CumSumInfo() = default;
  constexpr CumSumInfo(fhk::Whole rows, fhk::Whole columns)
      : outter(rows.value), inner(columns.value) {}

  int64_t outter = 0;
  int64_t inner = 0;
};

FOOTHILL_AROUND_SCRATCH(CumSum, (class T, int config = defaultCumSumConfig),
                        (const LocalTensor<T>& dst, const LocalTensor<T>& lastRow,
                         const LocalTensor<T>& src),
                        (const CumSumInfo& info), const fhk::Local last = fhk::local_of(lastRow);
                        fhk::running_sums(fhk::local_of(dst), (config & 2) != 0 ? &last : nullptr,
                                          fhk::operand(src), {info.outter, info.inner, info.inner},
                                          (config & 1) != 0))

}  // namespace AscendC
