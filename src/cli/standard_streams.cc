#include "cli/standard_streams.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "base/error.h"

namespace foothill::cli {
namespace {

// Otherwise the next file to be opened would take the number, and receive what we print. A program
// that we start finds the stream closed, as we did.
void reserve_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_PATH | O_CLOEXEC);
  }
}

// A write past `ulimit -f` then fails like one to a full disk. Unlike SIG_IGN, a handler is not
// inherited by the programs that we start.
void survive_file_size_limit() {
  if (std::signal(SIGXFSZ, [](int /*signal*/) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

int run_main(int failure, FunctionRef<int()> body) {
  reserve_closed_streams();
  survive_file_size_limit();
  try {
    const int status = body();
    flush_output();
    return status;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::clearerr(stdout);  // One error is enough.
    std::fprintf(stderr, "foothill: error: %s\n", error.what());
    return failure;
  }
}

void flush_output() {
  // A network file system reports a full disk only when a descriptor is closed.
  if (std::fflush(stdout) != 0 || close(dup(STDOUT_FILENO)) != 0) {
    refuse("cannot write to standard output: {}", std::strerror(errno));
  }
  if (std::ferror(stdout) != 0) refuse("cannot write to standard output");
}

}  // namespace foothill::cli
