#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace foothill::ascendc {

// Memory between two inaccessible zones. Its pages cost nothing until they are touched.
class GuardedMapping {
 public:
  explicit GuardedMapping(size_t bytes) : bytes_(bytes) {
    void* start = mmap(nullptr, bytes + 2 * kGuardBytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(start) + kGuardBytes;
    // qemu-user refuses an empty range.
    if (bytes > 0 && mprotect(data_, bytes, PROT_READ | PROT_WRITE) != 0) {
      munmap(start, bytes + 2 * kGuardBytes);
      throw std::bad_alloc();
    }
    madvise(data_, bytes, MADV_NOHUGEPAGE);  // Most of it stays untouched.
  }
  ~GuardedMapping() { munmap(data_ - kGuardBytes, bytes_ + 2 * kGuardBytes); }
  GuardedMapping(const GuardedMapping&) = delete;
  GuardedMapping& operator=(const GuardedMapping&) = delete;

  std::byte* data() const { return data_; }
  size_t size() const { return bytes_; }

  bool is_just_below(const void* address) const {
    return address < data_ && address >= data_ - kGuardBytes;
  }

 private:
  static constexpr size_t kGuardBytes = size_t{256} << 10;

  size_t bytes_;
  std::byte* data_;
};

}  // namespace foothill::ascendc
