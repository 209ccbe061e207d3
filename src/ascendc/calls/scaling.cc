// Scales a matrix by smaller ones. The rows' types are the source's.
#include "ascendc/language/scaling.h"

#include <bit>

#include "ascendc/calls/formulas.h"
#include "ascendc/calls/local_grid.h"

namespace AscendC::foothill_rows {

FOOTHILL_ROW(AscendQuant, PIPE_V, kProbablyReal,
             of_reals([](float x, float scale, float offset) { return x * scale + offset; }));
FOOTHILL_ROW(AscendDequant, PIPE_V, unconfirmed({kInt32}),
             of_reals([](float x, float scale) { return x * scale; }));
FOOTHILL_ROW(AscendAntiQuant, PIPE_V, unconfirmed({kInt4, kInt8}),
             of_reals([](float x, float scale, float offset) { return (x + offset) * scale; }));
FOOTHILL_ROW(DropOut, PIPE_V, kProbablyReal, of_reals([](float x, float kept, float chance) {
               return kept != 0 ? x / chance : 0;
             }));

}  // namespace AscendC::foothill_rows

namespace foothill::kernel {

using namespace ascendc;

namespace {

class SpreadFactor {
 public:
  SpreadFactor(Core& core, const Spread& spread, const Matrix& whole)
      : grid_(core, spread.name, spread.operand, spread.shape, Use::kRead),
        is_packed_(spread.operand.element.type == Type::kUint64) {
    core.require_type(spread.name, spread.operand.element, {spread.operand.element.type}, true);
    const Matrix& shape = spread.shape;
    if (shape.rows == 0 || shape.columns == 0 || whole.rows % shape.rows != 0 ||
        whole.columns % shape.columns != 0) {
      core.stop(Check::kBadArgument, [&] {
        return text("{} is {} by {}, which does not divide src's {} by {}", spread.name, shape.rows,
                    shape.columns, whole.rows, whole.columns);
      });
    }
    rows_each_ = whole.rows / shape.rows;
    columns_each_ = whole.columns / shape.columns;
  }

  float take(int64_t row, int64_t column, Value& result) const {
    const Value value = grid_.at(row / rows_each_, column / columns_each_);
    result = depending(result, value);
    return is_packed_ ? std::bit_cast<float>(static_cast<uint32_t>(value.bits))
                      : grid_.number(value);
  }

 private:
  LocalGrid grid_;
  bool is_packed_;  // A float in the low half of each word.
  int64_t rows_each_ = 1;
  int64_t columns_each_ = 1;
};

}  // namespace

Matrix rows_of(const char* call, int64_t count, int64_t columns) {
  Core& core = enter(call);
  core.require_size("the count", count);
  if (count == 0) return {0, columns, columns};
  if (columns <= 0 || count % columns != 0) {
    core.stop(Check::kBadArgument, [&] {
      return text("src has {} elements, which is no multiple of {}", count, columns);
    });
  }
  return {count / columns, columns, columns};
}

void apply_spread(Callee callee, const Operand& dst, int64_t dst_pitch, const Spread& src,
                  const Spread& b, const Spread& c) {
  Core& core = enter(callee);
  const Matrix& shape = src.shape;
  core.require_type("src", src.operand.element);
  core.require_type("dst", dst.element, {Type::kInt8, Type::kHalf, Type::kBfloat16, Type::kFloat},
                    false);
  if (core.skips_vector_work() || shape.rows == 0 || shape.columns == 0) return;
  const SpreadFactor factors[] = {{core, src, shape}, {core, b, shape}, {core, c, shape}};
  const LocalGrid to(core, "dst", dst, {shape.rows, shape.columns, dst_pitch}, Use::kWrite);
  const int64_t dst_bytes = bytes_in(dst.element, (shape.rows - 1) * dst_pitch + shape.columns);
  const int64_t src_bytes =
      bytes_in(src.operand.element, (shape.rows - 1) * shape.pitch + shape.columns);
  const int64_t distance = src.operand.tensor.address - dst.tensor.address;
  if (distance != 0 || dst_bytes > src_bytes)
    core.forbid_overlap(dst_bytes, "src", src_bytes, distance);

  for (int64_t row = 0; row < shape.rows; ++row) {
    for (int64_t column = 0; column < shape.columns; ++column) {
      Value result;
      float x[3];
      for (int i = 0; i < 3; ++i) x[i] = factors[i].take(row, column, result);
      float number = 0;
      core.row->formula.on_reals(&x[0], &x[1], &x[2], &number, 1);
      narrow(dst.element, &number, 1, reinterpret_cast<std::byte*>(&result.bits));
      to.put(row, column, result);
    }
  }
}

}  // namespace foothill::kernel
