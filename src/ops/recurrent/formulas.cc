#include <array>

#include "loops/axes.h"
#include "loops/elementwise/vector_formula.h"
#include "ops/recurrent/cells.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/recurrent/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

struct LstmCell : OnFloats {
  static constexpr double kNanoseconds = 60;
  template <class T>
  std::array<T, 7> operator()(T i, T f, T j, T o, T h, T c, T active) const {
    i = sigmoid(i);
    f = sigmoid(f);
    j = tanh(j);
    o = sigmoid(o);
    const T next_c = f * c + i * j;
    const T squashed = tanh(next_c);
    return {
        select(active > 0, o * squashed, h), select(active > 0, next_c, c), i, j, f, o, squashed};
  }
};

struct LstmCellGradient : OnFloats {
  template <class T>
  std::array<T, 6> operator()(T dy, T dh, T dc, T c, T i, T j, T f, T o, T squashed,
                              T active) const {
    const auto if_active = [&](T yes, T no) { return select(active > 0, yes, no); };
    const T of_h = dy + dh;
    const T of_c = dc + of_h * o * (1 - squashed * squashed);
    return {if_active(of_c * j * i * (1 - i), 0),
            if_active(of_c * c * f * (1 - f), 0),
            if_active(of_c * i * (1 - j * j), 0),
            if_active(of_h * squashed * o * (1 - o), 0),
            if_active(0, dh),
            if_active(of_c * f, dc)};
  }
};

struct GruCell : OnFloats {
  static constexpr double kNanoseconds = 40;
  template <class T>
  std::array<T, 5> operator()(T xr, T xz, T xn, T hr, T hz, T hn, T h, T active) const {
    const T r = sigmoid(xr + hr);
    const T z = sigmoid(xz + hz);
    const T n = tanh(xn + r * hn);
    return {select(active > 0, n + z * (h - n), h), r, z, n, hn};
  }
};

struct GruCellGradient : OnFloats {
  template <class T>
  std::array<T, 7> operator()(T dy, T dh, T h, T r, T z, T n, T hn, T active) const {
    const T of_h = select(active > 0, dy + dh, T(0));
    const T of_n = of_h * (1 - z) * (1 - n * n);
    const T of_r = of_n * hn * r * (1 - r);
    const T of_z = of_h * (h - n) * z * (1 - z);
    return {of_r, of_z, of_n, of_r, of_z, of_n * r, select(active > 0, of_h * z, dh)};
  }
};

struct IsLess : OnFloats {
  template <class T>
  T operator()(T left, T right) const {
    return select(left < right, T(1), T(0));
  }
};

struct IfActive : OnFloats {
  template <class T>
  T operator()(T value, T active) const {
    return select(active > 0, value, T(0));
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {
namespace {

std::vector<Operand> split_gates(Cell cell, const Operand& all) {
  const int64_t width = all.dims[1] / gate_count(cell);
  std::vector<Operand> gates;
  gates.reserve(gate_count(cell));
  for (int i = 0; i < gate_count(cell); ++i) gates.push_back(narrowed(all, 1, i * width, width));
  return gates;
}

}  // namespace

Work advance_cell(Cell cell, const CellStep& step, const std::vector<Operand>& next_states) {
  const std::vector<Operand> h = split_gates(cell, step.of_state);
  const std::vector<Operand>& kept = step.kept;
  if (cell == Cell::kLstm) {
    return map(FOOTHILL_FORMULA(LstmCell),
               {h[0], h[1], h[2], h[3], step.states[0], step.states[1], step.is_active},
               {next_states[0], next_states[1], kept[0], kept[1], kept[2], kept[3], kept[4]});
  }
  const std::vector<Operand> x = split_gates(cell, step.of_input);
  return map(FOOTHILL_FORMULA(GruCell),
             {x[0], x[1], x[2], h[0], h[1], h[2], step.states[0], step.is_active},
             {next_states[0], kept[0], kept[1], kept[2], kept[3]});
}

Work retrace_cell(Cell cell, const CellStep& step, const Operand& grad_y,
                  const std::vector<Operand>& grad_states, const Operand& direct_h) {
  const std::vector<Operand> x = split_gates(cell, step.of_input);
  const std::vector<Operand>& kept = step.kept;
  if (cell == Cell::kLstm) {
    return map(FOOTHILL_FORMULA(LstmCellGradient),
               {grad_y, grad_states[0], grad_states[1], step.states[1], kept[0], kept[1], kept[2],
                kept[3], kept[4], step.is_active},
               {x[0], x[1], x[2], x[3], direct_h, grad_states[1]});
  }
  const std::vector<Operand> h = split_gates(cell, step.of_state);
  return map(
      FOOTHILL_FORMULA(GruCellGradient),
      {grad_y, grad_states[0], step.states[0], kept[0], kept[1], kept[2], kept[3], step.is_active},
      {x[0], x[1], x[2], h[0], h[1], h[2], direct_h});
}

Work mark_less(const Operand& left, const Operand& right, const Operand& out) {
  return map(FOOTHILL_FORMULA(IsLess), {left, right}, {out});
}

Work copy_active(const Operand& values, const Input& is_active, const Operand& out) {
  return map(FOOTHILL_FORMULA(IfActive), {values, is_active}, {out});
}

}  // namespace foothill
#endif
