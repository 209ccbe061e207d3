// Once Python is finalising, it ends any other thread that asks for its lock. PyTorch asks in
// destructors, where that calls std::terminate. Autograd's thread for a device can be that late on
// a busy machine, even if the program has no threads. Such a thread sleeps until the process ends
// instead, as it does from Python 3.14 on.
//
// It is in this library because torch_npu always loads it, and a program in C++ seldom does.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>

#include "base/thread_id.h"

namespace foothill {
namespace {

int (*is_python_initialized)() = nullptr;
std::terminate_handler handler_before_ours = nullptr;

// The unwinding that ends a thread is no C++ exception.
[[noreturn]] void sleep_if_ended_by_python() {
  if (!is_main_thread() && is_python_initialized() == 0 && !std::current_exception()) {
    for (;;) pause();
  }
  if (handler_before_ours != nullptr) handler_before_ours();
  std::abort();
}

[[gnu::constructor]] void watch_pythons_exit() {
  is_python_initialized = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "Py_IsInitialized"));
  if (is_python_initialized == nullptr || is_python_initialized() == 0) return;
  handler_before_ours = std::set_terminate(sleep_if_ended_by_python);
}

}  // namespace
}  // namespace foothill
