#include "python/ended_threads.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <exception>

namespace foothill::python {
namespace {

thread_local bool is_finalising_thread = false;
std::atomic<std::terminate_handler> earlier_handler = nullptr;

// The unwinding that ends a thread is no C++ exception.
[[noreturn]] void sleep_or_terminate() {
  if (has_called_us && !is_finalising_thread && Py_IsInitialized() == 0 &&
      !std::current_exception()) {
    sleep_for_ever();
  }
  if (const std::terminate_handler earlier = earlier_handler) earlier();
  std::abort();
}

}  // namespace

void sleep_for_ever() {
  for (;;) pause();
}

void keep_ended_threads_from_aborting() {
  is_finalising_thread = true;
  if (earlier_handler == nullptr) earlier_handler = std::set_terminate(sleep_or_terminate);
}

}  // namespace foothill::python
