// Recording what streams are given, in place of running it. Any thread may call these.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "acl/acl_mdl.h"
#include "runtime/graph.h"

namespace foothill {

class Capture;

// How many tasks of each stream of a capture come before some point in it.
struct CapturedRecord {
  std::weak_ptr<Capture> capture;
  std::map<StreamId, size_t> tasks_before;
};

void begin_capture(Stream& stream, aclmdlRICaptureMode mode);
// Returns the graph's handle. A capture that is invalid or not joined fails, and is over too.
void* end_capture(Stream& stream);
// For a stream that is being destroyed.
void abandon_capture(Stream& stream) noexcept;

struct CaptureState {
  aclmdlRICaptureStatus status;
  void* graph;
};
CaptureState capture_state(const Stream& stream);

// Nothing if the stream is not capturing.
std::optional<CapturedRecord> capture_record(const Stream& stream);
bool is_being_captured(const CapturedRecord& record);
// Makes the stream part of the record's capture, unless that is over.
void capture_wait(Stream& stream, const CapturedRecord& record);

void begin_task_group(Stream& stream);
void* end_task_group(Stream& stream);
void begin_task_update(Stream& stream, void* group);
void end_task_update(Stream& stream);

void destroy_graph(void* handle);

// Returns the mode that this thread had.
aclmdlRICaptureMode exchange_capture_mode(aclmdlRICaptureMode mode);

struct StrictCapture {
  StreamId stream;  // On which it began.
  int device;
  aclmdlRICaptureMode mode;
  bool is_this_threads;
};
// Those under way whose mode, with that of this thread, forbids this thread a blocking call.
std::vector<StrictCapture> captures_that_forbid_blocking();

}  // namespace foothill
