// What the library knows about a call of the language. Each family in calls/ defines its own rows.
#pragma once

#include "ascendc/core/elements.h"
#include "ascendc/language/rows.h"

namespace foothill::ascendc {

// The element types that a call takes on the chips whose types are known.
struct Accepted {
  TypeSet allowed;  // Empty: any number type.
  // Whether another type is an error, or only a warning.
  bool is_confirmed = true;
  TypeSet certainly_refused = {};
};

constexpr Accepted kAnyType = {};
constexpr Accepted confirmed(TypeSet allowed) { return {allowed}; }
constexpr Accepted unconfirmed(TypeSet allowed, TypeSet certainly_refused = {}) {
  return {allowed, false, certainly_refused};
}

constexpr TypeSet kRealTypes = {Type::kHalf, Type::kFloat};
constexpr TypeSet kTwoAndFourByteTypes = {Type::kInt16,  Type::kUint16, Type::kInt32,
                                          Type::kUint32, Type::kHalf,   Type::kBfloat16,
                                          Type::kFloat};
// For a routine. That none does arithmetic on bfloat16_t is certain.
constexpr Accepted kProbablyReal = unconfirmed(kRealTypes, {Type::kBfloat16});

// A function of up to three values, over `count` lanes. calls/formulas.h makes one from a lambda.
struct Formula {
  template <class Number>
  using Loop = void (*)(const Number* a, const Number* b, const Number* c, Number* result,
                        int count);

  Loop<float> on_reals = nullptr;
  Loop<int64_t> on_integers = nullptr;  // Null: integers go through float.
  bool reads_dst = false;               // c is what the destination held.
  bool has_absorbing_zero = false;      // For integers, a b of 0 gives 0 even from garbage.
  Loop<int64_t> on_uint64 = nullptr;    // Only if the sign of an int64_t would change the result.
  float device_error = 0;               // Relative. 0: no more than rounding makes.
  Loop<float> on_halves = nullptr;      // Only if a half result is rounded on the way too.

  Loop<int64_t> for_integers(Element element) const {
    return element.type == Type::kUint64 && on_uint64 != nullptr ? on_uint64 : on_integers;
  }
};

}  // namespace foothill::ascendc

struct foothill::kernel::Row {
  const char* name;
  pipe_t pipe;
  ascendc::Accepted types = {};
  ascendc::Formula formula = {};  // Only if the call works lane by lane.
};

namespace foothill::ascendc {
using kernel::Callee;
using kernel::Row;
}  // namespace foothill::ascendc

namespace AscendC::foothill_rows {
using namespace foothill::ascendc;
using enum foothill::kernel::Type;
}  // namespace AscendC::foothill_rows

// In namespace AscendC::foothill_rows, this defines kName from a pipe, types and a formula.
#define FOOTHILL_ROW(Name, ...)                                                      \
  extern __attribute__((visibility("default"))) const foothill::kernel::Row k##Name; \
  constexpr foothill::kernel::Row k##Name = {#Name, __VA_ARGS__}
