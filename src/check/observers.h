// Every observer. Each is made on first use and lives as long as the process.
#pragma once

#include <mutex>

#include "base/settings.h"
#include "runtime/observer.h"

namespace foothill::check {

Observer& host_access_check();
Observer& host_pointer_check();
Observer& copy_kind_check();
Observer& wrong_device_check();
Observer& output_overlap_check();
// These three must come in this order. The second keeps the history of accesses, which the first
// needs at a free, and tells the third of races.
Observer& free_in_use_check();
Observer& race_check();
Observer& uninitialised_read_check();
Observer& pinned_in_use_check();
Observer& nan_check();
// The first keeps the history of handles, which the other two use.
Observer& handle_history();
Observer& leak_check();
Observer& region_request();
// Reports what the runtime and the operators find themselves: bounds, frees, handles, indices.
Observer& misuse_check();

// Counting starts again if the entries differ from the last.
Observer& fault_injection(const std::vector<PlannedFailure>& failures);
void warn_of_unused_failures();

// Fails if the file cannot be written. A later call with the same path goes on in that file.
Observer& timeline(const std::string& path);
// Completes the file, and prints the table of times.
void end_timeline();

// The state of all checks is under this one lock. Reporting may be done while it is held.
std::mutex& checks_mutex();

}  // namespace foothill::check
