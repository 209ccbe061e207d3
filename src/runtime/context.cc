#include "runtime/context.h"

#include <array>
#include <atomic>
#include <mutex>

#include "base/settings.h"

namespace foothill {
namespace {

constexpr int kNoDevice = -1;

thread_local aclrtContext current_handle = nullptr;
std::atomic<int> default_device{kNoDevice};
std::array<std::array<std::atomic<bool>, kMaxDevices>, kMaxDevices> peer_access{};
std::array<std::atomic<aclrtContext>, kMaxDevices> default_contexts{};
// Made as the library loads, since a fork would miss a lock that another thread makes meanwhile.
ForkSafe<std::mutex> default_contexts_mutex(LockRank::kContexts);

HandleTable<Context>& context_handles() {
  static auto& table = *new HandleTable<Context>(HandleKind::kContext, "context");
  return table;
}
[[maybe_unused]] const auto& context_handles_at_load = context_handles();

aclrtContext new_context(int device, bool is_default) {
  auto context = std::make_shared<Context>();
  context->device = device;
  context->is_default = is_default;
  context->handle = context_handles().insert(context, !is_default);
  try {
    context->default_stream = context->new_stream(true);
  } catch (...) {
    context_handles().take(context->handle, "context");
    throw;
  }
  return context->handle;
}

std::shared_ptr<Context> find_current_context() {
  if (const int device = default_device; current_handle == nullptr && device != kNoDevice) {
    enter_default_context(device);
  }
  return entered_context();
}

}  // namespace

std::shared_ptr<Stream> Context::new_stream(bool as_default) {
  std::shared_ptr<Stream> stream = make_stream(device, handle, as_default);
  streams.add(stream);
  return stream;
}

void require_device(int64_t device) {
  if (settings().devices == 0) {
    fail(ACL_ERROR_RT_INVALID_DEVICEID, "ASCEND_RT_VISIBLE_DEVICES leaves no device visible");
  }
  if (device < 0 || device >= settings().devices) {
    fail(ACL_ERROR_RT_INVALID_DEVICEID,
         "the device id is {}, but must be from 0 to {} (see FOOTHILL_DEVICES)", device,
         settings().devices - 1);
  }
}

void set_peer_access(int device, int peer, bool enabled) { peer_access[device][peer] = enabled; }

bool can_reach(int device, int peer) { return device == peer || peer_access[device][peer]; }

void enter_default_context(int device) {
  require_device(device);
  const std::lock_guard lock(default_contexts_mutex);
  if (default_contexts[device] == nullptr) default_contexts[device] = new_context(device, true);
  current_handle = default_contexts[device];
}

bool has_default_context(int device) {
  require_device(device);
  return default_contexts[device] != nullptr;
}

aclrtContext create_context(int device) {
  require_device(device);
  current_handle = new_context(device, false);
  return current_handle;
}

void enter_context(aclrtContext handle) {
  current_handle = context_handles().get(handle, "context")->handle;
}

void destroy_context(aclrtContext handle) {
  if (const auto context = context_handles().get(handle, "context"); context->is_default) {
    refuse("context is device {}'s default one, but must come from aclrtCreateContext",
           context->device);
  }
  const std::shared_ptr<Context> context = context_handles().take(handle, "context");
  if (current_handle == handle) current_handle = nullptr;
  context->default_stream->dismiss_worker();
  Stream::synchronize(context->streams.alive(), {});
}

void set_default_device(std::optional<int> device) { default_device = device.value_or(kNoDevice); }

std::shared_ptr<Context> current_context() {
  std::shared_ptr<Context> context = find_current_context();
  if (!context) {
    fail(ACL_ERROR_RT_CONTEXT_NULL, "this thread {}: call aclrtSetDevice or aclrtSetCurrentContext",
         current_handle != nullptr ? "is in a context that has been destroyed" : "has no context");
  }
  return context;
}

std::shared_ptr<Context> entered_context() { return context_handles().find(current_handle); }

bool is_live_context(const void* handle) { return context_handles().find(handle) != nullptr; }

std::optional<int> current_device() {
  const std::shared_ptr<Context> context = entered_context();
  return context ? std::optional(context->device) : std::nullopt;
}

Options& process_options() {
  static Options options;
  return options;
}

int64_t option_in_force(const Context* context, aclSysParamOpt option) {
  const int64_t for_process = process_options().get(option).value_or(0);
  return context != nullptr ? context->options.get(option).value_or(for_process) : for_process;
}

bool determinism_requested() {
  return option_in_force(find_current_context().get(), ACL_OPT_DETERMINISTIC) != 0;
}

HandleTable<Stream>& stream_handles() {
  static auto& table = *new HandleTable<Stream>(HandleKind::kStream, "stream");
  return table;
}
[[maybe_unused]] static const auto& stream_handles_at_load = stream_handles();

std::shared_ptr<Stream> stream_of(aclrtStream handle) {
  if (handle == nullptr) return current_context()->default_stream;
  return stream_handles().get(handle, "stream");
}

void synchronize_streams(FunctionRef<bool(const Stream&)> chosen, Deadline deadline) {
  std::vector<std::shared_ptr<Stream>> streams = all_streams();
  std::erase_if(streams, [&](const auto& stream) { return !chosen(*stream); });
  Stream::synchronize(streams, deadline);
}

}  // namespace foothill
