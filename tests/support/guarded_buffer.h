#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <new>

namespace foothill::test {

// Zeroed bytes that an overrun cannot leave unnoticed: one end touches an inaccessible page, or,
// under AddressSanitizer, both touch its red zones.
class GuardedBuffer {
 public:
#ifdef __SANITIZE_ADDRESS__
  explicit GuardedBuffer(size_t size, bool /*guard_start*/ = false)
      : data_(static_cast<std::byte*>(std::calloc(size, 1))) {}
  ~GuardedBuffer() { std::free(data_); }
#else
  explicit GuardedBuffer(size_t size, bool guard_start = false) {
    const size_t page = getpagesize();
    const size_t usable = (size + page - 1) / page * page;
    mapped_ = usable + 2 * page;
    mapping_ =
        mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping_ == MAP_FAILED) throw std::bad_alloc();
    std::byte* first = static_cast<std::byte*>(mapping_) + page;
    mprotect(first, usable, PROT_READ | PROT_WRITE);
    data_ = guard_start ? first : first + usable - size;
  }
  ~GuardedBuffer() { munmap(mapping_, mapped_); }
#endif
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;

  std::byte* data() const { return data_; }

 private:
  std::byte* data_;
#ifndef __SANITIZE_ADDRESS__
  void* mapping_;
  size_t mapped_;
#endif
};

}  // namespace foothill::test
