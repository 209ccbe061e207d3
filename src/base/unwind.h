// The one way to walk this thread's stack. Nothing here allocates, so a signal handler may use it.
#pragma once

#include <unwind.h>

#include <cstddef>
#include <span>

namespace foothill {

// Calls visit(return_address, stack_pointer) for at most `most` frames, innermost first. The stack
// pointer is the frame's own, as it made its call.
template <class Visit>
void unwind(size_t most, const Visit& visit) {
  struct Walk {
    size_t left;
    const Visit& visit;
  } walk{most, visit};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* erased) {
        Walk& state = *static_cast<Walk*>(erased);
        const auto* address = reinterpret_cast<const void*>(_Unwind_GetIP(frame));
        if (address == nullptr || state.left-- == 0) return _URC_END_OF_STACK;
        state.visit(address, reinterpret_cast<const void* const*>(_Unwind_GetCFA(frame)));
        return _URC_NO_REASON;
      },
      &walk);
}

// Writes the return addresses from `first` outward, and returns how many. It looks at no more
// frames than `stack` could hold, and returns 0 if `first` is not among them.
inline size_t unwind_from(const void* first, std::span<const void*> stack) {
  size_t count = 0;
  unwind(stack.size(), [&](const void* address, const void* const* /*stack_pointer*/) {
    if (count > 0 || address == first) stack[count++] = address;
  });
  return count;
}

}  // namespace foothill
