// FOOTHILL_TRACE: a track for each host thread and each stream, and a counter for each memory.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <map>
#include <set>

#include "base/thread_id.h"
#include "check/finding.h"
#include "check/observers.h"
#include "check/output_file.h"
#include "check/trace_file.h"
#include "runtime/task.h"
#include "runtime/transfers.h"

namespace foothill::check {
namespace {

using Time = std::chrono::steady_clock::time_point;

constexpr int kHostProcess = 1;  // Device n is process n + 2.
// Viewers take ids of threads to be unique among all processes. No real one is this large.
constexpr int kFirstStreamTrack = 1 << 23;
constexpr size_t kMostRowsInTable = 12;

struct Track {
  int process;
  int thread;
};

// A call or a task that is under way.
struct Begun {
  Time start;
  TraceFile::Mark mark;
};

// Those that this thread is in. Deeper ones are left out, and are null here.
struct Nest {
  std::array<Begun, 8> levels;
  size_t depth;

  Begun* enter() { return depth++ < levels.size() ? &(levels[depth - 1] = {}) : nullptr; }
  Begun* leave() { return depth > 0 && --depth < levels.size() ? &levels[depth] : nullptr; }
};
thread_local Nest nest;

struct Total {
  uint64_t calls = 0;
  double microseconds = 0;
};

// They take no time, and would bury the rest.
bool is_left_out(std::string_view call) {
  return call.starts_with("aclCreate") || call.starts_with("aclDestroy") ||
         call.starts_with("aclGet") || call.starts_with("aclrtGet");
}

std::string title_of(const Task& task) {
  const Submission& given = *task.submission();
  if (given.kind == TaskKind::kCopy) return text("copy {}", name_of(direction_of(given)));
  return given.kind == TaskKind::kFill ? "fill" : task.plan().name;
}

std::string arguments_of(const Submission& task) {
  if (task.kind == TaskKind::kCopy || task.kind == TaskKind::kFill) {
    return text(R"("bytes": {})", task.operand_uses[0].view.count());
  }
  std::vector<std::string> fields;
  for (const OperandUse& operand : task.operand_uses) {
    const std::string layout =
        operand.is_plain_bytes ? text("{} bytes", operand.view.count()) : describe_layout(operand);
    fields.push_back(text(R"({}: "{}")", json_string(operand.name), layout));
  }
  return join(fields);
}

thread_local int thread_id = 0;

class Timeline : public Observer {
 public:
  void write_to(const std::string& pattern) {
    if (file_ && file_->pattern() == pattern) return;
    if (file_) file_->end();
    file_ = std::make_unique<TraceFile>(pattern);
    named_.clear();
  }

  void end() {
    if (!file_) return;
    file_->end();
    has_ended_ = true;
    if (!file_->name().empty()) std::fputs(table().c_str(), stderr);
  }

  // A forked child has a timeline of its own.
  void start_in_child() {
    if (file_) file_->leave_to_parent();
    process_ = getpid();
    thread_id = 0;
    named_.clear();
    totals_.clear();
  }

 private:
  static Time now() { return std::chrono::steady_clock::now(); }

  void on_call(Api /*api*/, const char* call) override {
    Begun* begun = nest.enter();
    if (begun == nullptr || is_left_out(call)) return;
    const std::lock_guard lock(checks_mutex());
    begun->start = now();
    begun->mark = file_->begin_slice(call_fields(call, begun->start));
  }

  void on_return(const char* call) override {
    const Begun* begun = nest.leave();
    if (begun == nullptr || is_left_out(call)) return;
    const Time end = now();
    const std::lock_guard lock(checks_mutex());
    file_->end_slice(begun->mark, microseconds(end) - microseconds(begun->start),
                     [&] { return call_fields(call, begun->start); });
    // Static destructors still call in after the end.
    if (has_ended_ || std::string_view(call).starts_with("aclFinalize")) file_->flush();
  }

  void on_submit(const Task& task, StreamId stream) override {
    if (stream == kNoStream) return;
    const std::lock_guard lock(checks_mutex());
    add_arrow(host_track(), "s", *task.submission(), now());
  }

  void on_start(const Task& task, StreamId stream) override {
    Begun* begun = nest.enter();
    if (begun == nullptr) return;
    const std::string arguments = arguments_of(*task.submission());
    const std::lock_guard lock(checks_mutex());
    begun->start = now();
    begun->mark = file_->begin_slice(task_fields(task, stream, begun->start, arguments));
  }

  void on_finish(const Task& task, StreamId stream) override {
    const Time end = now();
    const Begun* begun = nest.leave();
    if (begun == nullptr) return;
    const Submission& finished = *task.submission();
    const double duration = microseconds(end) - microseconds(begun->start);
    const std::lock_guard lock(checks_mutex());
    file_->end_slice(begun->mark, duration, [&] {
      return task_fields(task, stream, begun->start, arguments_of(finished));
    });
    if (stream != kNoStream) {
      add_arrow(track_of(*finished.stream), "f", finished, begun->start);
      busy_until_[stream] = end;
    }
    Total& total = totals_[title_of(task)];
    ++total.calls;
    total.microseconds += duration;
  }

  void on_wait_end(const Progress& stream, StreamId awaited, Time asked_at) override {
    const Time end = now();
    const std::lock_guard lock(checks_mutex());
    Time& busy_until = busy_until_[stream.stream];
    const Time start = std::max(asked_at, busy_until);
    file_->add_slice(
        microseconds(end) - microseconds(start),
        slice_fields(track_of(stream), "wait", text("wait for stream {}", awaited), start));
    busy_until = end;
  }

