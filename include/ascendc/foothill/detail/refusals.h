// For code that the build generates. It is no promise to users.
#pragma once

namespace foothill::kernel {

// Warns of a line that a device's compiler would refuse.
__attribute__((visibility("default"))) void report_refusal(const char* file, int line,
                                                           const char* function,
                                                           const char* message);

}  // namespace foothill::kernel
