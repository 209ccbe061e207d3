// Collects the errors that authors' code logs and causes, since nothing may be thrown through it.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "foothill/detail/package.h"

namespace foothill::detail {

// Scopes nest on their thread.
class CallScope {
 public:
  struct Parameter {
    std::string name;
    TensorArgument argument;
    bool is_output;
  };

  // With a name, each error also becomes the thread's latest failure, after the earlier ones of
  // this scope. Without one, errors are only collected.
  explicit CallScope(std::string call = "");
  ~CallScope();
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

  // Null if there is none.
  static CallScope* innermost();

  // Outside any scope, the error replaces the thread's latest failure.
  static void add_error(int status, const std::string& message);

  // Adds the exception being handled, and returns its status.
  static aclnnStatus add_current_error() noexcept;

  const std::string& call() const { return call_; }
  const std::string& errors() const { return errors_; }

  // From L2_DFX_PHASE_1, for the executor that is made next.
  std::vector<Parameter> parameters;

 private:
  void append(const std::string& message);

  std::string call_;
  std::string errors_;
  CallScope* outer_;
};

// The result of `body`, or `fallback` if it fails.
template <class Body>
auto noting_errors(const Body& body, decltype(body()) fallback) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (...) {
    CallScope::add_current_error();
    return fallback;
  }
}

}  // namespace foothill::detail
