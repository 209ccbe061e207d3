// Turns the arguments of one call into a plan, for the C functions and for direct calls alike. Give
// it each argument by its place among the parameters, and then call plan(). It makes every check
// that follows from the operator's entry.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include "base/export.h"
#include "base/function_ref.h"
#include "opbase/arguments.h"
#include "opbase/operator_spec.h"

namespace foothill {

constexpr size_t kMaxParameters = 64;

// An argument that the C function takes by value.
using Number = std::variant<int64_t, double>;

class FOOTHILL_API Binder {
 public:
  // Gives strides to a dtype and a shape.
  using LayOut = FunctionRef<View(const View&)>;

  // `plan` gets at most `tensors` operands.
  Binder(const OperatorSpec& spec, const Rules& rules, Plan& plan, size_t tensors);
  Binder(const Binder&) = delete;
  Binder& operator=(const Binder&) = delete;

  // The members of a list follow, through add_tensor or add_open_output.
  void start_list(int parameter);
  // `rank` may be more than `view` holds, and `extent` is the view's.
  const Operand& add_tensor(int parameter, const View& view, size_t rank,
                            const std::optional<ByteRange>& extent);
  // An output that the plan function is to describe. If it does not, the dtype stays undefined.
  const Operand& add_open_output(int parameter);

  void set_scalar(int parameter, const Scalar& scalar);
  void set_scalars(int parameter, ScalarList scalars);
  // An IntArray, a FloatArray or a BoolArray.
  void set_array(int parameter, std::shared_ptr<const void> array);
  void set_text(int parameter, const char* text);
  void set_number(int parameter, Number number);

  // Sets the plan's work. `lay_out` is needed if an output is open.
  void plan(const LayOut* lay_out = nullptr);

  // What follows is for the generated code that calls plan functions, and for the chips' limits.

  const OperatorSpec& spec() const { return spec_; }
  const Rules& rules() const { return rules_; }

  // An Operand, a Scalar, a ScalarList or an array. Null for an argument that is absent.
  template <class T>
  const T* get(int parameter) const {
    return static_cast<const T*>(objects_[parameter]);
  }

  OperandList list(int parameter) const {
    return {get<Operand>(parameter), objects_[parameter] ? values_[parameter].members : 0};
  }
  Output output(int parameter) {
    return objects_[parameter] ? Output(*get<Operand>(parameter), *this, parameter) : Output();
  }
  OutputList outputs(int parameter) { return {list(parameter), *this, parameter}; }
  std::string_view text(int parameter) const {
    return objects_[parameter] ? get<char>(parameter) : "";
  }

  template <class T>
  T number(int parameter) const {
    const Number& given = *get<Number>(parameter);
    if constexpr (std::is_floating_point_v<T>) {
      return std::visit([](auto value) { return static_cast<T>(value); }, given);
    } else {
      const int64_t value = std::get<int64_t>(given);
      if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) < 8) {
        if (!std::in_range<T>(value)) refuse_out_of_range(parameter, value);
      }
      return static_cast<T>(value);
    }
  }

 private:
  friend class Output;

  // Left uninitialised, since most calls have few parameters.
  union Value {
    Value() {}

    Number number;
    Scalar scalar;
    size_t members;
  };

  const Parameter& accept(int parameter) const;
  Operand& add_operand(int parameter, const View& view, ByteRange extent);
  void check_tensor(int parameter, const View& view, size_t rank, bool has_extent) const;
  void make_output(int parameter, int slot, std::span<const int64_t> shape, aclDataType dtype);
  [[noreturn]] void refuse_out_of_range(int parameter, int64_t value) const;

  const OperatorSpec& spec_;
  Rules rules_;
  Plan& plan_;
  const LayOut* lay_out_ = nullptr;
  std::array<const void*, kMaxParameters> objects_;
  std::array<Value, kMaxParameters> values_;
  std::vector<std::shared_ptr<const void>> arrays_;
};

}  // namespace foothill
