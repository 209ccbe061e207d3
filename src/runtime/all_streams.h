// The process's streams, and what is done to all of them at once. Any thread may call these.
#pragma once

#include <memory>
#include <vector>

#include "base/export.h"

namespace foothill {

class Stream;
struct Freed;

// On a default stream, launches finish before they return.
std::shared_ptr<Stream> make_stream(int device, const void* context, bool is_default);

// A stream whose handle is destroyed is among them while a marker or its worker still holds it.
std::vector<std::shared_ptr<Stream>> all_streams();

// Holds the memory that was at `address` for the graphs that use it, and until the streams have
// finished the work that they have now. If the queues hold too much already, it first waits for
// one.
FOOTHILL_API void keep_while_in_use(const Freed& freed, const void* address) noexcept;
// Runs the work that holds freed memory, except where it waits on the host.
void release_kept_resources();

// Runs all queued work that needs neither the host nor this thread to go on.
void finish_what_can_finish();

// For the fork handler, which holds the streams' lock. Streams come out empty, except one whose
// host function has forked.
void reset_streams_in_forked_child();

}  // namespace foothill
