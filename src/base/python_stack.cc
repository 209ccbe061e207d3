#include "base/python_stack.h"

#include <dlfcn.h>

#include <atomic>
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
        if (is_launch() && !is_autograd_thread()) latest_launcher_ = own;
        return lines;
      }
    }
    const uintptr_t waiting = latest_launcher_;
    if (waiting == 0 || !(may_be_helper || is_autograd_thread())) return {};
    return stack_of(waiting, true);
  }

 private:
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
      const PythonReader::Code code = reader.code_at(position);
      const SourceLine*& line = known_[{position, code}];
      if (line == nullptr) line = &*lines_.insert(reader.line_at(position, code)).first;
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

  std::atomic<uintptr_t> latest_launcher_ = 0;
  ForkSafe<SpinLock> mutex_;
  std::set<SourceLine, ByPlace> lines_;
  std::map<std::pair<Position, PythonReader::Code>, const SourceLine*> known_;
  std::vector<Position> latest_positions_;
  PythonStack latest_stack_;
};

}  // namespace

PythonStack python_stack(bool may_be_helper) {
  static Interpreter& interpreter = *new Interpreter;
  return interpreter.stack(may_be_helper);
}

}  // namespace foothill
