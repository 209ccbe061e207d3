#include "runtime/memory_file.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace foothill {

MemoryFile::MemoryFile(size_t bytes) noexcept
    : descriptor_(bytes <= most_bytes() ? memfd_create("foothill", MFD_CLOEXEC) : -1) {
  if (descriptor_ >= 0 && ftruncate(descriptor_, bytes) != 0) close(std::exchange(descriptor_, -1));
}

MemoryFile::~MemoryFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

// Past the limit, the system would end the process.
size_t MemoryFile::most_bytes() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

bool MemoryFile::write(const std::byte* data, size_t bytes, size_t offset) const {
  for (size_t done = 0; done < bytes;) {
    const ssize_t written = pwrite(descriptor_, data + done, bytes - done, offset + done);
    if (written < 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(written, 0);
  }
  return true;
}

bool MemoryFile::map_at(std::byte* address, size_t bytes, bool is_accessible, size_t offset) const {
  return descriptor_ >= 0 &&
         mmap(address, bytes, is_accessible ? PROT_READ | PROT_WRITE : PROT_NONE,
              MAP_SHARED | MAP_FIXED, descriptor_, offset) != MAP_FAILED;
}

}  // namespace foothill
