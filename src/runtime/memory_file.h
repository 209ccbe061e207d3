#pragma once

#include <cstddef>
#include <span>

namespace foothill {

// Pages that can be mapped in several places. They last while any of those does.
class MemoryFile {
 public:
  // If the system refuses, every use fails.
  explicit MemoryFile(size_t bytes) noexcept;
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  bool write(const std::byte* data, size_t bytes, size_t offset) const;
  // Replaces what is at `address`.
  bool map_at(std::byte* address, size_t bytes, bool is_accessible, size_t offset = 0) const;

 private:
  int descriptor_;
  // In place of a file, when `ulimit -f` or `ulimit -n` allows none. They take addresses too.
  std::span<std::byte> pages_;
};

}  // namespace foothill
