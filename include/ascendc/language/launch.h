// What <<<>>>, ACLRT_LAUNCH_KERNEL and ICPU_RUN_KF come to. Only those are a promise to users.
#pragma once

#include <utility>

// The build reads this header first, which puts the constants ahead of an author's macros.
#include "ascendc/language/constants.h"
#include "ascendc/language/entry.h"
#include "ascendc/language/launchers.h"
#include "ascendc/language/operands.h"

namespace foothill::kernel {

// A kernel with its arguments, which each core calls.
class BoundKernel {
 public:
  virtual ~BoundKernel() = default;
  // `pointers` has a place for each argument, and replaces those that are pointers.
  virtual void call(void* const* pointers) const = 0;
};

struct Request {
  const char* name;
  int64_t block_dim;
  bool is_on_stream;
  const void* l2_control = nullptr;
  void* stream = nullptr;
  const char* chip = nullptr;  // That it was built for.
  int workspace_from_end = 0;  // 1 if the last argument is the workspace, and so on. 0: none is.
};

#pragma GCC visibility push(default)
// Takes over `kernel`. Prints why if it fails, and returns the status.
uint32_t submit(const Request& request, const BoundKernel* kernel, void* const* pointers,
                int count);
// Copies the argument, or prints why not. Returns the status.
uint32_t copy_argument(const char* kernel, const char* name, const Argument& from, void* to,
                       size_t bytes);

// For a launch that the device's compiler would leave out.
void report_dropped_launch();

void* allocate_global(size_t bytes);
void free_global(void* address);
void set_direct_tiling_key(uint64_t key);
void set_direct_task_type(KernelMetaType type);
#pragma GCC visibility pop

// Converts as a call would.
template <class T>
FOOTHILL_INLINE uint32_t take_argument(const char* kernel, const char* name, const Argument& from,
                                       T& to) {
  if constexpr (std::is_pointer_v<T>) {
    to = static_cast<T>(const_cast<void*>(from.is_pointer ? from.data : nullptr));
    if (from.is_pointer || (from.is_number && from.number == 0)) return 0;
  } else if constexpr (kIsNumber<T>) {
    // An integer wraps into a narrower one, which a real number does not.
    using Through =
        std::conditional_t<std::is_integral_v<T> || std::is_enum_v<T>, __int128_t, double>;
    to = std::is_same_v<T, bool> ? T(from.number != 0)
                                 : static_cast<T>(static_cast<Through>(from.number));
    if (from.is_number) return 0;
  }
  return copy_argument(kernel, name, from, &to, sizeof(T));
}

// Lets a void* stand for a GM_ADDR or any other pointer.
struct AnyPointer {
  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }
  void* address;
};

template <class T>
void* pointer_in(const T& argument) {
  if constexpr (std::is_pointer_v<T>) {
    return const_cast<void*>(static_cast<const volatile void*>(argument));
  } else {
    return nullptr;
  }
}

template <class T>
auto rebound(const T& argument, [[maybe_unused]] void* pointer) {
  if constexpr (std::is_same_v<T, void*>) {
    return AnyPointer{pointer};
  } else if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(pointer);
  } else {
    return argument;
  }
}

template <class Entry>
class Launcher {
 public:
  Launcher(const Request& request, Entry entry) : request_(request), entry_(entry) {}

  template <class... Args>
  FOOTHILL_INLINE uint32_t operator()(Args... args) const {
    void* const pointers[] = {pointer_in(args)..., nullptr};
    return submit(request_, bind(std::index_sequence_for<Args...>(), args...), pointers,
                  sizeof...(Args));
  }

 private:
  template <size_t... places, class... Args>
  const BoundKernel* bind(std::index_sequence<places...> /*order*/, Args... args) const {
    auto body = [entry = entry_, args...]([[maybe_unused]] void* const* pointers) {
      entry(rebound(args, pointers[places])...);
    };
    using Body = decltype(body);
    struct Bound final : BoundKernel {
      explicit Bound(const Body& given) : run(given) {}
      void call(void* const* pointers) const override { run(pointers); }
      Body run;
    };
    return new Bound(body);
  }

  Request request_;
  Entry entry_;
};

// Static, since the definitions that it reads may differ between a program's files.
[[maybe_unused]] static Request with_build_settings(Request request) {
#ifdef FOOTHILL_CHIP
  request.chip = FOOTHILL_CHIP;
#endif
#if defined(HAVE_WORKSPACE) && defined(HAVE_TILING)
  request.workspace_from_end = request.is_on_stream ? 2 : 0;
#elif defined(HAVE_WORKSPACE)
  request.workspace_from_end = request.is_on_stream ? 1 : 0;
#endif
  return request;
}

template <class Entry>
Launcher<Entry> stream_launcher(const char* name, Entry entry, Whole block_dim,
                                const void* l2_control = nullptr, void* stream = nullptr) {
  return {with_build_settings({name, block_dim.value, true, l2_control, stream}), entry};
}

template <class Entry>
Launcher<Entry> direct_launcher(const char* name, Entry entry, Whole block_dim) {
  return {with_build_settings({name, block_dim.value, false}), entry};
}

}  // namespace foothill::kernel
