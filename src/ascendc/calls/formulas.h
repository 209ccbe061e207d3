// Makes a row's formula from a lambda of one, two or three values, which captures nothing.
#pragma once

#include <type_traits>

#include "ascendc/core/row.h"

namespace foothill::ascendc {

// The function sees each Number as a Seen.
template <class Function, class Number, class Seen = Number>
void formula_loop(const Number* a, [[maybe_unused]] const Number* b,
                  [[maybe_unused]] const Number* c, Number* result, int count) {
  const Function function;
  for (int i = 0; i < count; ++i) {
    const auto x = static_cast<Seen>(a[i]);
    if constexpr (std::is_invocable_v<Function, Seen>) {
      result[i] = static_cast<Number>(function(x));
    } else if constexpr (std::is_invocable_v<Function, Seen, Seen>) {
      result[i] = static_cast<Number>(function(x, static_cast<Seen>(b[i])));
    } else {
      result[i] =
          static_cast<Number>(function(x, static_cast<Seen>(b[i]), static_cast<Seen>(c[i])));
    }
  }
}

// half is computed in float and rounded once.
template <class Function>
constexpr Formula of_reals(Function /*function*/) {
  return {formula_loop<Function, float>};
}

// Integers are seen as int64_t, so the function must not overflow that.
template <class OfReals, class OfIntegers>
constexpr Formula of_numbers(OfReals /*of_reals*/, OfIntegers /*of_integers*/) {
  return {formula_loop<OfReals, float>, formula_loop<OfIntegers, int64_t>};
}

template <class Function>
constexpr Formula of_numbers(Function function) {
  return of_numbers(function, function);
}

// Integers are seen as uint64_t, so they wrap.
template <class Function>
constexpr Formula wrapping(Function /*function*/) {
  return {formula_loop<Function, float>, formula_loop<Function, int64_t, uint64_t>};
}

// For apply_logic, each bit of the result must depend only on that bit of the arguments.
template <class Function>
constexpr Formula of_bits(Function /*function*/) {
  return {nullptr, formula_loop<Function, int64_t, uint64_t>};
}

// For a formula that needs another function for uint64_t, which the 950 has.
template <class Function>
constexpr Formula or_for_uint64(Formula formula, Function /*function*/) {
  formula.on_uint64 = formula_loop<Function, int64_t, uint64_t>;
  return formula;
}

// For a function that takes every kind of number, and depends on signs.
template <class Function>
constexpr Formula ordering(Function function) {
  return or_for_uint64(of_numbers(function), function);
}

template <class Function>
constexpr Formula or_for_half(Formula formula, Function /*function*/) {
  formula.on_halves = formula_loop<Function, float>;
  return formula;
}

// The device's result may be off by this part of itself.
constexpr Formula approximate(float relative_error, Formula formula) {
  formula.device_error = relative_error;
  return formula;
}

// The function's third value is what the destination held.
constexpr Formula reading_dst(Formula formula) {
  formula.reads_dst = true;
  return formula;
}

}  // namespace foothill::ascendc