  void on_allocate(const Allocation& made) override {
    if (!made.is_reservation) count_memory(made, static_cast<int64_t>(made.size));
  }

  void on_free(const Allocation& freed) override {
    if (freed.allocated_at != nullptr && !freed.is_reservation) {
      count_memory(freed, -static_cast<int64_t>(freed.size));
    }
  }

  void on_map(const Allocation& reservation, ByteRange bytes, bool /*is_fresh*/) override {
    count_memory(reservation, bytes.size());
  }

  void on_unmap(const Allocation& reservation, ByteRange bytes) override {
    count_memory(reservation, -bytes.size());
  }

  void count_memory(const Allocation& allocation, int64_t change) {
    const bool is_pinned = allocation.kind == MemoryKind::kPinned;
    const std::lock_guard lock(checks_mutex());
    const int process = is_pinned ? host_track().process : process_of(allocation.device);
    bytes_in_use_[process] += change;
    file_->add(
        text(R"("ph": "C", "pid": {}, "ts": {:.3f}, "name": "{} in use", "args": {{"bytes": {}}})",
             process, microseconds(now()), is_pinned ? "pinned memory" : "memory",
             bytes_in_use_[process]));
  }

  double microseconds(Time time) const {
    return std::chrono::duration<double, std::micro>(time - origin_).count();
  }

  void name_once(Track track, const std::string& name) {
    if (!named_.emplace(track.process, track.thread).second) return;
    file_->add(
        text(R"("ph": "M", "pid": {}, "tid": {}, "name": "{}_name", "args": {{"name": "{}"}})",
             track.process, track.thread, track.thread == 0 ? "process" : "thread", name));
  }

  int process_of(int device) {
    name_once({kHostProcess + 1 + device, 0}, text("Device {}", device));
    return kHostProcess + 1 + device;
  }

  Track host_track() {
    if (thread_id == 0) thread_id = kernel_thread_id();
    const int thread = thread_id;
    name_once({kHostProcess, 0}, "Host");
    name_once({kHostProcess, thread}, thread == process_ ? "Main thread" : "Thread");
    return {kHostProcess, thread};
  }

  Track track_of(const Progress& stream) {
    const Track track{process_of(stream.device), kFirstStreamTrack + stream.stream};
    name_once(track, text("Stream {}", stream.stream));
    return track;
  }

  std::string slice_fields(Track track, const char* category, const std::string& name, Time start,
                           const std::string& arguments = "") const {
    return text(R"("pid": {}, "tid": {}, "ts": {:.3f}, "cat": "{}", "name": {}, "args": {{{}}})",
                track.process, track.thread, microseconds(start), category, json_string(name),
                arguments);
  }

  std::string call_fields(const char* call, Time start) {
    return slice_fields(host_track(), "call", call, start);
  }

  std::string task_fields(const Task& task, StreamId stream, Time start,
                          const std::string& arguments) {
    constexpr const char* kCategories[] = {"operator", "copy", "fill", "host"};
    const Submission& given = *task.submission();
    return slice_fields(stream == kNoStream ? host_track() : track_of(*given.stream),
                        kCategories[static_cast<int>(given.kind)], title_of(task), start,
                        arguments);
  }

  // From the call that launched a task to the task.
  void add_arrow(Track track, const char* phase, const Submission& task, Time time) {
    file_->add(text(
        R"("ph": "{}", "bp": "e", "pid": {}, "tid": {}, "ts": {:.3f}, "cat": "launch", "name": "launch", "id": {})",
        phase, track.process, track.thread, microseconds(time),
        (static_cast<uint64_t>(task.stream->stream) << 32) + task.position));
  }

  std::string table() const {
    std::vector<std::pair<std::string, Total>> rows(totals_.begin(), totals_.end());
    std::ranges::sort(rows, std::greater(),
                      [](const auto& row) { return row.second.microseconds; });
    double all = 0;
    for (const auto& row : rows) all += row.second.microseconds;
    for (; rows.size() > kMostRowsInTable; rows.pop_back()) {
      auto& [name, rest] = rows[kMostRowsInTable - 1];
      name = "the rest";
      rest = {rest.calls + rows.back().second.calls,
              rest.microseconds + rows.back().second.microseconds};
    }
    std::string lines = text("foothill: the timeline is in {}\n", file_->name());
    if (rows.empty()) return lines;
    lines += text("  {:>10} {:>6} {:>9} {:>11}  {}\n", "total ms", "share", "calls", "mean us",
                  "operator");
    for (const auto& [name, total] : rows) {
      lines += text("  {:10.3f} {:5.1f}% {:9} {:11.1f}  {}\n", total.microseconds / 1000,
                    all > 0 ? 100 * total.microseconds / all : 0, total.calls,
                    total.microseconds / total.calls, name);
    }
    return lines;
  }

  const Time origin_ = now();
  pid_t process_ = getpid();
  std::unique_ptr<TraceFile> file_;
  bool has_ended_ = false;
  std::set<std::pair<int, int>> named_;
  std::map<StreamId, Time> busy_until_;
  std::map<int, int64_t> bytes_in_use_;  // By process.
  std::map<std::string, Total> totals_;
};

Timeline& the_timeline() {
  static Timeline& instance = *new Timeline;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { instance.start_in_child(); });
  return instance;
}

}  // namespace

Observer& timeline(const std::string& path) {
  const std::lock_guard lock(checks_mutex());
  the_timeline().write_to(path);
  return the_timeline();
}

void end_timeline() {
  const std::lock_guard lock(checks_mutex());
  the_timeline().end();
}

}  // namespace foothill::check
