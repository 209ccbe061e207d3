// The rules of a device's runtime that Foothill applies only in checking mode. A C function calls
// one before it does anything. Where a source shows that a device refuses the call, the rule
// reports an error and fails with the device's code, unless the report is off or suppressed. Where
// none does, it only warns.
#pragma once

namespace foothill {
class Event;
class Stream;
class Task;
}  // namespace foothill

namespace foothill::check {

void before_destroying(const Stream& stream);

// For a copy or a fill that is on no stream.
void before_blocking_on(const Task& transfer);
void before_synchronizing(int device);

// For a call that events of aclrtCreateEventExWithFlag do not support. `advice` follows the report.
void before_old_style_use(const Event& event, const char* advice);

}  // namespace foothill::check
