// For tests that compare tensors with expected values as the kernel goes.
#pragma once

#include "support/kernel_session.h"

namespace foothill::test {

// Runs body(locals) on one core. It must break no rule, and must reach its end.
template <class Body>
void with_locals(const Body& body) {
  bool has_ended = false;
  on_cores(1, [&] {
    Locals locals;
    body(locals);
    has_ended = true;
  });
  EXPECT_TRUE(has_ended);
}

}  // namespace foothill::test
