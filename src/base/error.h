// Inside Foothill a failure is an Error exception. base/boundary.h turns it into a status.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "aclnn/acl_meta.h"
#include "base/checks.h"
#include "base/export.h"
#include "base/function_ref.h"
#include "base/text.h"

namespace foothill {

// Why a refusal shows a bug in the program, which checking mode then reports.
struct Misuse {
  Check check;
  const void* subject = nullptr;  // The address or the handle.
};

// The message names the argument, its value and the rule. The boundary adds the call.
class FOOTHILL_API Error : public std::runtime_error {
 public:
  Error(int code, const std::string& message, std::optional<Misuse> misuse = {})
      : std::runtime_error(message), code_(code), misuse_(misuse) {}

  // One whose code either API returns as it is.
  static Error injected(int code, const std::string& message);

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
  bool is_injected() const { return fault_ == Fault::kInjected; }
  const std::optional<Misuse>& misuse() const { return misuse_; }

  // The same failure, as "<context>: <message>".
  Error within(const std::string& context) const;

 private:
  enum class Fault { kOther, kIndex, kDType, kInjected };

  int code_;
  std::optional<Misuse> misuse_;
  Fault fault_ = Fault::kOther;
};

[[noreturn]] FOOTHILL_API void throw_error(int code, fmt::string_view pattern,
                                           fmt::format_args args, const Misuse* misuse = nullptr);

template <class... Args>
[[noreturn, gnu::cold]] void fail(int code, fmt::format_string<Args...> pattern, Args&&... args) {
  throw_error(code, unchecked(pattern), fmt::make_format_args(args...));
}

// Fails for an invalid argument, with the code that the API being called has for that.
template <class... Args>
[[noreturn, gnu::cold]] void refuse(fmt::format_string<Args...> pattern, Args&&... args) {
  throw_error(ACLNN_ERR_PARAM_INVALID, unchecked(pattern), fmt::make_format_args(args...));
}

// As fail and refuse, for what only a faulty program does.
template <class... Args>
[[noreturn, gnu::cold]] void fail(Misuse misuse, int code, fmt::format_string<Args...> pattern,
                                  Args&&... args) {
  throw_error(code, unchecked(pattern), fmt::make_format_args(args...), &misuse);
}

template <class... Args>
[[noreturn, gnu::cold]] void refuse(Misuse misuse, fmt::format_string<Args...> pattern,
                                    Args&&... args) {
  throw_error(ACLNN_ERR_PARAM_INVALID, unchecked(pattern), fmt::make_format_args(args...), &misuse);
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

// The exception being handled, whatever its type, as an Error. With a context, as Error::within.
// If the host has no memory for that, it says so instead.
FOOTHILL_API Error current_error(FunctionRef<std::string()> context) noexcept;
FOOTHILL_API Error current_error() noexcept;

}  // namespace foothill
