#include "base/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace foothill {
namespace {

// A file in memory. Unlike a pipe, it does not make us wait for a daemon that the child leaves
// behind, such as a compiler cache's.
class CaptureFile {
 public:
  CaptureFile() : descriptor_(memfd_create("child-output", MFD_CLOEXEC)) {}
  ~CaptureFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  CaptureFile(const CaptureFile&) = delete;
  CaptureFile& operator=(const CaptureFile&) = delete;

  int descriptor() const { return descriptor_; }

  std::string contents() const {
    std::string all;
    std::array<char, 4096> piece{};
    for (ssize_t bytes = 0;
         (bytes = pread(descriptor_, piece.data(), piece.size(), std::ssize(all))) > 0;) {
      all.append(piece.data(), bytes);
    }
    return all;
  }

 private:
  const int descriptor_;
};

// Returns an errno, or 0.
int start(const Child& child, int capture, pid_t& process) {
  const std::vector<char*> argv = argv_of(child.arguments);
  const std::pair<int, ChildOutput> outputs[] = {{STDOUT_FILENO, child.output},
                                                 {STDERR_FILENO, child.errors}};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // These come first, since `capture` has a standard stream's number if that stream is closed.
  for (const auto& [number, fate] : outputs) {
    if (fate == ChildOutput::kCaptured) posix_spawn_file_actions_adddup2(&actions, capture, number);
  }
  for (const auto& [number, fate] : outputs) {
    if (fate != ChildOutput::kDiscarded) continue;
    posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_WRONLY, 0);
  }
  if (!child.inherits_input) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  char* const no_variables[] = {nullptr};
  const int error = posix_spawnp(&process, child.program.c_str(), &actions, nullptr, argv.data(),
                                 child.inherits_environment ? environ : no_variables);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

ChildResult run_child(const Child& child) {
  const CaptureFile capture;
  if (capture.descriptor() < 0) return {.start_error = errno};
  pid_t process = 0;
  ChildResult result{.start_error = start(child, capture.descriptor(), process)};
  if (result.start_error != 0) return result;
  while (result.wait_error == 0 && waitpid(process, &result.status, 0) < 0) {
    if (errno != EINTR) result.wait_error = errno;
  }
  result.captured = capture.contents();
  return result;
}

std::vector<char*> argv_of(const std::vector<std::string>& words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

}  // namespace foothill
