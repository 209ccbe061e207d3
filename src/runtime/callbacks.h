// Callbacks that a stream hands to a thread of the client's. Any thread may call these.
#pragma once

#include <pthread.h>

#include "acl/acl_rt.h"
#include "runtime/stream.h"

namespace foothill {

// A stream has at most one subscribed thread, and a thread may serve many streams.
void subscribe(pthread_t thread, const Stream& stream);
// Callbacks that hold the stream, or that it has not come to, are dropped with a warning.
void unsubscribe(pthread_t thread, const Stream& stream);
// The same for a stream that is being destroyed, whoever is subscribed.
void end_subscription(const Stream& stream);

// With `blocking`, the stream goes on only once the callback has returned.
void launch_callback(Stream& stream, aclrtCallback callback, void* argument, bool blocking);

// Runs one of this thread's callbacks, or fails when the deadline passes.
void process_one_callback(Deadline deadline);

}  // namespace foothill
