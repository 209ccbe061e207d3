// Limits on the cube and vector cores that a device or a stream may use. They are stored and read
// back, and do not change how many threads an operator gets.
#include <map>
#include <mutex>
#include <optional>

#include "acl/acl_rt.h"
#include "base/boundary.h"
#include "base/fork.h"
#include "base/settings.h"
#include "plugin/exported.h"
#include "runtime/context.h"

using namespace foothill;

namespace {

constexpr int kCubeCores = 0;
constexpr int kVectorCores = 1;

uint32_t cores_of_chip(int kind) {
  if (kind != kCubeCores && kind != kVectorCores) {
    refuse("type is {}, but must be 0 for cube cores or 1 for vector cores", kind);
  }
  return kind == kCubeCores ? reported_chip().cube_cores : reported_chip().vector_cores;
}

// By the id of a device, or else of a stream.
class CoreLimits {
 public:
  void set(int owner, int kind, uint32_t cores) {
    if (cores > cores_of_chip(kind)) {
      refuse("value is {}, but the chip has only {} such cores", cores, cores_of_chip(kind));
    }
    const std::lock_guard lock(mutex_);
    limits_[{owner, kind}] = cores;
  }

  uint32_t get(int owner, int kind, uint32_t unlimited) {
    const std::lock_guard lock(mutex_);
    const auto found = limits_.find({owner, kind});
    return found != limits_.end() ? found->second : unlimited;
  }

  void reset(int owner) {
    const std::lock_guard lock(mutex_);
    limits_.erase({owner, kCubeCores});
    limits_.erase({owner, kVectorCores});
  }

 private:
  ForkSafe<std::mutex> mutex_;
  std::map<std::pair<int, int>, uint32_t> limits_;
};

CoreLimits& device_limits() {
  static auto& limits = *new CoreLimits;
  return limits;
}

CoreLimits& stream_limits() {
  static auto& limits = *new CoreLimits;
  return limits;
}

uint32_t cores_of_device(int device, int kind) {
  require_device(device);
  return device_limits().get(device, kind, cores_of_chip(kind));
}

uint32_t cores_of_stream(aclrtStream handle, int kind) {
  const std::shared_ptr<Stream> stream = stream_of(handle);
  return stream_limits().get(stream->id(), kind, cores_of_device(stream->device(), kind));
}

thread_local std::optional<aclrtStream> limiting_stream;

}  // namespace

FOOTHILL_PLUGIN_API aclError aclrtSetDeviceResLimit(int32_t device, int kind, uint32_t cores) {
  return runtime_call(__func__, [&] {
    require_device(device);
    device_limits().set(device, kind, cores);
  });
}

FOOTHILL_PLUGIN_API aclError aclrtGetDeviceResLimit(int32_t device, int kind, uint32_t* cores) {
  return runtime_call(__func__, [&] { output(cores, "value") = cores_of_device(device, kind); });
}

FOOTHILL_PLUGIN_API aclError aclrtResetDeviceResLimit(int32_t device) {
  return runtime_call(__func__, [&] {
    require_device(device);
    device_limits().reset(device);
  });
}

FOOTHILL_PLUGIN_API aclError aclrtSetStreamResLimit(aclrtStream stream, int kind, uint32_t cores) {
  return runtime_call(__func__, [&] { stream_limits().set(stream_of(stream)->id(), kind, cores); });
}

FOOTHILL_PLUGIN_API aclError aclrtGetStreamResLimit(aclrtStream stream, int kind, uint32_t* cores) {
  return runtime_call(__func__, [&] { output(cores, "value") = cores_of_stream(stream, kind); });
}

FOOTHILL_PLUGIN_API aclError aclrtResetStreamResLimit(aclrtStream stream) {
  return runtime_call(__func__, [&] { stream_limits().reset(stream_of(stream)->id()); });
}

FOOTHILL_PLUGIN_API aclError aclrtUseStreamResInCurrentThread(aclrtStream stream) {
  return runtime_call(__func__, [&] {
    stream_of(stream);
    limiting_stream = stream;
  });
}

FOOTHILL_PLUGIN_API aclError aclrtUnuseStreamResInCurrentThread(aclrtStream stream) {
  return runtime_call(__func__, [&] {
    stream_of(stream);
    if (limiting_stream == stream) limiting_stream.reset();
  });
}

FOOTHILL_PLUGIN_API aclError aclrtGetResInCurrentThread(int kind, uint32_t* cores) {
  return runtime_call(__func__, [&] {
    output(cores, "value") = limiting_stream ? cores_of_stream(*limiting_stream, kind)
                                             : cores_of_device(current_context()->device, kind);
  });
}
