// For a program that is built with ThreadSanitizer while these libraries are not. It sees our calls
// of memcpy, malloc and free, but not the atomics that order them, so it would report false races.
#pragma once

#include "base/export.h"

namespace foothill {

FOOTHILL_API bool has_thread_sanitizer();

// Between these, the thread's accesses are hidden from it. They may nest. It is told that what any
// thread did before entering happens before what any thread does after leaving later, as if the
// libraries had one lock. They do nothing in a build that is itself sanitised.
void enter_own_code() noexcept;
void leave_own_code() noexcept;

// For the life of a thread that we start.
class OwnCodeScope {
 public:
  OwnCodeScope() { enter_own_code(); }
  ~OwnCodeScope() { leave_own_code(); }
  OwnCodeScope(const OwnCodeScope&) = delete;
  OwnCodeScope& operator=(const OwnCodeScope&) = delete;
};

// For a call back into the program, whose races are real.
class ClientCodeScope {
 public:
  ClientCodeScope();
  ~ClientCodeScope();
  ClientCodeScope(const ClientCodeScope&) = delete;
  ClientCodeScope& operator=(const ClientCodeScope&) = delete;

 private:
  int depth_;
};

}  // namespace foothill
