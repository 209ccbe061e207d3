// Calls an operator's tiling and inference functions from a unit test, with no device and no
// kernel. It is Foothill's own: the vendor's toolkit has no such header.
//
//   const foothill::TilingResult tiling = foothill::ContextBuilder("AddCustom")
//                                             .Input("x", {8, 100}, ge::DT_FLOAT)
//                                             .Input("y", {8, 100}, ge::DT_FLOAT)
//                                             .RunTiling();
//
// A function that fails gives a status. A mistake in the test itself, such as an unknown name,
// throws std::runtime_error.
#pragma once

#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "foothill/detail/attribute.h"
#include "register/op_impl_registry.h"

#pragma GCC visibility push(default)
namespace foothill {

struct TilingResult {
  ge::graphStatus status = ge::GRAPH_FAILED;
  std::string message;  // Why it failed, with what it logged.
  uint32_t block_dim = 0;
  uint64_t tiling_key = 0;
  std::vector<size_t> workspace_sizes;
  std::vector<unsigned char> bytes;

  // The tiling data as a plain struct, or as a class from BEGIN_TILING_DATA_DEF.
  template <class T>
  T Data() const {
    if (bytes.size() != sizeof(T)) {
      throw std::runtime_error("the tiling data has " + std::to_string(bytes.size()) +
                               " bytes, but this type has " + std::to_string(sizeof(T)));
    }
    T data;
    std::memcpy(static_cast<void*>(&data), bytes.data(), sizeof(T));
    return data;
  }
};

// Each list has an entry for each output. What was not inferred is {-2} or DT_UNDEFINED.
struct InferenceResult {
  ge::graphStatus status = ge::GRAPH_FAILED;
  std::string message;
  std::vector<gert::Shape> shapes;
  std::vector<ge::DataType> dtypes;
};

class ContextBuilder {
 public:
  // The operator comes from this program, or else from the installed and named packages.
  explicit ContextBuilder(const std::string& type);
  ~ContextBuilder();

  // By the OpDef's names, in any order. Leave out an optional tensor, and repeat a dynamic one.
  // Dtypes are not checked against the OpDef, so that a test can reach the function's own checks.
  ContextBuilder& Input(const std::string& name, const gert::Shape& shape, ge::DataType dtype,
                        ge::Format format = ge::FORMAT_ND);
  // The values of the input that was added last, for GetData.
  template <class T>
  ContextBuilder& Values(const std::vector<T>& values) {
    return set_values(values.data(), values.size() * sizeof(T));
  }
  // A required output that is left out is inferred.
  ContextBuilder& Output(const std::string& name, const gert::Shape& shape, ge::DataType dtype,
                         ge::Format format = ge::FORMAT_ND);
  // A number, bool, string or std::vector. One that is left out has its default.
  ContextBuilder& Attr(const std::string& name, const detail::Attribute& value);

  // The chip is the one that the operator would run as. These change it, or parts of it.
  ContextBuilder& Soc(const std::string& chip);
  ContextBuilder& CoreNum(uint32_t vector_cores);
  ContextBuilder& UbSize(uint64_t bytes);
  ContextBuilder& Deterministic(bool on);

  TilingResult RunTiling() const;
  InferenceResult RunInference() const;

 private:
  struct State;
  ContextBuilder& set_values(const void* values, size_t bytes);

  std::unique_ptr<State> state_;
};

}  // namespace foothill
#pragma GCC visibility pop
