// Kernels that a program launches itself: on a stream, or at once with ICPU_RUN_KF.
#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>

#include "ascendc/core/findings.h"
#include "ascendc/core/launch.h"
#include "ascendc/language/launch.h"
#include "base/boundary.h"
#include "base/error.h"
#include "base/settings.h"
#include "runtime/context.h"
#include "runtime/findings.h"
#include "runtime/memory.h"
#include "runtime/transfers.h"

namespace foothill::kernel {

using namespace ascendc;

namespace {

// Long enough that a launch is queued, so that a missing synchronisation shows.
constexpr double kNanosecondsOfKernel = 1e6;
// Untouched room after a GmAlloc, so that a wild offset does not land in the next one and pass.
constexpr size_t kGapBytes = size_t{16} << 20;

thread_local uint64_t direct_tiling_key = 0;
thread_local std::optional<KernelMetaType> direct_task_type;

// A launch returns no status that programs are used to checking, so its failures are printed.
template <class Body>
int printing_failure(const char* call, Site site, const Body& body) {
  return runtime_call(call, [&] {
    try {
      body();
    } catch (...) {
      const Error error = current_error();
      // A broken rule has its own report, unless its check is off.
      const bool has_report =
          error.misuse() ? is_checked(error.misuse()->check)
                         : error.code() == ACL_ERROR_RT_AICORE_EXCEPTION && has_printed_error();
      if (!has_report) {
        print_report(
            {Severity::kError, "launch", text("{}: {}: {}", place_of(site), call, error.what())});
      }
      throw;
    }
  });
}

struct Prepared {
  KernelLaunch launch;
  std::unique_ptr<const BoundKernel> kernel;
  std::vector<void*> pointers;
  int workspace_place = -1;
  std::deque<std::string> names;  // These two by operand.
  std::vector<void*> addresses;

  void run() const {
    run_kernel(launch, [&](void* /*workspace*/) { kernel->call(pointers.data()); });
  }
};

void add_operand(Prepared& prepared, Plan& plan, int place, void* address, int64_t size) {
  const std::string& name = prepared.names.emplace_back(text("argument {}", place + 1));
  plan.operands.push_back(operand_of_bytes(name.c_str(), Access::kAny, plan.operands.size(), size));
  prepared.addresses.push_back(address);
}

// An argument may reach all of its allocation.
void add_argument(Prepared& prepared, Plan& plan, int place, bool is_on_stream) {
  void* const given = prepared.pointers[place];
  if (given == nullptr) return;
  KernelLaunch& launch = prepared.launch;
  const std::optional<Allocation> home = find_allocation(given);
  if (!home) {
    resolve(text("argument {}", place + 1).c_str(), given, {0, 1});  // Fails if it was freed.
    launch.has_unknown_memory = true;
    if (is_on_stream) add_operand(prepared, plan, place, given, 1);
    return;
  }
  const auto size = static_cast<int64_t>(home->size);
  const ptrdiff_t offset = static_cast<std::byte*>(given) - home->address;
  prepared.pointers[place] = home->data + offset;
  launch.memory.push_back({offset == 0
                               ? text("argument {}", place + 1)
                               : text("the allocation that argument {} points into", place + 1),
                           home->data, size,
                           place == prepared.workspace_place ? KernelMemory::Role::kOther
                                                             : KernelMemory::Role::kUnknown});
  add_operand(prepared, plan, place, home->address, size);
  if (place != prepared.workspace_place) return;
  launch.workspace = home->data + offset;
  launch.workspace_bytes = size - offset;
  launch.keep_workspace = true;
}

}  // namespace

uint32_t submit(const Request& request, const BoundKernel* kernel, void* const* pointers,
                int count) {
  std::unique_ptr<const BoundKernel> owned(kernel);
  const Site site = __builtin_return_address(0);
  return printing_failure(request.name, site, [&] {
    if (request.l2_control != nullptr)
      refuse("l2ctrl, the second value of the launch, must be null");
    auto prepared = std::make_shared<Prepared>();
    prepared->launch = {.name = request.name,
                        .chip = &chip_for(request.chip),
                        .block_dim = request.block_dim,
                        .launched_at = site};
    prepared->kernel = std::move(owned);
    prepared->pointers.assign(pointers, pointers + count);
    if (request.workspace_from_end > 0)
      prepared->workspace_place = count - request.workspace_from_end;
    auto plan = std::make_shared<Plan>();
    for (int place = 0; place < count; ++place)
      add_argument(*prepared, *plan, place, request.is_on_stream);
    if (const KernelLaunch& launch = prepared->launch; launch.workspace != nullptr) {
      prepared->pointers[prepared->workspace_place] =
          user_part_of(launch.workspace, launch.workspace_bytes);
    }

    plan->name = request.name;
    plan->work = {.nanoseconds = kNanosecondsOfKernel,
                  .run = [prepared](const Task& /*task*/) { prepared->run(); }};
    Task task(plan, [&](int slot) { return prepared->addresses[slot]; });
    if (request.is_on_stream) return stream_of(request.stream)->launch(std::move(task));
    prepared->launch.tiling_key = direct_tiling_key;
    prepared->launch.task_type = direct_task_type;
    run_blocking(std::move(task));
  });
}

uint32_t copy_argument(const char* kernel, const char* name, const Argument& from, void* to,
                       size_t bytes) {
  return printing_failure(kernel, __builtin_return_address(0), [&] {
    require_not_null(from.data, name);
    if (from.bytes != 0 && from.bytes != bytes)
      refuse("{} has {} bytes, but the kernel's parameter has {}", name, from.bytes, bytes);
    std::memcpy(to, from.data, bytes);
  });
}

void report_dropped_launch() {
  const Site site = __builtin_return_address(0);
  runtime_call("a launch", [&] {
    if (!is_on(Check::kDroppedLaunch)) return;
    print_finding(Severity::kWarning, Check::kDroppedLaunch, {"launch", site}, [] {
      return "the device's compiler leaves this out, since it compiles host code without "
             "__CCE_AICORE__, __NPU_ARCH__ and the __DAV_ macros\nFoothill runs it. To keep it on "
             "a "
             "device, write the condition as `!defined(__CCE_AICORE__) || ...`";
    });
  });
}

void* allocate_global(size_t bytes) {
  // A bad setting has been printed, and such a program has no aclInit that could fail for it.
  if (runtime_call("reading the settings", [] { settings(); }) != 0) std::exit(EXIT_FAILURE);
  void* address = nullptr;
  printing_failure("GmAlloc", __builtin_return_address(0), [&] {
    address = allocate({.kind = MemoryKind::kDevice,
                        .device = 0,
                        .size = std::max<size_t>(bytes, 1),
                        .spare_bytes = kGapBytes,
                        .allow_huge_pages = false,
                        .is_for_host_too = true});
    std::memset(address, 0, bytes);
  });
  return address;
}

void free_global(void* address) {
  if (address == nullptr) return;
  printing_failure("GmFree", __builtin_return_address(0), [&] {
    keep_while_in_use(deallocate(MemoryKind::kDevice, address, "the address"), address);
  });
}

void set_direct_tiling_key(uint64_t key) { direct_tiling_key = key; }

void set_direct_task_type(KernelMetaType type) { direct_task_type = type; }

}  // namespace foothill::kernel
