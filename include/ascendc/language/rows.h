// How the typed layer names a call's row, which the library defines (ascendc/core/row.h). None of
// it is a promise to users.
#pragma once

// The rows lie in here so that the macro that declares a call can declare its row.
namespace AscendC::foothill_rows {}

namespace foothill::kernel {

namespace rows = AscendC::foothill_rows;

struct Row;

// A row, and the name that reports use if the author spelt the call another way.
struct Callee {
  constexpr Callee(const Row& its_row, const char* its_spelling = nullptr)
      : row(&its_row), spelling(its_spelling) {}

  const Row* row;
  const char* spelling;
};

}  // namespace foothill::kernel

// In namespace AscendC, this declares fhk::rows::kName.
#define FOOTHILL_DECLARE_ROW(Name)                                                   \
  namespace foothill_rows {                                                          \
  extern __attribute__((visibility("default"))) const foothill::kernel::Row k##Name; \
  }
