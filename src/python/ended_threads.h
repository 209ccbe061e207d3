// Once Python is finalising, any other thread that asks for its lock is ended by unwinding its
// stack. That would run destructors without the lock, or abort in one. Such a thread is made to
// sleep until the process ends instead, as Python itself does from 3.14 on.
#pragma once

#include <Python.h>

#include <type_traits>

namespace foothill::python {

[[noreturn]] void sleep_for_ever();

// Calls a function of Python's API that takes the lock, or may run code that gives it up.
template <class Function, class... Arguments>
auto in_python(Function function, Arguments... arguments) {
  // C throws nothing, so only the end of the thread skips the assignment.
  struct Guard {
    bool has_returned = false;
    ~Guard() {
      if (!has_returned) sleep_for_ever();
    }
  } guard;
  if constexpr (std::is_void_v<decltype(function(arguments...))>) {
    function(arguments...);
    guard.has_returned = true;
  } else {
    const auto result = function(arguments...);
    guard.has_returned = true;
    return result;
  }
}

// PyTorch takes the lock back in destructors, so a thread that is ended there calls std::terminate.
// That happens around our kernels, and in what our functions ask of PyTorch.
inline thread_local bool has_called_us = false;

// From now on such a thread sleeps too, if it has called us. For the thread that will finalise.
void keep_ended_threads_from_aborting();

}  // namespace foothill::python
