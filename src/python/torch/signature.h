// The arguments of an ATen operator: how they leave a kernel's stack, and how they go on to
// PyTorch's own CPU kernel.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <tuple>
#include <utility>

#include "opbase/descriptors.h"
#include "python/torch/abi.h"

namespace foothill::python::torch {

struct Argument {
  Tensor* tensor = nullptr;
  OwnedTensor owner;
  IntArray integers;           // Also bools.
  int64_t integer = 0;         // Also a bool or a dtype.
  bool is_given = false;       // For one that is optional.
  std::optional<double> real;  // Also a Scalar.
};

constexpr size_t kMostArguments = 12;
using ArgumentArray = std::array<Argument, kMostArguments>;
using Results = std::array<OwnedTensor, 3>;

// C++ types that are passed as PyTorch's own are.
struct IntArrayRef {
  const int64_t* data;
  size_t size;
};
using OptionalTensor = std::optional<Tensor>;
using OptionalReal = std::optional<double>;
using OutputMask = std::array<bool, 3>;
enum class ScalarType : int8_t {};

// Its destructor is not trivial, so it is returned through memory, as at::Tensor is.
struct ReturnedTensor : Tensor {
  ~ReturnedTensor() {}
};
using TwoTensors = std::tuple<ReturnedTensor, ReturnedTensor>;
using ThreeTensors = std::tuple<ReturnedTensor, ReturnedTensor, ReturnedTensor>;

template <class T>
constexpr bool kIsOptional = requires(T value) {
  value.has_value();
};

inline std::optional<Slot> take_optional(Slot slot) {
  auto* place = reinterpret_cast<Slot*>(slot);
  if (place == nullptr) return std::nullopt;
  const Slot value = *place;
  abi().delete_optional(place);
  return value;
}

template <class T>
void take(Slot slot, Argument& argument) {
  if constexpr (std::is_same_v<T, Tensor>) {
    argument.owner.reset(argument.tensor = reinterpret_cast<Tensor*>(slot));
  } else if constexpr (kIsOptional<T>) {
    const auto value = take_optional(slot);
    argument.is_given = value.has_value();
    if (value) take<typename T::value_type>(*value, argument);
  } else if constexpr (std::is_same_v<T, double>) {
    argument.real = std::bit_cast<double>(slot);
  } else if constexpr (std::is_same_v<T, IntArrayRef> || std::is_same_v<T, OutputMask>) {
    auto* list = reinterpret_cast<void*>(slot);
    size_t size = 0;
    abi().list_size(list, &size);
    argument.integers.resize(size);
    for (size_t i = 0; i < size; ++i) {
      abi().list_item(list, i, reinterpret_cast<Slot*>(&argument.integers[i]));
    }
    abi().delete_list(list);
  } else {
    argument.integer = static_cast<int64_t>(slot);
  }
}

template <class T>
T pass(const Argument& argument) {
  if constexpr (std::is_same_v<T, Tensor>) {
    return *argument.tensor;
  } else if constexpr (kIsOptional<T>) {
    return argument.is_given ? T(pass<typename T::value_type>(argument)) : std::nullopt;
  } else if constexpr (std::is_same_v<T, double>) {
    return *argument.real;
  } else if constexpr (std::is_same_v<T, OutputMask>) {
    return {argument.integers.at(0) != 0, argument.integers.at(1) != 0,
            argument.integers.at(2) != 0};
  } else if constexpr (std::is_same_v<T, IntArrayRef>) {
    return {argument.integers.data(), argument.integers.size()};
  } else {
    return static_cast<T>(argument.integer);
  }
}

inline OwnedTensor undefined_tensor() {
  Tensor* tensor = nullptr;
  abi().new_undefined_tensor(&tensor);
  return OwnedTensor(tensor);
}

inline OwnedTensor adopt(const ReturnedTensor& returned) {
  OwnedTensor tensor = undefined_tensor();  // Which holds no count that would need giving back.
  tensor->impl = returned.impl;
  return tensor;
}

struct Signature {
  // How the parameters are spelt at the end of the name of PyTorch's function.
  const char* mangled;
  void (*take_arguments)(const Slot* stack, ArgumentArray& arguments);
  Results (*call)(void* function, const ArgumentArray& arguments);
};

template <class Result, class... Parameters>
class SignatureOf {
 public:
  static constexpr Signature spelt(const char* mangled) {
    return {mangled,
            [](const Slot* stack, ArgumentArray& arguments) {
              size_t i = 0;
              ((take<std::decay_t<Parameters>>(stack[i], arguments[i]), ++i), ...);
            },
            [](void* function, const ArgumentArray& arguments) {
              return call(function, arguments, std::index_sequence_for<Parameters...>());
            }};
  }

 private:
  template <size_t... Places>
  static Results call(void* function, const ArgumentArray& arguments,
                      std::index_sequence<Places...> /*places*/) {
    const Result result = reinterpret_cast<Result (*)(Parameters...)>(function)(
        pass<std::decay_t<Parameters>>(arguments[Places])...);
    if constexpr (std::is_same_v<Result, ReturnedTensor>) {
      return {adopt(result)};
    } else {
      return std::apply([](const auto&... each) { return Results{adopt(each)...}; }, result);
    }
  }
};

}  // namespace foothill::python::torch
