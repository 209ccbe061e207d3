#include "ascendc/core/guarded_call.h"

#include <exception>

#include "ascendc/core/fiber.h"
#include "ascendc/core/findings.h"
#include "base/error.h"

namespace foothill::ascendc {

void call_guarded(int status, FunctionRef<void()> body) {
  constexpr size_t kStackBytes = size_t{8} << 20;  // As a thread has.
  struct Job {
    FunctionRef<void()> body;
    std::exception_ptr exception;
  } job{body, nullptr};

  const FaultGuard guard;
  Fiber fiber(kStackBytes);
  fiber.start(
      [](void* argument) {
        Job& given = *static_cast<Job*>(argument);
        try {
          given.body();
        } catch (...) {
          given.exception = std::current_exception();
        }
      },
      &job);
  if (const std::optional<Fault> fault = fiber.resume()) {
    fail(status, "{}: it crashes, as it {}", place_of(fault->stack), fault->describe());
  }
  if (job.exception) std::rethrow_exception(job.exception);
}

}  // namespace foothill::ascendc
