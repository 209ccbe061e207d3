#include "runtime/memory_file.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

namespace foothill {
namespace {

// Past the limit, the system would end the process.
size_t largest_file_bytes() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

}  // namespace

MemoryFile::MemoryFile(size_t bytes) noexcept
    : descriptor_(bytes <= largest_file_bytes() ? memfd_create("foothill", MFD_CLOEXEC) : -1) {
  if (descriptor_ >= 0 && ftruncate(descriptor_, bytes) != 0) close(std::exchange(descriptor_, -1));
  if (descriptor_ >= 0) return;
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages != MAP_FAILED) pages_ = {static_cast<std::byte*>(pages), bytes};
}

MemoryFile::~MemoryFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!pages_.empty()) munmap(pages_.data(), pages_.size());
}

bool MemoryFile::write(const std::byte* data, size_t bytes, size_t offset) const {
  if (!pages_.empty()) {
    std::memcpy(&pages_[offset], data, bytes);
    return true;
  }
  for (size_t done = 0; done < bytes;) {
    const ssize_t written = pwrite(descriptor_, data + done, bytes - done, offset + done);
    if (written < 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(written, 0);
  }
  return true;
}

bool MemoryFile::map_at(std::byte* address, size_t bytes, bool is_accessible, size_t offset) const {
  const int protection = is_accessible ? PROT_READ | PROT_WRITE : PROT_NONE;
  if (!pages_.empty()) {
    // An old size of 0 asks for a second mapping of the same pages.
    return mremap(&pages_[offset], 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, address) == address &&
           mprotect(address, bytes, protection) == 0;
  }
  return descriptor_ >= 0 && mmap(address, bytes, protection, MAP_SHARED | MAP_FIXED, descriptor_,
                                  offset) != MAP_FAILED;
}

}  // namespace foothill
