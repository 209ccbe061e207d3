#include "check/install.h"

#include <cstdlib>

#include "base/error.h"
#include "base/fork.h"
#include "base/report.h"
#include "base/setting_alone.h"
#include "base/thread_sanitizer.h"
#include "check/observers.h"
#include "check/report_log.h"
#include "runtime/all_streams.h"
#include "runtime/findings.h"

namespace foothill {
namespace {

using namespace check;

struct Row {
  Check check;
  Observer& (*observer)();
};

constexpr Row kOneObserverEach[] = {{Check::kHostAccess, host_access_check},
                                    {Check::kHostPointer, host_pointer_check},
                                    {Check::kCopyKind, copy_kind_check},
                                    {Check::kWrongDevice, wrong_device_check},
                                    {Check::kOutputOverlap, output_overlap_check},
                                    {Check::kUninitialisedRead, uninitialised_read_check},
                                    {Check::kPinnedInUse, pinned_in_use_check},
                                    {Check::kNan, nan_check},
                                    {Check::kLeak, leak_check}};

uint64_t checks_chosen_by(const Settings& chosen) {
  uint64_t bits = 0;
  if (!chosen.checking) return bits;
  for (size_t i = static_cast<size_t>(kFirstErrorOfCheckingMode); i < std::size(kCheckNames); ++i) {
    if (!chosen.checks_off[i]) bits |= bit_of(static_cast<Check>(i));
  }
  return chosen.checks_for_nan ? bits : bits & ~bit_of(Check::kNan);
}

std::vector<Observer*> observers_for(const Settings& chosen) {
  std::vector<Observer*> wanted;
  if (chosen.checking)
    wanted = {&free_in_use_check(), &race_check(), &handle_history(), &misuse_check(),
              &region_request()};
  for (const Row& row : kOneObserverEach) {
    if ((checks_chosen_by(chosen) & bit_of(row.check)) != 0) wanted.push_back(&row.observer());
  }
  if (!chosen.trace_file.empty()) wanted.push_back(&timeline(chosen.trace_file));
  if (!chosen.failures.empty()) wanted.push_back(&fault_injection(chosen.failures));
  return wanted;
}

// Kernels show what they touch only by running, so a verdict needs the queued work done.
void at_exit() {
  try {
    if (running_checks != 0 || !settings().trace_file.empty()) finish_what_can_finish();
    warn_of_unused_failures();
    end_timeline();
    end_report_log();
  } catch (...) {
    note_failed_observer();
  }
}

class Relay final : public CallWatcher {
 public:
  void on_call(Api api, const char* call) override {
    for (Observer* observer : observers()) observer->on_call(api, call);
  }
  void on_misuse(const Error& refusal) noexcept override { notify(&Observer::on_misuse, refusal); }
  void on_return(const char* call) noexcept override { notify(&Observer::on_return, call); }
};

Relay relay;

// While a setting is bad, every call comes here. Those that need the settings fail by themselves.
class FirstCall final : public CallWatcher {
 public:
  void on_call(Api api, const char* call) override {
    try {
      install_observers();
    } catch (const Error&) {
      return;
    }
    relay.on_call(api, call);
  }
  void on_misuse(const Error& /*refusal*/) noexcept override {}
  void on_return(const char* /*call*/) noexcept override {}
};

FirstCall first_call;
[[maybe_unused]] const CallWatcher* const watcher_at_start = call_watcher = &first_call;

// An earlier run's report must not stand for a run that a bad setting has stopped.
const Settings& settings_or_report() {
  try {
    return settings();
  } catch (const Error&) {
    start_report_file(setting_alone("FOOTHILL_REPORT").report_file);
    throw;
  }
}

void replace_observers(const Settings& chosen) {
  static auto& installed = *new std::vector<Observer*>;
  start_report_log(chosen);
  std::vector<Observer*> wanted = observers_for(chosen);
  if (!wanted.empty() || !chosen.report_file.empty()) {
    [[maybe_unused]] static const int registered = std::atexit(at_exit);
  }
  exchange_observers(installed, wanted);
  installed = std::move(wanted);
  running_checks = checks_chosen_by(chosen);
  // Only calls that are watched are hidden from ThreadSanitizer.
  call_watcher = installed.empty() && !has_thread_sanitizer() ? nullptr : &relay;
}

}  // namespace

void install_observers() {
  static ForkSafe<std::mutex> mutex(LockRank::kSetUp);
  static const Settings* installed_for = nullptr;
  const Settings& chosen = settings_or_report();
  const std::lock_guard lock(mutex);
  if (installed_for == &chosen) return;
  try {
    replace_observers(chosen);
  } catch (const Error& error) {
    print_report({Severity::kError, "bad-setting", error.what()});
    throw;
  }
  installed_for = &chosen;
}

std::mutex& check::checks_mutex() {
  static ForkSafe<std::mutex> mutex(LockRank::kChecks);
  return mutex;
}

}  // namespace foothill
