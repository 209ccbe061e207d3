// The host touches the pinned buffer of a copy that it has not synchronised with.
//
// Pages that hold nothing but the copy's bytes are protected until then (ProtectedPages). The pages
// at its ends may hold bytes that are free to use, so there only a change to a source is found, by
// comparing (ComparedBytes).
//
// A correct program must take no fault, since it may have its own handler, block signals, or pass
// the buffer to a system call. So a copy that is behind host code is watched only once it starts
// (HostCodeAhead). And operators' operands are never watched, since the host may poll mapped
// memory.
#include <pthread.h>

#include <list>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/arithmetic.h"
#include "base/frames.h"
#include "check/compared_bytes.h"
#include "check/finding.h"
#include "check/host_code_ahead.h"
#include "check/observers.h"
#include "check/protected_pages.h"
#include "check/visit.h"
#include "runtime/host_registration.h"
#include "runtime/page_faults.h"
#include "runtime/task.h"

namespace foothill::check {
namespace {

constexpr int kCopiesToLookBack = 8;

struct Buffer {
  Buffer(const Allocation& home, bool is_pytorchs)
      : pages(home.address, static_cast<int64_t>(home.size)), is_one_tensor(is_pytorchs) {}

  ProtectedPages pages;
  bool is_one_tensor;  // PyTorch gives each its own buffer, rounded up to a power of two.
};

struct Pending : StoredVisit {
  // Both are empty while it is behind host code.
  std::vector<ByteRange> pages = {};
  ComparedBytes::Watch ends = {};

  bool is_known_done() const { return task->stream->is_known(position); }
  bool writes() const { return operand->bound.use != Usage::kRead; }
};

// One stream's.
struct Copies {
  std::list<Pending> in_order;
  std::unordered_map<const StoredVisit*, std::list<Pending>::iterator, SameTouches, SameTouches>
      latest;
};

// Whether this thread's call has launched a copy that it should try to finish.
thread_local bool has_copy_to_finish = false;

void divide_into_pages(const OperandUse& operand, bool is_one_tensor,
                       FunctionRef<void(ByteRange)> take_pages,
                       FunctionRef<void(ByteRange)> take_end) {
  const auto page = static_cast<int64_t>(page_bytes());
  const auto size = static_cast<int64_t>(operand.home.size);
  operand.bound.bytes.for_each_run([&](ByteRange run) {
    const bool is_last = run.end == size || (is_one_tensor && run.begin == 0 && 2 * run.end > size);
    const ByteRange whole{round_up(run.begin, page),
                          is_last ? round_up(run.end, page) : run.end / page * page};
    // Tasks use registered memory at the host's own addresses, so it can only be compared.
    if (whole.size() <= 0 || operand.home.is_registered) {
      take_end(run);
    } else {
      take_pages(whole);
      if (run.begin < whole.begin) take_end({run.begin, whole.begin});
      // The rest of that page is free to use, and a use takes the protection away.
      if (is_last && run.end < size) take_end({(run.end - 1) / page * page, run.end});
      if (whole.end < run.end) take_end({whole.end, run.end});
    }
    return true;
  });
}

bool is_disturbed(const Pending& pending, const PageFault& fault) {
  const Allocation& home = pending.operand->home;
  const auto holds_it = [&](ByteRange pages) {
    return fault.offset >= pages.begin && fault.offset < pages.end;
  };
  const int64_t end = pending.extent().end;
  const bool is_past_the_copy = fault.offset >= end && std::cmp_less(end, home.size);
  return home.id == fault.allocation.id && !is_past_the_copy &&
         (fault.is_write || pending.writes()) && std::ranges::any_of(pending.pages, holds_it) &&
         !pending.is_known_done();
}

// The program has freed its own memory, although that is still registered.
bool has_vanished(const Allocation& home, ByteRange bytes) {
  return home.is_registered && !process_has_memory_at(home.address + bytes.begin, bytes.size());
}

void report_in_use(const Pending& pending, const CallSite* site, FunctionRef<std::string()> what) {
  report({Check::kPinnedInUse, site, "", pending.task->site}, [&] {
    const StreamId stream = pending.task->stream->stream;
    const char* verb = verb_for(pending.operand->bound.use);
    return Finding{
        text("{} while stream {} {} it\nsynchronise the stream, or an event after the copy, first",
             what(), stream, verb),
        {{"other", pending.task->site,
          text("stream {} {} {}, launched", stream, verb, describe(*pending.visit().operand))}}}
        .about(pending.operand->home);
  });
}

// The host learns that a copy is done in a call, or else because a host function starts.
void report_earlier_misuse(const Pending& done, const char* misuse) {
  const Submission* function = *current_call() == '\0' ? running_submission() : nullptr;
  report_in_use(done, function != nullptr ? function->site : current_call_site(), [&] {
    return text("before this {}, the host {}", function != nullptr ? "function ran" : "call",
                misuse);
  });
}

// The task is about to crash on it.
void report_vanished(const Submission& task, const OperandUse& operand) {
  report({Check::kUseAfterFree, task.site, operand.name}, [&] {
    return Finding{text("{} is in registered memory that has been freed\n"
                        "synchronise and call aclrtHostUnregister before you free it",
                        describe(operand))}
        .about(operand.home);
  });
}

class PinnedInUseCheck : public Observer {
 public:
  // A forked child's streams are empty.
  void forget_copies() {
    const std::lock_guard lock(checks_mutex());
    for (auto& [stream, copies] : pending_) {
      while (!copies.in_order.empty()) remove(copies, copies.in_order.begin());
    }
    compared_.forget_running_tasks();
  }

