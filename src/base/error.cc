#include "base/error.h"

#include <new>
#include <system_error>

namespace foothill {

void throw_error(int code, fmt::string_view pattern, fmt::format_args args) {
  throw Error(code, format_text(pattern, args));
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ACL_ERROR_RT_MEMORY_ALLOCATION, "the host is out of memory"};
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

}  // namespace foothill
