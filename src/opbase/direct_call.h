// A call of an operator on the caller's own thread and memory, with no handles and no stream.
#pragma once

#include <array>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <span>
#include <utility>
#include <variant>

#include "base/export.h"
#include "opbase/phases.h"

namespace foothill {

// An argument that the C function takes by value, or in an aclScalar.
using Number = std::variant<int64_t, double>;

// `number` as the C type of the parameter `name`.
template <class T>
T number_as(const Number& number, const char* name) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::visit([](auto value) { return static_cast<T>(value); }, number);
  } else {
    const int64_t value = std::get<int64_t>(number);
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      if (!std::in_range<T>(value)) refuse("{} is {}, which is out of range", name, value);
    }
    return static_cast<T>(value);
  }
}

// An operator as a DirectCall needs it. In `Arguments`, a value is a Number.
struct DirectOperator {
  const OperatorSpec* spec;
  Work (*plan)(const Arguments&);
  // The dtype and shape that the inputs imply for an output, if its entry says how.
  std::optional<View> (*result)(const Arguments&, int parameter);
};

// Give it each argument, by its place among the parameters, then plan, then run. It makes the
// checks that phase one makes.
class FOOTHILL_API DirectCall {
 public:
  DirectCall(const DirectOperator& callee, const Rules& rules);
  DirectCall(const DirectCall&) = delete;
  DirectCall& operator=(const DirectCall&) = delete;

  // Strides count elements. An output's data may be null until set_data.
  void set_tensor(int parameter, aclDataType dtype, std::span<const int64_t> shape,
                  std::span<const int64_t> strides, void* data);
  void set_tensor(int parameter, const View& view, void* data);
  void set_data(int parameter, void* data);
  void set_integers(int parameter, IntArray values);
  void set_number(int parameter, Number value);

  // Null for a tensor that has not been given.
  const Operand* operand(int parameter) const { return arguments_.get<Operand>(parameter); }
  const std::byte* data(int parameter) const { return data_[operand(parameter)->slot]; }

  // The dtype and shape of an output, without strides. All inputs must have been given.
  View result(int parameter) const;

  // Returns the estimate of the time on one thread, in nanoseconds.
  double plan();
  void run();

 private:
  void add_operand(int parameter, const View& view, size_t rank, void* data);
  void require_inputs() const;

  const DirectOperator& callee_;
  const OperatorSpec& spec_;
  Arguments arguments_;
  Plan plan_;
  std::array<std::byte*, kMaxParameters> data_;  // By slot.
  std::array<Number, kMaxParameters> numbers_;
  std::forward_list<Scalar> scalars_;
  std::forward_list<IntArray> integers_;
};

}  // namespace foothill
