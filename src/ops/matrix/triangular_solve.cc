// Solves by substitution, in double precision. Threads share out the matrices, and strips of the
// columns of their right-hand sides.
#include <algorithm>
#include <vector>

#include "base/arithmetic.h"
#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "base/wide_range.h"
#include "kernels/subtracted_products.h"
#include "loops/complex.h"
#include "loops/elementwise/copy.h"
#include "loops/matrix/batches.h"
#include "loops/matrix/shared_type.h"
#include "loops/promotion.h"
#include "opbase/steps.h"
#include "ops/matrix/plans.h"

namespace foothill {
namespace {

constexpr int64_t kStripColumns = 64;
constexpr int64_t kBlockRows = 8;
constexpr double kNanosecondsPerProduct = 0.1;

struct Substitution {
  Rows a;
  Rows b;
  Rows x;
  int64_t size;
  bool upper;
  bool unit_diagonal;
  bool is_complex;

  // Turns a strip of right-hand sides into their solution, a block of rows at a time.
  template <class T, class Sum>
  void substitute(const TileScratch& scratch, const Tile& strip, Sum* values) const {
    const PitchedRows<Sum> solution{values, strip.columns};
    for (int64_t done = 0; done < size; done += kBlockRows) {
      const int64_t rows = std::min(kBlockRows, size - done);
      const int64_t first = upper ? size - done - rows : done;
      // Of these rows of A, only the columns from the diagonal's block outwards are needed.
      const Tile tile{strip.row + first, rows, upper ? first : 0, done + rows};
      const PitchedRows<const T> factors{a.read<T>(scratch, tile, 1), tile.columns};
      const auto take_out = [&](int64_t row, int64_t count, int64_t first_known, int64_t knowns) {
        subtract_products(SubtractedProducts<Sum, T>{
            .out = {solution[row], strip.columns},
            .factors = {factors[row - first] + first_known - tile.column, tile.columns},
            .terms = {solution[first_known], strip.columns},
            .rows = count,
            .columns = strip.columns,
            .depth = knowns});
      };
      take_out(first, rows, upper ? first + rows : 0, done);
      for (int64_t step = 0; step < rows; ++step) {
        const int64_t row = upper ? first + rows - 1 - step : first + step;
        take_out(row, 1, upper ? row + 1 : first, step);
        if (unit_diagonal) continue;
        const Sum diagonal = factors[row - first][row - tile.column];
        for (int64_t i = 0; i < strip.columns; ++i) solution[row][i] /= diagonal;
      }
    }
  }

  template <class T, class Wide>
  void solve(const TileScratch& scratch, const Tile& strip) const {
    auto* solution = scratch.area<T>(0);
    const auto* given = b.read<T>(scratch, strip, 0);
    if (given != solution) std::copy_n(given, strip.size(), solution);
    const OverflowWatch watch;
    substitute<T>(scratch, strip, solution);
    if (watch.has_overflowed()) {
      given = b.read<T>(scratch, strip, 0);
      std::vector<Wide> wide(given, given + strip.size());
      substitute<T>(scratch, strip, wide.data());
      std::ranges::transform(wide, solution, [](Wide value) { return static_cast<T>(value); });
    }
    x.write(scratch, strip, solution);
  }

  double nanoseconds() const {
    return static_cast<double>(x.rows().count() * x.columns().count()) * static_cast<double>(size) *
           kNanosecondsPerProduct;
  }

  void operator()(const Task& task) const {
    const int64_t columns = x.columns().count();
    const int64_t strips = ceil_div(columns, kStripColumns);
    parallel_for(x.rows().count() / size * strips, nanoseconds(), [&](int64_t begin, int64_t end) {
      const TileScratch scratch(task, 2, size * std::clamp(columns, kBlockRows, kStripColumns));
      for (int64_t i = begin; i < end; ++i) {
        const int64_t column = i % strips * kStripColumns;
        const Tile strip{i / strips * size, size, column,
                         std::min(kStripColumns, columns - column)};
        is_complex ? solve<Complex128, std::complex<WideRange<double>>>(scratch, strip)
                   : solve<double, WideRange<double>>(scratch, strip);
      }
    });
  }
};

}  // namespace

Work plan_triangular_solve(const Operand& b, const Operand& a, bool upper, bool transpose,
                           bool unitriangular, Output solution, Output copy_of_a) {
  if (a.rank < 2 || a.dims[a.rank - 1] != a.dims[a.rank - 2]) {
    refuse("A has shape {}, but it must be [..., M, M]", list_text(a.shape()));
  }
  const int64_t size = a.dims[a.rank - 1];
  if (b.rank < 2 || b.dims[b.rank - 2] != size) {
    refuse("b has shape {}, but it must be [..., {}, K], as A has shape {}", list_text(b.shape()),
           size, list_text(a.shape()));
  }
  Operand sides = b;
  Operand matrices = a;
  broadcast_batches(sides, matrices);
  const Operand& x =
      solution.with_shape(sides.shape(), shared_type({&b, &a}), "that of b, broadcast");
  const Operand& m = copy_of_a.with_shape(matrices.shape(), a.dtype, "that of A, broadcast");
  const bool is_complex = category_of(shared_type({&b, &x, &m})) == Category::kComplex;
  std::vector<Work> steps{plan_copy(matrices, m)};
  if (x.count() > 0) {
    const auto rows_of = [=](const Operand& operand) {
      return Rows::along_last_axes(operand, 1, is_complex ? ACL_COMPLEX128 : ACL_DOUBLE);
    };
    const Substitution substitution{rows_of(transpose ? transposed(matrices) : matrices),
                                    rows_of(sides),
                                    rows_of(x),
                                    size,
                                    upper != transpose,
                                    unitriangular,
                                    is_complex};
    steps.push_back({.nanoseconds = substitution.nanoseconds(), .run = substitution});
  }
  return in_turn(std::move(steps));
}

}  // namespace foothill
