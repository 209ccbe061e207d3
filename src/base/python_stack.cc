#include "base/python_stack.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "base/boundary.h"
#include "base/fork.h"
#include "base/machine.h"
#include "base/python_layout.h"
#include "base/spin_lock.h"

namespace foothill {
namespace {

using Position = PythonReader::Position;

struct ByPlace {
  bool operator()(const SourceLine& a, const SourceLine& b) const {
    return std::tie(a.line, a.file, a.function) < std::tie(b.line, b.file, b.function);
  }
};

class Interpreter {
 public:
  PythonStack stack(bool may_be_helper) {
    if (layout_ == nullptr || is_initialized_() == 0) return {};
    if (const auto own = reinterpret_cast<uintptr_t>(own_thread_state_())) {
      PythonStack lines = stack_of(own, false);
      if (!lines.empty()) {
        if (is_launch() && !is_autograd_thread()) note_launcher(own);
        return lines;
      }
    }
    const bool is_backward = is_autograd_thread();
    if (!is_backward && !may_be_helper) return {};
    for (const uintptr_t launcher : launchers()) {
      PythonStack lines = launcher != 0 ? stack_of(launcher, true) : PythonStack();
      if (lines.empty() || (is_backward && lines[0]->function != "_engine_run_backward")) continue;
      note_launcher(launcher);
      return lines;
    }
    return {};
  }

 private:
  // The states of the Python threads that have launched work, latest first. Some may have ended.
  using Launchers = std::array<uintptr_t, 32>;

  Launchers launchers() {
    const std::lock_guard lock(mutex_);
    return launchers_;
  }

  void note_launcher(uintptr_t thread_state) {
    const std::lock_guard lock(mutex_);
    auto* const place = std::find(launchers_.begin(), launchers_.end() - 1, thread_state);
    *place = thread_state;
    std::rotate(launchers_.begin(), place, place + 1);
  }

  static bool is_autograd_thread() { return thread_name().starts_with("pt_autograd"); }
  static bool is_launch() {
    const std::string_view call = current_call();
    return call.starts_with("aclnn") || call.starts_with("aclrtMemcpy");
  }

  PythonStack stack_of(uintptr_t thread_state, bool is_foreign) {
    const PythonReader reader(*layout_, is_foreign);
    std::vector<Position> positions = reader.positions(thread_state);
    const std::lock_guard lock(mutex_);
    // One operator makes several calls from the same place.
    if (positions == latest_positions_ && is_foreign) return latest_stack_;
    PythonStack lines;
    lines.reserve(positions.size());
    for (const Position position : positions) {
      const SourceLine*& line = known_[reader.fingerprint_of(position)];
      if (line == nullptr) line = &*lines_.insert(reader.line_at(position)).first;
      lines.push_back(line);
    }
    if (is_foreign) {
      latest_positions_ = std::move(positions);
      latest_stack_ = lines;
    }
    return lines;
  }

  const PythonLayout* layout_ = PythonReader::layout_of_process();
  // Neither needs Python's lock.
  int (*is_initialized_)() = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "Py_IsInitialized"));
  void* (*own_thread_state_)() =
      reinterpret_cast<void* (*)()>(dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState"));

  ForkSafe<SpinLock> mutex_;
  Launchers launchers_{};
  std::set<SourceLine, ByPlace> lines_;
  std::map<PythonReader::Fingerprint, const SourceLine*> known_;
  std::vector<Position> latest_positions_;
  PythonStack latest_stack_;
};

}  // namespace

PythonStack python_stack(bool may_be_helper) {
  static Interpreter& interpreter = *new Interpreter;
  return interpreter.stack(may_be_helper);
}

}  // namespace foothill
