#include "base/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace foothill {
namespace {

constexpr int kSeldomReachedDescriptor = 500;

bool write_every_byte(int descriptor, std::string_view rest, std::optional<off_t> offset) {
  while (!rest.empty()) {
    const ssize_t written = offset ? pwrite(descriptor, rest.data(), rest.size(), *offset)
                                   : write(descriptor, rest.data(), rest.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    rest.remove_prefix(written);
    if (offset) *offset += written;
  }
  return true;
}

}  // namespace

FileIdentity identity_of(int descriptor) {
  struct stat file {};
  fstat(descriptor, &file);
  return {file.st_dev, file.st_ino};
}

FileIdentity identity_of(const std::string& path) {
  struct stat file {};
  stat(path.c_str(), &file);
  return {file.st_dev, file.st_ino};
}

Descriptor::Descriptor(const std::string& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0666)) {
  if (number_ >= 0 && !move_to_at_least(STDERR_FILENO + 1)) {
    close(release());
    errno = EMFILE;
  }
}

Descriptor::~Descriptor() {
  const int cause = errno;
  if (number_ >= 0) close(number_);
  errno = cause;
}

bool Descriptor::move_to_at_least(int lowest) {
  if (number_ >= lowest) return true;
  const int copy = fcntl(number_, F_DUPFD_CLOEXEC, lowest);
  if (copy >= 0) close(std::exchange(number_, copy));
  return copy >= 0;
}

void Descriptor::move_out_of_the_way() { move_to_at_least(kSeldomReachedDescriptor); }

off_t Descriptor::size() const {
  struct stat file {};
  return fstat(number_, &file) == 0 ? file.st_size : -1;
}

bool Descriptor::write(std::string_view contents, std::optional<off_t> offset) const {
  sigset_t held;
  sigset_t before;
  sigemptyset(&held);
  sigaddset(&held, SIGPIPE);
  sigaddset(&held, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &held, &before);
  const bool is_written = write_every_byte(number_, contents, offset);
  const int cause = errno;
  if (!is_written && (cause == EPIPE || cause == EFBIG)) {
    sigdelset(&held, cause == EPIPE ? SIGXFSZ : SIGPIPE);
    const timespec no_wait{};
    sigtimedwait(&held, nullptr, &no_wait);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = cause;
  return is_written;
}

bool Descriptor::flush() const {
  const int copy = fcntl(number_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  return copy < 0 || close(copy) == 0 || errno == EINTR;
}

}  // namespace foothill
