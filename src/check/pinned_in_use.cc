// The host touches the pinned buffer of a copy that it has not synchronised with.
//
// Pages that hold nothing but the copy's bytes are protected until then. The pages at its ends may
// hold bytes that are free to use, so there only a change to a source is found, by comparing.
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/arithmetic.h"
#include "base/frames.h"
#include "base/interval_map.h"
#include "check/finding.h"
#include "check/observers.h"
#include "runtime/facade.h"
#include "runtime/page_faults.h"
#include "runtime/task.h"

namespace foothill::check {
namespace {

// A stream's older copies lose their protection.
constexpr size_t kMostPending = 4096;
constexpr size_t kMostRunsProtected = 64;

struct Users {
  int readers = 0;
  int writers = 0;

  HostRights rights() const {
    return writers > 0 ? HostRights::kNone : readers > 0 ? HostRights::kRead : HostRights::kAll;
  }
  bool operator==(const Users&) const = default;
};

struct Buffer {
  IntervalMap<Users> pages;
  int pending_writes = 0;
  uint64_t writes = 0;         // By any task, so far.
  bool is_one_tensor = false;  // PyTorch gives each its own buffer, rounded up to a power of two.
};

struct Pending {
  std::shared_ptr<Submission> task;
  const OperandUse* operand;
  std::vector<ByteRange> pages = {};
  std::vector<ByteRange> ends = {};
  size_t hash_of_ends = 0;
  uint64_t writes_before = 0;

  bool writes() const { return operand->bound.use != Usage::kRead; }

  size_t hash_ends() const {
    size_t hash = 0;
    for (const ByteRange end : ends) {
      const auto* first = reinterpret_cast<const char*>(operand->home.data + end.begin);
      hash = hash * 31 + std::hash<std::string_view>()({first, static_cast<size_t>(end.size())});
    }
    return hash;
  }
};

void divide_into_pages(Pending& pending, bool is_one_tensor) {
  const auto page = static_cast<int64_t>(page_bytes());
  const auto size = static_cast<int64_t>(pending.operand->home.size);
  size_t runs = 0;
  pending.operand->bound.bytes.for_each_run([&](ByteRange run) {
    const bool is_last = run.end == size || (is_one_tensor && run.begin == 0 && 2 * run.end > size);
    const ByteRange whole{round_up(run.begin, page),
                          is_last ? round_up(run.end, page) : run.end / page * page};
    if (whole.size() <= 0) {
      pending.ends.push_back(run);
    } else {
      pending.pages.push_back(whole);
      if (run.begin < whole.begin) pending.ends.push_back({run.begin, whole.begin});
      // The rest of that page is free to use, and a use takes the protection away.
      if (is_last && run.end < size) pending.ends.push_back({(run.end - 1) / page * page, run.end});
      if (whole.end < run.end) pending.ends.push_back({whole.end, run.end});
    }
    return ++runs < kMostRunsProtected;
  });
}

Finding finding_for(const Pending& pending, const std::string& what) {
  const StreamId stream = pending.task->stream->stream;
  const char* verb = verb_for(pending.operand->bound.use);
  return Finding{
      text("{} while stream {} {} it\nsynchronise the stream, or an event after the copy, first",
           what, stream, verb),
      {{"other", pending.task->site,
        text("stream {} {} {}, launched", stream, verb, describe(*pending.operand))}}}
      .about(pending.operand->home);
}

class PinnedInUseCheck : public Observer {
  void on_allocate(const Allocation& made) override {
    if (made.kind != MemoryKind::kPinned || made.address == made.data) return;
    const bool is_pytorchs =
        made.allocated_at != nullptr && is_called_by_torch_npu(*made.allocated_at);
    const std::lock_guard lock(checks_mutex());
    buffers_[made.id].is_one_tensor = is_pytorchs;
  }

  void on_free(const Allocation& freed) override {
    const std::lock_guard lock(checks_mutex());
    buffers_.erase(freed.id);
  }

  void on_submit(const Task& task, StreamId /*stream*/) override {
    Submission& given = *task.submission();
    if (given.kind == TaskKind::kHostCode) has_host_code_ = true;
    for (const OperandUse& operand : given.operand_uses) {
      if (!operand.is_pinned()) continue;
      const std::lock_guard lock(checks_mutex());
      Buffer* buffer = buffer_of(operand);
      if (buffer == nullptr) continue;
      if (operand.bound.use != Usage::kRead) ++buffer->writes;
      if (given.stream && given.kind != TaskKind::kOperator) {
        add(*buffer, {given.shared_from_this(), &operand});
      }
    }
  }

