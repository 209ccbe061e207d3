// Files that Foothill opens inside someone else's process. Failures leave their cause in errno.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace foothill {

// The device and the inode, which tell a file from any other. Both are 0 where there is no file.
using FileIdentity = std::pair<uint64_t, uint64_t>;

FileIdentity identity_of(int descriptor);
FileIdentity identity_of(const std::string& path);

// It is closed by exec, and never has the number of a standard stream that the program has closed.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const std::string& path, int flags);
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }

  // For one that stays open: takes a number that a program's own files seldom reach.
  void move_out_of_the_way();

  // -1 if it is not open.
  off_t size() const;

  // Writes all of it, or returns false. Neither a closed pipe nor a size limit raises a signal.
  bool write(std::string_view contents, std::optional<off_t> offset = {}) const;

  // Returns false for a write whose failure a network file system has held back.
  bool flush() const;

 private:
  bool move_to_at_least(int lowest);

  int number_ = -1;
};

}  // namespace foothill
