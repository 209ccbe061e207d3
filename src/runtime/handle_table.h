#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "base/error.h"
#include "base/fork.h"
#include "base/spin_lock.h"
#include "runtime/observer.h"

namespace foothill {

enum class HandleKind : uint8_t {
  kContext = 0x41,
  kStream,
  kEvent,
  kTensor,
  kScalar,
  kIntArray,
  kFloatArray,
  kBoolArray,
  kTensorList,
  kScalarList,
  kExecutor,
  kPhysicalMemory,
  kGraph,
  kTaskGroup,
};

// Maps the handles that clients hold to objects. A handle is not an address but a kind, a slot and
// that slot's generation, and no value is given out twice. So a stale or foreign one is always
// recognised and never followed. Any thread may use a table, and none is ever destroyed.
template <class T>
class HandleTable {
 public:
  // For messages, `noun` is like "stream" and `ended` like "has been destroyed".
  HandleTable(HandleKind kind, const char* noun, const char* ended = "has been destroyed")
      : kind_(kind), noun_(noun), ended_(ended) {}

  // `is_clients`: it is a leak unless the client ends it.
  void* insert(std::shared_ptr<T> object, bool is_clients = true) {
    std::unique_lock lock(mutex_);
    if (first_free_ == kNoSlot) {
      if (slots_.size() == kNoSlot) fail(ACL_ERROR_RT_OVER_LIMIT, "too many {} handles", noun_);
      slots_.emplace_back();
      first_free_ = slots_.size() - 1;
    }
    const uint64_t index = first_free_;
    Slot& slot = slots_[index];
    first_free_ = slot.next_free;
    slot.object = std::move(object);
    void* handle = reinterpret_cast<void*>(uint64_t{static_cast<uint8_t>(kind_)} << kKindShift |
                                           uint64_t{slot.generation} << kGenerationShift |
                                           index << kIndexShift);
    lock.unlock();
    notify(&Observer::on_new_handle, handle, noun_, is_clients);
    return handle;
  }

  // Null if the handle is not live.
  std::shared_ptr<T> find(const void* handle) {
    const std::lock_guard lock(mutex_);
    const Slot* slot = live_slot(handle);
    return slot != nullptr ? slot->object : nullptr;
  }

  // Fails, naming the argument, if the handle is not live.
  std::shared_ptr<T> get(const void* handle, const char* name) {
    std::shared_ptr<T> object = find(handle);
    if (!object) reject(handle, name);
    return object;
  }

  // As get, and the handle ends.
  std::shared_ptr<T> take(const void* handle, const char* name) {
    std::unique_lock lock(mutex_);
    Slot* slot = live_slot(handle);
    if (slot == nullptr) reject(handle, name);
    if (++slot->generation <= kLastGeneration) {
      slot->next_free = first_free_;
      first_free_ = slot - slots_.data();
    }
    std::shared_ptr<T> object = std::move(slot->object);
    lock.unlock();
    notify(&Observer::on_end_handle, handle);
    return object;
  }

 private:
  static constexpr int kIndexShift = 4;  // Clients may expect a pointer's alignment.
  static constexpr int kGenerationShift = 32;
  static constexpr int kKindShift = 56;
  static constexpr uint32_t kNoSlot = (1U << (kGenerationShift - kIndexShift)) - 1;
  static constexpr uint32_t kLastGeneration = (1U << (kKindShift - kGenerationShift)) - 1;

  struct Slot {
    std::shared_ptr<T> object;
    uint32_t generation = 0;
    uint32_t next_free = kNoSlot;
  };

  bool is_of_our_kind(uint64_t bits) const {
    return bits >> kKindShift == static_cast<uint8_t>(kind_) && bits % (1U << kIndexShift) == 0;
  }

  Slot* live_slot(const void* handle) {
    const auto bits = reinterpret_cast<uint64_t>(handle);
    const uint64_t index = (bits >> kIndexShift) & kNoSlot;
    if (!is_of_our_kind(bits) || index >= slots_.size()) return nullptr;
    Slot& slot = slots_[index];
    const bool current = slot.generation == ((bits >> kGenerationShift) & kLastGeneration);
    return current && slot.object ? &slot : nullptr;
  }

  [[noreturn]] void reject(const void* handle, const char* name) const {
    require_not_null(handle, name);
    if (is_of_our_kind(reinterpret_cast<uint64_t>(handle))) {
      const Check check =
          kind_ == HandleKind::kExecutor ? Check::kSpentExecutor : Check::kBadHandle;
      fail({check, handle}, ACL_ERROR_RT_INVALID_HANDLE, "{} is {}, a stale handle: that {} {}",
           name, handle, noun_, ended_);
    }
    fail({Check::kBadHandle, handle}, ACL_ERROR_RT_INVALID_HANDLE,
         "{} is {}, which is no {} handle", name, handle, noun_);
  }

  HandleKind kind_;
  const char* noun_;
  const char* ended_;
  ForkSafe<SpinLock> mutex_;
  std::vector<Slot> slots_;
  uint32_t first_free_ = kNoSlot;
};

}  // namespace foothill
