// A forked child cannot reach or free what its parent's other threads were using. A program that is
// built with LeakSanitizer must not fail for that.
#pragma once

#include <utility>

// Its runtime defines this. Without it, it is null.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __lsan_ignore_object(const void* block);

namespace foothill {

// Neither this block of the heap nor what it points to counts as a leak.
inline void excuse_from_leak_check(const void* block) {
  if (__lsan_ignore_object != nullptr) __lsan_ignore_object(block);
}

// Empties a container without destroying its elements.
template <class Container>
void abandon_contents(Container& container) {
  if (!container.empty()) excuse_from_leak_check(new Container(std::exchange(container, {})));
}

}  // namespace foothill
