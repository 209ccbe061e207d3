#include "runtime/capture.h"

#include <algorithm>
#include <utility>

namespace foothill {
namespace {

thread_local aclmdlRICaptureMode this_threads_mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;

struct TaskGroup {
  std::weak_ptr<Graph> graph;
  size_t first;
  size_t count;
};

HandleTable<TaskGroup>& group_handles() {
  static auto& table = *new HandleTable<TaskGroup>(HandleKind::kTaskGroup, "aclrtTaskGrp",
                                                   "has ended with its graph");
  return table;
}
[[maybe_unused]] const auto& group_handles_at_load = group_handles();

}  // namespace

// All of it is under captures_mutex().
class Capture final : public Recorder {
 public:
  struct Member {
    std::shared_ptr<Stream> stream;
    std::map<StreamId, size_t> tasks_before = {};
  };

  void record(const Stream& stream, Task task, bool is_host_function) override {
    auto node = Graph::node_for(std::move(task), is_host_function);
    const std::lock_guard lock(captures_mutex());
    require_valid();
    if (group_start && stream.id() != group_stream) {
      fail(ACL_ERROR_RT_STREAM_CAPTURED, "stream {} has begun a task group, and must end it first",
           group_stream);
    }
    size_t& tasks = members.at(stream.id()).tasks_before[stream.id()];
    graph->add(std::move(node));
    ++tasks;
  }

  [[noreturn]] void refuse_what(int code, const Stream& stream, const char* what) override {
    const std::string message =
        text("stream {} is being captured, so it cannot {}", stream.id(), what);
    const std::lock_guard lock(captures_mutex());
    if (invalidated_by.empty()) invalidated_by = message;
    fail(code, "{}", message);
  }

  void require_valid() const {
    if (invalidated_by.empty() && !members.empty()) return;
    fail(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "the capture has failed: {}",
         invalidated_by.empty() ? "another thread has ended it" : invalidated_by);
  }

  void require_joined() const {
    const std::map<StreamId, size_t>& joined = members.at(origin).tasks_before;
    for (const auto& [id, member] : members) {
      const auto own = member.tasks_before.find(id);
      if (own == member.tasks_before.end() || (joined.contains(id) && joined.at(id) == own->second))
        continue;
      fail(ACL_ERROR_RT_STREAM_UNJOINED,
           "stream {} has captured work that stream {} has not waited for: join it with an event",
           id, origin);
    }
  }

