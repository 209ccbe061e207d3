// Reports what is found outside this folder: the refusals that only a faulty program gets, touches
// of memory that is not there, and what operators find.
#include "base/arithmetic.h"
#include "base/error.h"
#include "check/finding.h"
#include "check/handle_history.h"
#include "check/observers.h"
#include "check/pytorch_habits.h"
#include "runtime/facade.h"
#include "runtime/page_faults.h"
#include "runtime/task.h"

namespace foothill::check {
namespace {

// Messages start with the argument's name.
std::string_view first_word(std::string_view message) {
  return message.substr(0, message.find(' '));
}

void add_history(Finding& finding, const void* subject) {
  if (const std::optional<Allocation> home = find_past_allocation(subject)) finding.about(*home);
  const std::lock_guard lock(checks_mutex());
  const std::optional<HandleRecord> record = history_of(subject);
  if (!record) return;
  finding.mentions.push_back({"created", record->made_at, text("the {} was made", record->noun)});
  if (record->ended_at != nullptr) {
    finding.mentions.push_back({"destroyed", record->ended_at, "it was ended"});
  }
}

bool has_ended_with_torch_npu(const void* handle) {
  const std::lock_guard lock(checks_mutex());
  const std::optional<HandleRecord> record = history_of(handle);
  return record && record->ended_at != nullptr && is_shutdown_of_torch_npu(*record->ended_at);
}

class MisuseCheck : public Observer {
  // That takes two system calls, so of the operators' many small functions only a launch does it.
  void on_call(Api api, const char* /*call*/) override {
    if (api == Api::kRuntime) keep_catching_page_faults();
  }

  void on_start(const Task& task, StreamId /*stream*/) override {
    if (task.plan().kind == TaskKind::kHostCode) keep_catching_page_faults();
  }

  void on_misuse(const Error& refusal) override {
    const Misuse& misuse = *refusal.misuse();
    if (misuse.check == Check::kBadHandle && has_ended_with_torch_npu(misuse.subject)) return;
    report({misuse.check, current_call_site(), first_word(refusal.what())}, [&] {
      Finding finding{refusal.what()};
      add_history(finding, misuse.subject);
      return finding;
    });
  }

  void on_finding(Check check, const std::string& message, const CallSite* site) override {
    // An element's index is no part of the argument's name.
    const std::string_view word = first_word(message);
    report({check, site, word.substr(0, word.find('['))}, [&] { return Finding{message}; });
  }

  // A graph may still hold memory that the program has freed.
  void on_submit(const Task& task, StreamId /*stream*/) override {
    if (task.plan().kind == TaskKind::kOperator) keep_catching_page_faults();
    for (const OperandUse& operand : task.submission()->operand_uses) {
      if (operand.home.id == 0 || operand.home.is_live) continue;
      report({Check::kUseAfterFree, task.submission()->site, operand.name}, [&] {
        return Finding{text("a graph replays this call, but {} has been freed since the capture\n"
                            "Foothill keeps that memory for the graph, but a device may not",
                            describe(operand)),
                       {{"other", current_call_site(), "the graph is launched"}}}
            .about(operand.home);
      });
    }
  }

  void on_fault(const PageFault& fault) override {
    const Allocation& home = fault.allocation;
    const bool is_past_the_end = home.kind == MemoryKind::kPinned &&
                                 fault.offset >= round_up<int64_t>(home.padded_size, page_bytes());
    if (fault.site == nullptr || (home.is_live && !is_past_the_end)) return;
    report({home.is_live ? Check::kOutOfBounds : Check::kUseAfterFree, fault.site}, [&] {
      return Finding{text("the host {} byte {} of memory that {}",
                          fault.is_write ? "writes" : "reads", fault.offset,
                          home.is_live ? text("has only {}", home.size) : "has been freed")}
          .about(home);
    });
  }
};

}  // namespace

Observer& misuse_check() {
  static Observer& instance = *new MisuseCheck;
  return instance;
}

}  // namespace foothill::check
