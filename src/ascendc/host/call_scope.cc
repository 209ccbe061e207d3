#include "ascendc/host/call_scope.h"

#include <array>
#include <cstdarg>
#include <cstdio>

#include "ascendc/host/definition.h"
#include "base/boundary.h"
#include "base/vendor_log.h"
#include "opdev/op_log.h"

namespace foothill::detail {
namespace {

thread_local CallScope* innermost_scope = nullptr;

bool is_printed(LogLevel level) { return is_log_printed(static_cast<int>(level)); }

}  // namespace

CallScope::CallScope(std::string call)
    : call_(std::move(call)), outer_(std::exchange(innermost_scope, this)) {}

CallScope::~CallScope() {
  innermost_scope = outer_;
  if (outer_ != nullptr && !call_.empty() && !errors_.empty()) outer_->append(errors_);
}

CallScope* CallScope::innermost() { return innermost_scope; }

void CallScope::append(const std::string& message) {
  if (errors_.find(message) == std::string::npos) {
    errors_ += errors_.empty() ? message : "; " + message;
  }
}

void CallScope::add_error(int status, const std::string& message) {
  CallScope* scope = innermost_scope;
  if (scope == nullptr) {
    keep_failure(status, "a custom operator", message.c_str());
    return;
  }
  scope->append(message);
  if (!scope->call_.empty()) keep_failure(status, scope->call_.c_str(), scope->errors_.c_str());
}

aclnnStatus CallScope::add_current_error() noexcept {
  const bool is_named = innermost_scope != nullptr && !innermost_scope->call_.empty();
  const aclnnStatus status =
      record_failure(Api::kAclnn, is_named ? innermost_scope->call_.c_str() : "a custom operator");
  try {
    add_error(status, current_error().what());
  } catch (const std::bad_alloc&) {
    // The message above stands.
  }
  return status;
}

bool is_logged(LogLevel level) noexcept { return level == LogLevel::kError || is_printed(level); }

void log_line(LogLevel level, LogSubject subject, Place place, const char* pattern, ...) noexcept {
  if (!is_logged(level)) return;
  std::array<char, 1024> words{};
  va_list arguments;
  va_start(arguments, pattern);
  std::vsnprintf(words.data(), words.size(), pattern, arguments);
  va_end(arguments);
  try {
    const std::string line = text("{}: {}", ascendc::text_of(place), trim(words.data()));
    if (is_printed(level)) {
      std::printf("[%s] %s\n", log_level_name(static_cast<int>(level)), line.c_str());
    }
    if (level == LogLevel::kError) {
      CallScope::add_error(subject.status != 0 ? subject.status : ACLNN_ERR_INNER, line);
    }
  } catch (...) {
    CallScope::add_current_error();
  }
}

void note_failed_check(const char* condition, Place place) noexcept {
  if (innermost_scope != nullptr && innermost_scope->errors().empty()) {
    log_line(LogLevel::kError, 0, place, "%s is false", condition);
  }
}

}  // namespace foothill::detail