 private:
  void on_allocate(const Allocation& made) override {
    if (made.kind != MemoryKind::kPinned || (made.address == made.data && !made.is_registered)) {
      return;
    }
    const bool is_pytorchs =
        made.allocated_at != nullptr && is_called_by_torch_npu(*made.allocated_at);
    const std::lock_guard lock(checks_mutex());
    buffers_.try_emplace(made.id, made, is_pytorchs);
  }

  void on_free(const Allocation& freed) override {
    const std::lock_guard lock(checks_mutex());
    if (buffers_.erase(freed.id) > 0) compared_.note_free(freed);
  }

  void on_submit(const Task& task, StreamId /*stream*/) override {
    Submission& given = *task.submission();
    if (!given.stream || given.kind == TaskKind::kOperator) return;
    const std::lock_guard lock(checks_mutex());
    if (given.kind == TaskKind::kHostCode) host_code_.add(task, !buffers_.empty());
    for (const OperandUse& operand : given.operand_uses) {
      if (buffer_of(operand) == nullptr) continue;
      const bool is_behind_host_code = host_code_.is_ahead_of(given);
      add({StoredVisit::of(Visit::of(given.shared_from_this(), operand))}, is_behind_host_code);
      // A copy that has finished cannot crash on registered memory that is freed too early.
      const bool should_finish = operand.home.is_registered ||
                                 (is_behind_host_code && !is_guarded_already(given, operand));
      if (should_finish && running_submission() == nullptr) {
        to_finish_[pthread_self()] = given.shared_from_this();
        has_copy_to_finish = true;
      }
    }
  }

  void on_return(const char* /*call*/) override {
    if (!has_copy_to_finish || running_submission() != nullptr) return;
    has_copy_to_finish = false;
    std::unique_lock lock(checks_mutex());
    const auto copy = to_finish_.extract(pthread_self());
    lock.unlock();
    host_code_.try_to_finish(*copy.mapped());
  }

  void on_start(const Task& task, StreamId /*stream*/) override {
    const Submission& started = *task.submission();
    for (const OperandUse& operand : started.operand_uses) {
      if (has_vanished(operand.home, operand.bound.bytes.extent()))
        report_vanished(started, operand);
    }
    if (started.kind == TaskKind::kHostCode) host_code_.wait_for_launcher(started);
    if (started.stream && host_code_.has_had_any()) {
      const std::lock_guard lock(checks_mutex());
      host_code_.drop([&](const Submission& host_code) { return started.comes_after(host_code); });
      for (auto [entry, end] = behind_host_code_.equal_range(&started); entry != end; ++entry) {
        watch(*entry->second);
      }
      behind_host_code_.erase(&started);
    }
    if (ComparedBytes::may_write_host_memory(started)) {
      const std::lock_guard lock(checks_mutex());
      compared_.note_start(started);
    }
  }

  void on_finish(const Task& task, StreamId /*stream*/) override {
    const Submission& finished = *task.submission();
    // A callback's task only hands it to its thread.
    if (HostCodeAhead::is_host_function(task)) {
      const std::lock_guard lock(checks_mutex());
      host_code_.drop([&](const Submission& host_code) { return &host_code == &finished; });
    } else if (ComparedBytes::may_write_host_memory(finished)) {
      const std::lock_guard lock(checks_mutex());
      compared_.note_finish(finished);
    }
  }

  // Whichever thread learns that a copy is done comes here before the program's code can act on it.
  void on_synchronize(StreamPoint /*point*/) override {
    const std::lock_guard lock(checks_mutex());
    host_code_.drop([](const Submission& host_code) { return host_code.is_known_done(); });
    for (auto& [stream, copies] : pending_) {
      while (!copies.in_order.empty() && copies.in_order.front().is_known_done()) {
        judge(copies.in_order.front());
        remove(copies, copies.in_order.begin());
      }
    }
    std::erase_if(pending_, [](const auto& entry) { return entry.second.in_order.empty(); });
  }