  std::shared_ptr<Graph> graph = std::make_shared<Graph>();
  StreamId origin = kNoStream;
  aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
  pthread_t thread = pthread_self();
  std::map<StreamId, Member> members;  // None once it is over.
  std::string invalidated_by;
  std::optional<size_t> group_start;
  StreamId group_stream = kNoStream;
  std::shared_ptr<TaskGroup> updated;  // If given, the tasks are to replace these.
};

namespace {

std::vector<std::shared_ptr<Capture>>& under_way() {
  static auto& captures = *new std::vector<std::shared_ptr<Capture>>;
  return captures;
}
[[maybe_unused]] const auto& under_way_at_load = under_way();

std::shared_ptr<Capture> capture_of(const Stream& stream) {
  return std::static_pointer_cast<Capture>(stream.recorder());
}

std::shared_ptr<Capture> required_capture(const Stream& stream, bool is_update) {
  std::shared_ptr<Capture> capture = capture_of(stream);
  if (!capture || (capture->updated != nullptr) != is_update) {
    fail(ACL_ERROR_RT_STREAM_NOT_CAPTURED, "stream {} is not {}", stream.id(),
         is_update ? "updating a task group" : "being captured");
  }
  return capture;
}

void join(const std::shared_ptr<Capture>& capture, Stream& stream) {
  if (stream.is_default()) {
    fail(ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT,
         "stream is the default stream, which cannot be captured");
  }
  if (stream.recorder())
    fail(ACL_ERROR_RT_STREAM_CAPTURED, "stream {} is being captured already", stream.id());
  capture->members[stream.id()].stream = stream.shared_from_this();
  stream.set_recorder(capture);
}

void start(const std::shared_ptr<Capture>& capture, Stream& stream) {
  const std::lock_guard lock(captures_mutex());
  under_way().reserve(under_way().size() + 1);
  join(capture, stream);
  capture->origin = stream.id();
  under_way().push_back(capture);
}

void stop(const std::shared_ptr<Capture>& capture) noexcept {
  for (const auto& [id, member] : capture->members) member.stream->set_recorder(nullptr);
  capture->members.clear();
  std::erase(under_way(), capture);
}

void end_handles(Graph& graph) {
  for (void* group : std::exchange(graph.task_groups, {})) group_handles().take(group, "handle");
  if (graph.handle != nullptr)
    graph_handles().take(std::exchange(graph.handle, nullptr), "modelRI");
}

}  // namespace

void begin_capture(Stream& stream, aclmdlRICaptureMode mode) {
  const auto capture = std::make_shared<Capture>();
  capture->mode = mode;
  capture->graph->handle = graph_handles().insert(capture->graph);
  try {
    start(capture, stream);
  } catch (...) {
    end_handles(*capture->graph);
    throw;
  }
}

void* end_capture(Stream& stream) {
  const std::lock_guard lock(captures_mutex());
  const std::shared_ptr<Capture> capture = required_capture(stream, false);
  if (capture->origin != stream.id()) {
    fail(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, "stream is {}, but the capture began on stream {}",
         stream.id(), capture->origin);
  }
  if (capture->mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED &&
      pthread_equal(capture->thread, pthread_self()) == 0) {
    fail(ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD,
         "another thread began the capture, and its mode is not RELAXED");
  }
  try {
    capture->require_valid();
    capture->require_joined();
    if (capture->group_start)
      fail(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, "a task group has not been ended");
  } catch (...) {
    stop(capture);
    end_handles(*capture->graph);
    throw;
  }
  stop(capture);
  capture->graph->is_complete = true;
  return capture->graph->handle;
}

void abandon_capture(Stream& stream) noexcept {
  if (!stream.recorder()) return;
  const std::lock_guard lock(captures_mutex());
  if (const std::shared_ptr<Capture> capture = capture_of(stream)) {
    stop(capture);
    end_handles(*capture->graph);
  }
}

CaptureState capture_state(const Stream& stream) {
  const std::lock_guard lock(captures_mutex());
  const std::shared_ptr<Capture> capture = capture_of(stream);
  if (!capture || capture->updated) return {ACL_MODEL_RI_CAPTURE_STATUS_NONE, nullptr};
  return {capture->invalidated_by.empty() ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE
                                          : ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED,
          capture->graph->handle};
}

std::optional<CapturedRecord> capture_record(const Stream& stream) {
  if (!stream.recorder()) return std::nullopt;
  const std::lock_guard lock(captures_mutex());
  const std::shared_ptr<Capture> capture = required_capture(stream, false);
  capture->require_valid();
  return CapturedRecord{capture, capture->members.at(stream.id()).tasks_before};
}

bool is_being_captured(const CapturedRecord& record) {
  const std::lock_guard lock(captures_mutex());
  const std::shared_ptr<Capture> capture = record.capture.lock();
  return capture && !capture->members.empty();
}

void capture_wait(Stream& stream, const CapturedRecord& record) {
  const std::lock_guard lock(captures_mutex());
  const std::shared_ptr<Capture> capture = record.capture.lock();
  if (!capture || capture->members.empty()) return;
  capture->require_valid();
  if (!capture->members.contains(stream.id())) join(capture, stream);
  std::map<StreamId, size_t>& own = capture->members.at(stream.id()).tasks_before;
  for (const auto& [id, tasks] : record.tasks_before) own[id] = std::max(own[id], tasks);
}

void begin_task_group(Stream& stream) {
  const std::lock_guard lock(captures_mutex());
  const std::shared_ptr<Capture> capture = required_capture(stream, false);
  if (capture->group_start)
    fail(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, "a task group has not been ended");
  capture->group_start = capture->graph->nodes().size();
  capture->group_stream = stream.id();
}

void* end_task_group(Stream& stream) {
  const std::lock_guard lock(captures_mutex());
  const std::shared_ptr<Capture> capture = required_capture(stream, false);
  if (!capture->group_start || capture->group_stream != stream.id()) {
    fail(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, "stream {} has begun no task group", stream.id());
  }
  Graph& graph = *capture->graph;
  const TaskGroup group{capture->graph, *capture->group_start,
                        graph.nodes().size() - *capture->group_start};
  if (graph.task_groups.size() == graph.task_groups.capacity()) {
    graph.task_groups.reserve(2 * graph.task_groups.size() + 1);
  }
  graph.task_groups.push_back(group_handles().insert(std::make_shared<TaskGroup>(group), false));
  capture->group_start.reset();
  return graph.task_groups.back();
}

void begin_task_update(Stream& stream, void* group) {
  const auto capture = std::make_shared<Capture>();
  capture->updated = group_handles().get(group, "handle");
  start(capture, stream);
}

void end_task_update(Stream& stream) {
  const std::lock_guard lock(captures_mutex());
  const std::shared_ptr<Capture> capture = required_capture(stream, true);
  struct Stopper {
    const std::shared_ptr<Capture>& capture;
    ~Stopper() { stop(capture); }
  } const stopper{capture};
  capture->require_valid();
  const TaskGroup& group = *capture->updated;
  const std::shared_ptr<Graph> graph = group.graph.lock();
  if (!graph || graph->handle == nullptr)
    fail(ACL_ERROR_RT_INVALID_HANDLE, "the task group's graph has been destroyed");
  if (capture->graph->nodes().size() != group.count) {
    refuse("the update has {} task(s), but the group has {}", capture->graph->nodes().size(),
           group.count);
  }
  graph->replace(group.first, *capture->graph);
}

void destroy_graph(void* handle) {
  const std::shared_ptr<Graph> graph = graph_handles().get(handle, "modelRI");
  const std::lock_guard lock(captures_mutex());
  if (!graph->is_complete) fail(ACL_ERROR_RT_MODEL_CAPTURED, "modelRI is still being captured");
  end_handles(*graph);
}

aclmdlRICaptureMode exchange_capture_mode(aclmdlRICaptureMode mode) {
  return std::exchange(this_threads_mode, mode);
}

std::vector<StrictCapture> captures_that_forbid_blocking() {
  std::vector<StrictCapture> found;
  if (this_threads_mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED) return found;
  const std::lock_guard lock(captures_mutex());
  for (const std::shared_ptr<Capture>& capture : under_way()) {
    const bool is_own = pthread_equal(capture->thread, pthread_self()) != 0;
    const bool forbids = is_own ? capture->mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED
                                : capture->mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL &&
                                      this_threads_mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
    if (!forbids) continue;
    const int device = capture->members.at(capture->origin).stream->device();
    found.push_back({capture->origin, device, capture->mode, is_own});
  }
  return found;
}

}  // namespace foothill
