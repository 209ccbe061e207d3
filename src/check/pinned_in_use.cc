// The host touches the pinned buffer of a copy that it has not synchronised with.
//
// Pages that hold nothing but the copy's bytes are protected until then. The pages at its ends may
// hold bytes that are free to use, so there only a change to a source is found, by comparing.
//
// A correct program must take no fault, since it may have its own handler, block signals, or pass
// the buffer to a system call. So a copy that is behind host code is protected only once it starts.
// There is one exception, for the touches of the thread that launches: see `guard_`.
#include <list>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/arithmetic.h"
#include "base/frames.h"
#include "check/finding.h"
#include "check/host_code_ahead.h"
#include "check/observers.h"
#include "check/program_threads.h"
#include "check/protected_pages.h"
#include "check/visit.h"
#include "runtime/allocation_table.h"
#include "runtime/page_faults.h"
#include "runtime/task.h"

namespace foothill::check {
namespace {

constexpr std::chrono::milliseconds kFirstPatience(64);
constexpr int kCopiesToLookBack = 8;

struct Buffer {
  Buffer(const Allocation& home, bool is_pytorchs)
      : pages(home.address, static_cast<int64_t>(home.size)), is_one_tensor(is_pytorchs) {}

  ProtectedPages pages;
  bool is_one_tensor;  // PyTorch gives each its own buffer, rounded up to a power of two.
  int64_t pending_writes = 0;
  uint64_t writes = 0;  // By any task, so far.
};

struct Pending : StoredVisit {
  std::vector<ByteRange> pages = {};
  std::vector<ByteRange> ends = {};
  size_t hash_of_ends = 0;
  uint64_t writes_before = 0;
  bool is_protected = false;
  bool is_behind_host_code = false;  // Until it starts.

  bool is_known_done() const { return task->stream->is_known(position); }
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

// One stream's.
struct Copies {
  std::list<Pending> in_order;
  std::unordered_map<const StoredVisit*, std::list<Pending>::iterator, SameTouches, SameTouches>
      latest;
};

bool is_host_function(const Task& task) {
  return task.plan().kind == TaskKind::kHostCode &&
         std::string_view(task.plan().name) == "aclrtLaunchHostFunc";
}

void divide_into_pages(Pending& pending, bool is_one_tensor) {
  const auto page = static_cast<int64_t>(page_bytes());
  const auto size = static_cast<int64_t>(pending.operand->home.size);
  pending.operand->bound.bytes.for_each_run([&](ByteRange run) {
    const bool is_last = run.end == size || (is_one_tensor && run.begin == 0 && 2 * run.end > size);
    const ByteRange whole{round_up(run.begin, page),
                          is_last ? round_up(run.end, page) : run.end / page * page};
    // Tasks use registered memory at the host's own addresses, so it can only be compared.
    if (whole.size() <= 0 || pending.operand->home.is_registered) {
      pending.ends.push_back(run);
    } else {
      pending.pages.push_back(whole);
      if (run.begin < whole.begin) pending.ends.push_back({run.begin, whole.begin});
      // The rest of that page is free to use, and a use takes the protection away.
      if (is_last && run.end < size) pending.ends.push_back({(run.end - 1) / page * page, run.end});
      if (whole.end < run.end) pending.ends.push_back({whole.end, run.end});
    }
    return true;
  });
}

Finding finding_for(const Pending& pending, const std::string& what) {
  const StreamId stream = pending.task->stream->stream;
  const char* verb = verb_for(pending.operand->bound.use);
  return Finding{
      text("{} while stream {} {} it\nsynchronise the stream, or an event after the copy, first",
           what, stream, verb),
      {{"other", pending.task->site,
        text("stream {} {} {}, launched", stream, verb, describe(*pending.visit().operand))}}}
      .about(pending.operand->home);
}

class PinnedInUseCheck : public Observer {
  void on_allocate(const Allocation& made) override {
    if (made.kind != MemoryKind::kPinned || (made.address == made.data && !made.is_registered)) {
      return;
    }
    const bool is_pytorchs =
        made.allocated_at != nullptr && is_called_by_torch_npu(*made.allocated_at);
    const std::lock_guard lock(checks_mutex());
    buffers_.try_emplace(made.id, made, is_pytorchs);
    if (made.is_registered) registered_[address_number(made.address) + made.size] = made;
  }