  void on_fault(const PageFault& fault) override {
    const std::lock_guard lock(checks_mutex());
    const auto buffer = buffers_.find(fault.allocation.id);
    if (buffer == buffers_.end()) return;
    buffer->second.pages.note_opened();
    if (fault.site == nullptr) return;
    for (auto& [stream, copies] : pending_) {
      const auto pending =
          std::find_if(copies.in_order.rbegin(), copies.in_order.rend(),
                       [&](const Pending& one) { return is_disturbed(one, fault); });
      if (pending == copies.in_order.rend()) continue;
      compared_.drop(pending->ends);  // One report is enough.
      return report_in_use(*pending, fault.site, [&] {
        return text("the host {} byte {} of pinned memory", fault.is_write ? "writes" : "reads",
                    fault.offset);
      });
    }
  }

  Buffer* buffer_of(const OperandUse& operand) {
    const auto found = buffers_.find(operand.home.id);
    return found != buffers_.end() ? &found->second : nullptr;
  }

  // Earlier copies protect its bytes, and letting the function ahead of it run would end that.
  bool is_guarded_already(const Submission& copy, const OperandUse& operand) {
    if (!host_code_.is_holding_function_ahead_of(copy)) return false;
    const Buffer& buffer = buffers_.at(operand.home.id);
    const bool writes = operand.bound.use != Usage::kRead;
    bool is_guarded = true;
    divide_into_pages(
        operand, buffer.is_one_tensor,
        [&](ByteRange pages) { is_guarded &= buffer.pages.is_protected_for(pages, writes); },
        [&](ByteRange /*end*/) { is_guarded = false; });
    return is_guarded;
  }

  void add(Pending given, bool is_behind_host_code) {
    Copies& copies = pending_[given.task->stream.get()];
    const auto added = copies.in_order.insert(copies.in_order.end(), std::move(given));
    Pending& pending = *added;
    if (is_behind_host_code) {
      behind_host_code_.emplace(pending.task.get(), &pending);
      return;
    }
    watch(pending);
    auto alike = added;
    for (int tries = 0; tries < kCopiesToLookBack && alike != copies.in_order.begin(); ++tries) {
      if (pending.share_description_of(*--alike)) break;
    }
    // The same copy again outlasts the earlier one, which is kept only for a report.
    const auto earlier = copies.latest.extract(&pending);
    if (earlier && !compared_.close(earlier.mapped()->ends)) remove(copies, earlier.mapped());
    copies.latest.emplace(&pending, added);
  }

  void watch(Pending& pending) {
    const OperandUse& operand = *pending.operand;
    Buffer* buffer = buffer_of(operand);
    if (buffer == nullptr) return;
    const auto protect = [&](ByteRange pages) {
      pending.pages.push_back(pages);
      buffer->pages.count_user(pages, pending.writes(), 1);
    };
    divide_into_pages(operand, buffer->is_one_tensor, protect, [&](ByteRange end) {
      if (!pending.writes()) compared_.add(pending.ends, operand.home, end);
    });
  }

  void judge(Pending& done) {
    if (buffer_of(*done.operand) != nullptr && has_vanished(done.operand->home, done.extent())) {
      report_earlier_misuse(done, "freed registered memory");
    } else if (compared_.close(done.ends)) {
      report_earlier_misuse(done, "changed pinned memory");
    }
  }

  void remove(Copies& copies, std::list<Pending>::iterator pending) {
    if (Buffer* buffer = buffer_of(*pending->operand)) {
      for (const ByteRange pages : pending->pages) {
        buffer->pages.count_user(pages, pending->writes(), -1);
      }
    }
    compared_.drop(pending->ends);
    // Others may share its task, so only its own entry goes.
    for (auto [entry, end] = behind_host_code_.equal_range(pending->task.get()); entry != end;) {
      entry = entry->second == &*pending ? behind_host_code_.erase(entry) : std::next(entry);
    }
    const auto latest = copies.latest.find(&*pending);
    if (latest != copies.latest.end() && latest->second == pending) copies.latest.erase(latest);
    copies.in_order.erase(pending);
  }

  std::unordered_map<uint64_t, Buffer> buffers_;  // By allocation.
  std::map<const Progress*, Copies> pending_;
  ComparedBytes compared_;
  HostCodeAhead host_code_;
  std::unordered_multimap<const Submission*, Pending*> behind_host_code_;
  std::map<pthread_t, std::shared_ptr<Submission>> to_finish_;  // By the thread that launches.
};

}  // namespace

Observer& pinned_in_use_check() {
  static PinnedInUseCheck& instance = *new PinnedInUseCheck;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { instance.forget_copies(); });
  return instance;
}

}  // namespace foothill::check
