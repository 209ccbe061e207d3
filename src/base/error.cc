#include "base/error.h"

#include <new>
#include <system_error>

namespace foothill {

namespace {

// Made in advance. Copying an exception needs no memory.
const Error& out_of_memory =
    *new Error(ACL_ERROR_RT_MEMORY_ALLOCATION, "the host is out of memory");

Error translate_exception() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return out_of_memory;
  } catch (const std::length_error&) {
    return {ACL_ERROR_RT_MEMORY_ALLOCATION, "the host cannot hold that much memory"};
  } catch (const std::system_error& error) {
    return {ACL_ERROR_RT_RESOURCE_ALLOC_FAIL, error.what()};
  } catch (const std::exception& error) {
    return {ACL_ERROR_INTERNAL_ERROR, text("unexpected exception: {}", error.what())};
  } catch (...) {
    return {ACL_ERROR_INTERNAL_ERROR, "unexpected exception"};
  }
}

}  // namespace

Error Error::injected(int code, const std::string& message) {
  Error error(code, message);
  error.fault_ = Fault::kInjected;
  return error;
}

Error Error::within(const std::string& context) const {
  Error error(code_, text("{}: {}", context, what()), misuse_);
  error.fault_ = fault_;
  return error;
}

void throw_error(int code, fmt::string_view pattern, fmt::format_args args, const Misuse* misuse) {
  throw Error(code, format_text(pattern, args),
              misuse != nullptr ? std::optional(*misuse) : std::nullopt);
}

Error current_error(FunctionRef<std::string()> context) noexcept {
  try {
    return translate_exception().within(context());
  } catch (...) {
    return out_of_memory;
  }
}

Error current_error() noexcept {
  try {
    return translate_exception();
  } catch (...) {
    return out_of_memory;
  }
}

}  // namespace foothill