  void on_free(const Allocation& freed) override {
    const std::lock_guard lock(checks_mutex());
    buffers_.erase(freed.id);
    const auto entry = registered_.find(address_number(freed.address) + freed.size);
    if (entry != registered_.end() && entry->second.id == freed.id) registered_.erase(entry);
  }

  void on_submit(const Task& task, StreamId /*stream*/) override {
    Submission& given = *task.submission();
    if (given.kind == TaskKind::kHostCode) add_host_code(task);
    for (const OperandUse& operand : given.operand_uses) {
      if (operand.home.id == 0 && operand.bound.use != Usage::kRead) note_pageable_write(operand);
      if (!operand.is_pinned()) continue;
      const std::lock_guard lock(checks_mutex());
      Buffer* buffer = buffer_of(operand);
      if (buffer == nullptr) continue;
      if (operand.bound.use != Usage::kRead) ++buffer->writes;
      if (given.stream && given.kind != TaskKind::kOperator) {
        add(*buffer, {StoredVisit::of(Visit::of(given.shared_from_this(), operand))});
      }
    }
  }

  void on_start(const Task& task, StreamId /*stream*/) override {
    const Submission& started = *task.submission();
    if (!has_host_code_ || !started.stream) return;
    std::unique_lock lock(checks_mutex());
    host_code_.drop([&](const Submission& host_code) { return started.comes_after(host_code); });
    if (guard_ && started.kind == TaskKind::kHostCode) let_launcher_finish(lock);
    for (auto [entry, end] = behind_host_code_.equal_range(&started); entry != end; ++entry) {
      Pending& pending = *entry->second;
      pending.is_behind_host_code = false;
      if (buffer_of(*pending.operand) != nullptr) pending.hash_of_ends = pending.hash_ends();
      set_protected(pending, true);
    }
    behind_host_code_.erase(&started);
  }

  // A callback's task only hands it to its thread.
  void on_finish(const Task& task, StreamId /*stream*/) override {
    if (!is_host_function(task)) return;
    const std::lock_guard lock(checks_mutex());
    host_code_.drop([&](const Submission& host_code) { return &host_code == task.submission(); });
  }

