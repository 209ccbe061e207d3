#include "base/locked_draft.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace foothill {

LockedDraft::LockedDraft(std::string path)
    : path_(std::move(path)), draft_path_(path_ + ".foothill-draft") {
  // The holder before us renames or removes the file that we were waiting for.
  do {
    file_ = Descriptor(draft_path_, O_WRONLY | O_CREAT | O_NOFOLLOW);
    open_error_ = errno;
    while (file_ && flock(file_.number(), LOCK_EX) != 0 && errno == EINTR) {
    }
  } while (file_ && identity_of(file_.number()) != identity_of(draft_path_));
}

LockedDraft::~LockedDraft() {
  const int cause = errno;
  if (file_) unlink(draft_path_.c_str());
  errno = cause;
}

bool LockedDraft::publish(std::string_view contents) {
  errno = open_error_;
  if (!file_ || ftruncate(file_.number(), 0) != 0 || !file_.write(contents) || !file_.flush() ||
      rename(draft_path_.c_str(), path_.c_str()) != 0) {
    return false;
  }
  file_ = {};
  return true;
}

}  // namespace foothill