  // A host function may have been let in while the copy was behind it.
  void on_start(const Task& task, StreamId /*stream*/) override {
    Submission& started = *task.submission();
    if (!has_host_code_ || std::ranges::none_of(started.operand_uses, &OperandUse::is_pinned))
      return;
    const std::lock_guard lock(checks_mutex());
    started.has_started = true;
    if (!has_let_in_) return;
    for (const Pending& pending : pending_[started.stream.get()]) {
      if (pending.task.get() == &started) count_users(pending, 0);
    }
  }

  void on_synchronize(StreamPoint /*point*/) override {
    const std::lock_guard lock(checks_mutex());
    for (auto& [stream, copies] : pending_) {
      while (!copies.empty() && copies.front().task->is_known_done()) remove_oldest(copies);
    }
    std::erase_if(pending_, [](const auto& entry) { return entry.second.empty(); });
  }

  void on_fault(const PageFault& fault) override {
    if (fault.allocation.kind != MemoryKind::kPinned || fault.site == nullptr) return;
    const std::lock_guard lock(checks_mutex());
    has_let_in_ = true;
    for (auto& [stream, copies] : pending_) {
      for (Pending& pending : copies) {
        if (!is_disturbed(pending, fault)) continue;
        pending.ends.clear();  // One report is enough.
        pending.hash_of_ends = pending.hash_ends();
        report({Check::kPinnedInUse, fault.site, "", pending.task->site}, [&] {
          return finding_for(pending, text("the host {} byte {} of pinned memory",
                                           fault.is_write ? "writes" : "reads", fault.offset));
        });
        return;
      }
    }
  }

  bool is_disturbed(const Pending& pending, const PageFault& fault) const {
    const OperandUse& operand = *pending.operand;
    const auto holds_it = [&](ByteRange pages) {
      return fault.offset >= pages.begin && fault.offset < pages.end;
    };
    const int64_t end = operand.bound.bytes.extent().end;
    const bool is_past_the_copy = fault.offset >= end && std::cmp_less(end, operand.home.size);
    if (operand.home.id != fault.allocation.id || is_past_the_copy ||
        !(fault.is_write || pending.writes()) || std::ranges::none_of(pending.pages, holds_it) ||
        pending.task->is_known_done()) {
      return false;
    }
    // Before the copy starts, a host function may be using it, perhaps through other threads.
    const bool may_be_host_code =
        running_submission() != nullptr || pthread_equal(pending.task->thread, pthread_self()) == 0;
    return !has_host_code_ || pending.task->has_started || !may_be_host_code;
  }

  Buffer* buffer_of(const OperandUse& operand) {
    const auto found = buffers_.find(operand.home.id);
    return found != buffers_.end() ? &found->second : nullptr;
  }

  void add(Buffer& buffer, Pending pending) {
    divide_into_pages(pending, buffer.is_one_tensor);
    if (pending.writes() || buffer.pending_writes > 0) pending.ends.clear();
    pending.hash_of_ends = pending.hash_ends();
    pending.writes_before = buffer.writes;
    std::deque<Pending>& copies = pending_[pending.task->stream.get()];
    count_users(copies.emplace_back(std::move(pending)), 1);
    if (copies.size() > kMostPending) remove_oldest(copies);
  }

  void remove_oldest(std::deque<Pending>& copies) {
    const Pending oldest = std::move(copies.front());
    copies.pop_front();
    count_users(oldest, -1);
    const Buffer* buffer = buffer_of(*oldest.operand);
    if (buffer == nullptr || buffer->writes != oldest.writes_before || has_host_code_ ||
        !oldest.task->is_known_done() || oldest.task->thread != pthread_self() ||
        oldest.hash_ends() == oldest.hash_of_ends) {
      return;
    }
    report({Check::kPinnedInUse, current_call_site(), "", oldest.task->site},
           [&] { return finding_for(oldest, "before this call, the host changed pinned memory"); });
  }

  // With a change of 0, it only protects the pages again.
  void count_users(const Pending& pending, int change) {
    Buffer* buffer = buffer_of(*pending.operand);
    if (buffer == nullptr) return;
    if (pending.writes()) buffer->pending_writes += change;
    for (const ByteRange pages : pending.pages) {
      buffer->pages.update(pages.begin, pages.end, [&](int64_t begin, int64_t end, Users& users) {
        const HostRights before = users.rights();
        (pending.writes() ? users.writers : users.readers) += change;
        if (users.rights() != before || has_let_in_) {
          set_host_rights(pending.operand->home.address, {begin, end}, users.rights());
        }
      });
    }
  }

  std::unordered_map<uint64_t, Buffer> buffers_;  // By allocation.
  std::map<const Progress*, std::deque<Pending>> pending_;
  std::atomic<bool> has_host_code_{false};
  bool has_let_in_ = false;  // Pages may then be more open than `buffers_` says.
};

}  // namespace

Observer& pinned_in_use_check() {
  static Observer& instance = *new PinnedInUseCheck;
  return instance;
}

}  // namespace foothill::check