  void on_synchronize(StreamPoint /*point*/) override {
    const std::lock_guard lock(checks_mutex());
    host_code_.drop([](const Submission& host_code) { return host_code.is_known_done(); });
    for (auto& [stream, copies] : pending_) {
      while (!copies.in_order.empty() && copies.in_order.front().is_known_done()) {
        compare_ends(copies.in_order.front());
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
      pending->ends.clear();  // One report is enough.
      pending->hash_of_ends = pending->hash_ends();
      report({Check::kPinnedInUse, fault.site, "", pending->task->site}, [&] {
        return finding_for(*pending, text("the host {} byte {} of pinned memory",
                                          fault.is_write ? "writes" : "reads", fault.offset));
      });
      return;
    }
  }

  static bool is_disturbed(const Pending& pending, const PageFault& fault) {
    const OperandUse& operand = *pending.operand;
    const auto holds_it = [&](ByteRange pages) {
      return fault.offset >= pages.begin && fault.offset < pages.end;
    };
    const int64_t end = pending.extent().end;
    const bool is_past_the_copy = fault.offset >= end && std::cmp_less(end, operand.home.size);
    if (operand.home.id != fault.allocation.id || is_past_the_copy || !pending.is_protected ||
        !(fault.is_write || pending.writes()) || std::ranges::none_of(pending.pages, holds_it) ||
        pending.is_known_done()) {
      return false;
    }
    // The host code may be waiting for a thread that has been started since.
    return !pending.is_behind_host_code || pthread_equal(pending.task->thread, pthread_self()) != 0;
  }

  Buffer* buffer_of(const OperandUse& operand) {
    const auto found = buffers_.find(operand.home.id);
    return found != buffers_.end() ? &found->second : nullptr;
  }

  // An operand that crosses the edge of a registration has no home, but writes there all the same.
  void note_pageable_write(const OperandUse& operand) {
    const ByteRange bytes = operand.bound.bytes.extent();
    const uintptr_t base = address_number(operand.address) - operand.offset;
    const std::lock_guard lock(checks_mutex());
    for (auto entry = registered_.upper_bound(base + bytes.begin);
         entry != registered_.end() && address_number(entry->second.address) < base + bytes.end;
         ++entry) {
      ++buffers_.at(entry->second.id).writes;
    }
  }

  void add_host_code(const Task& task) {
    has_host_code_ = true;
    const std::lock_guard lock(checks_mutex());
    if (host_code_.empty() || !is_host_function(task)) end_guard();
    if (host_code_.empty() && is_host_function(task) && !buffers_.empty() &&
        patience_.count() > 0 && program_has_one_thread()) {
      guard_.emplace();
    }
    host_code_.add(task.submission()->shared_from_this());
  }

  void let_launcher_finish(std::unique_lock<std::mutex>& lock) {
    const WatchedThread launcher = *guard_;
    const std::chrono::milliseconds patience = patience_;
    lock.unlock();
    const bool is_asleep = launcher.wait_until_asleep(patience);
    lock.lock();
    // A program that waits for its host functions by spinning must not be slowed for long.
    if (!is_asleep) patience_ /= 2;
    end_guard();
  }

  void end_guard() {
    if (!std::exchange(guard_, std::nullopt)) return;
    for (const auto& [task, pending] : behind_host_code_) set_protected(*pending, false);
  }

  void add(Buffer& buffer, Pending given) {
    Copies& copies = pending_[given.task->stream.get()];
    const auto added = copies.in_order.insert(copies.in_order.end(), std::move(given));
    Pending& pending = *added;
    divide_into_pages(pending, buffer.is_one_tensor);
    if (pending.writes() || buffer.pending_writes > 0) pending.ends.clear();
    if (pending.writes()) ++buffer.pending_writes;
    pending.writes_before = buffer.writes;
    if (host_code_.is_ahead_of(*pending.task)) {
      behind_host_code_.emplace(pending.task.get(), &pending);
      pending.is_behind_host_code = true;
      return set_protected(pending, guard_.has_value());
    }
    pending.hash_of_ends = pending.hash_ends();
    set_protected(pending, true);
    auto alike = added;
    for (int tries = 0; tries < kCopiesToLookBack && alike != copies.in_order.begin(); ++tries) {
      if (pending.share_description_of(*--alike)) break;
    }
    // The same copy again outlasts the earlier one, which is kept only for a report.
    if (const auto earlier = copies.latest.extract(&pending)) {
      const Pending& same = *earlier.mapped();
      if (same.writes_before != buffer.writes || same.ends.empty() ||
          same.hash_of_ends == pending.hash_of_ends) {
        remove(copies, earlier.mapped());
      }
    }
    copies.latest.emplace(&pending, added);
  }

  void remove(Copies& copies, std::list<Pending>::iterator pending) {
    set_protected(*pending, false);
    Buffer* buffer = buffer_of(*pending->operand);
    if (buffer != nullptr && pending->writes()) --buffer->pending_writes;
    if (pending->is_behind_host_code) behind_host_code_.erase(pending->task.get());
    const auto latest = copies.latest.find(&*pending);
    if (latest != copies.latest.end() && latest->second == pending) copies.latest.erase(latest);
    copies.in_order.erase(pending);
  }

  void compare_ends(const Pending& done) {
    const Buffer* buffer = buffer_of(*done.operand);
    if (buffer == nullptr || buffer->writes != done.writes_before || done.is_behind_host_code ||
        done.task->thread != pthread_self() || done.hash_ends() == done.hash_of_ends) {
      return;
    }
    report({Check::kPinnedInUse, current_call_site(), "", done.task->site},
           [&] { return finding_for(done, "before this call, the host changed pinned memory"); });
  }

  void set_protected(Pending& pending, bool is_protected) {
    Buffer* buffer = buffer_of(*pending.operand);
    if (std::exchange(pending.is_protected, is_protected) == is_protected || buffer == nullptr) {
      return;
    }
    for (const ByteRange pages : pending.pages) {
      buffer->pages.count_user(pages, pending.writes(), is_protected ? 1 : -1);
    }
  }

  std::unordered_map<uint64_t, Buffer> buffers_;  // By allocation.
  std::map<uintptr_t, Allocation> registered_;    // By their ends.
  std::map<const Progress*, Copies> pending_;
  std::unordered_multimap<const Submission*, Pending*> behind_host_code_;
  HostCodeAhead host_code_;
  std::atomic<bool> has_host_code_{false};

  // In a program with one thread, a host function starts only once that thread sleeps or has used
  // up the patience. Until then this holds the thread, and the copies behind are protected.
  std::optional<WatchedThread> guard_;
  std::chrono::milliseconds patience_ = kFirstPatience;
};

}  // namespace

Observer& pinned_in_use_check() {
  static Observer& instance = *new PinnedInUseCheck;
  return instance;
}

}  // namespace foothill::check
