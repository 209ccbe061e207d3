// Inside Foothill a failure is an Error exception. base/boundary.h turns it into a status.
#pragma once

#include <stdexcept>
#include <string>

#include "aclnn/acl_meta.h"
#include "base/export.h"
#include "base/text.h"

namespace foothill {

// The message names the argument, its value and the rule. The boundary adds the call.
class FOOTHILL_API Error : public std::runtime_error {
 public:
  Error(int code, const std::string& message) : std::runtime_error(message), code_(code) {}

  // For an index or an axis that is out of range.
  static Error of_index(int code, const std::string& message) {
    Error error(code, message);
    error.fault_ = Fault::kIndex;
    return error;
  }

  // For an element type that is not accepted.
  static Error of_dtype(const std::string& message) {
    Error error(ACLNN_ERR_PARAM_INVALID, message);
    error.fault_ = Fault::kDType;
    return error;
  }

  int code() const { return code_; }
  bool is_index_error() const { return fault_ == Fault::kIndex; }
  bool is_dtype_error() const { return fault_ == Fault::kDType; }

 private:
  enum class Fault { kOther, kIndex, kDType };

  int code_;
  Fault fault_ = Fault::kOther;
};

[[noreturn]] FOOTHILL_API void throw_error(int code, fmt::string_view pattern,
                                           fmt::format_args args);

template <class... Args>
[[noreturn, gnu::cold]] void fail(int code, fmt::format_string<Args...> pattern, Args&&... args) {
  throw_error(code, unchecked(pattern), fmt::make_format_args(args...));
}

// Fails for an invalid argument, with the code that the API being called has for that.
template <class... Args>
[[noreturn, gnu::cold]] void refuse(fmt::format_string<Args...> pattern, Args&&... args) {
  throw_error(ACLNN_ERR_PARAM_INVALID, unchecked(pattern), fmt::make_format_args(args...));
}

template <class T>
void require_not_null(T* pointer, const char* name) {
  if (pointer == nullptr) fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null", name);
}

// The place that an out-parameter points to.
template <class T>
T& output(T* pointer, const char* name) {
  require_not_null(pointer, name);
  return *pointer;
}

// The exception being handled, whatever its type, as an Error.
FOOTHILL_API Error current_error();

}  // namespace foothill
