// Gets torch_npu's caching allocator to announce each tensor's block (plugin/mstx/regions.cc).
//
// It decides that once, just after its first allocation, by whether LD_PRELOAD names the vendor's
// memory checker. So the variable names a stand-in for that moment only. A real preload would draw
// a warning from torch_npu, reach every child process, and fail on a path with a space.
#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <thread>

#include "base/frames.h"
#include "check/observers.h"
#include "runtime/memory.h"

namespace foothill::check {
namespace {

constexpr const char* kPreload = "LD_PRELOAD";

// With the queue on, a block is announced ahead of the launches that still use its memory.
bool is_task_queue_off() {
  const char* level = std::getenv("TASK_QUEUE_ENABLE");
  return level != nullptr && std::string_view(level) == "0";
}

std::string stand_in() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&region_request), &library);
  return std::filesystem::path(library.dli_fname).replace_filename("libascend_kernel_hook.so");
}

class RegionRequest : public Observer {
  void on_allocate(const Allocation& made) override {
    if (stage_ != Stage::kWaiting || made.kind != MemoryKind::kDevice ||
        made.allocated_at == nullptr || !is_task_queue_off() ||
        !is_called_by_torch_npu(*made.allocated_at)) {
      return;
    }
    const std::lock_guard lock(checks_mutex());
    if (stage_ != Stage::kWaiting) return;
    asker_ = std::this_thread::get_id();
    stage_ = Stage::kAsking;
    if (const char* value = std::getenv(kPreload)) users_value_ = value;
    setenv(kPreload, text("{}:{}", stand_in(), users_value_.value_or("")).c_str(), 1);
  }

  // That is the name under which a block is announced.
  void on_return(const char* call) override {
    if (stage_ == Stage::kAsking && std::string_view(call) == "PyTorch") stop_asking();
  }

  // With its cache off, torch_npu never announces one.
  void on_submit(const Task& /*task*/, StreamId /*stream*/) override {
    if (stage_ == Stage::kAsking && asker_ == std::this_thread::get_id()) stop_asking();
  }

  void stop_asking() {
    const std::lock_guard lock(checks_mutex());
    stage_ = Stage::kAnswered;
    users_value_ ? setenv(kPreload, users_value_->c_str(), 1) : unsetenv(kPreload);
  }

  enum class Stage { kWaiting, kAsking, kAnswered };

  std::atomic<Stage> stage_ = Stage::kWaiting;
  std::thread::id asker_;
  std::optional<std::string> users_value_;
};

}  // namespace

Observer& region_request() {
  static Observer& instance = *new RegionRequest;
  return instance;
}

}  // namespace foothill::check
