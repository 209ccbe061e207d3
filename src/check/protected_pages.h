// Keeps the host out of the pages of one pinned buffer that copies use. Use it under
// checks_mutex().
#pragma once

#include <cstddef>

#include "base/interval_map.h"
#include "runtime/facade.h"

namespace foothill::check {

class ProtectedPages {
 public:
  ProtectedPages(std::byte* facade, int64_t size);
  ~ProtectedPages();
  ProtectedPages(const ProtectedPages&) = delete;
  ProtectedPages& operator=(const ProtectedPages&) = delete;

  // A copy that reads or writes these whole pages comes (1) or goes (-1).
  void count_user(ByteRange pages, bool writes, int change);
  // Whether one more such user would take no right away.
  bool is_protected_for(ByteRange pages, bool writes) const;
  // The host has been let into the whole buffer.
  void note_opened();

 private:
  struct Users {
    int readers = 0;
    int writers = 0;

    bool operator==(const Users&) const = default;
  };

  void set_rights(ByteRange pages, HostRights rights);
  void count_stretches();

  std::byte* facade_;
  ByteRange all_pages_;
  IntervalMap<Users> users_;
  int64_t user_count_ = 0;
  IntervalMap<HostRights> withheld_;  // The rights of the pages that lack some.
  size_t stretches_ = 0;
  bool has_given_up_ = false;  // Until it has no users.
};

}  // namespace foothill::check
