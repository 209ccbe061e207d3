#include "base/thread_room.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <thread>

#include "base/semaphore.h"
#include "base/thread_id.h"

namespace foothill {
namespace {

constexpr int kSpareThreads = 2;
constexpr std::chrono::milliseconds kPauseAfterShortage{250};

// Besides its stack, a thread that allocates gets an arena of this size from malloc.
constexpr uint64_t kArenaBytes = uint64_t{64} << 20;

struct TrialThread {
  pthread_t handle{};
  pid_t id = 0;
  Semaphore may_end;
};

void* wait_for_end_of_trial(void* argument) {
  auto& thread = *static_cast<TrialThread*>(argument);
  thread.id = kernel_thread_id();
  thread.may_end.wait();
  return nullptr;
}

// A thread counts toward the limits until the kernel has forgotten it, which is a little after it
// can be joined.
bool is_forgotten_soon(pid_t thread) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (syscall(SYS_tgkill, getpid(), thread, 0) == 0) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
  return true;
}

int threads_that_start(int wanted, size_t stack_bytes) {
  const std::unique_ptr<TrialThread[]> threads(new (std::nothrow) TrialThread[wanted]);
  if (!threads) return 0;
  int count = 0;
  for (; count < wanted; ++count) {
    const auto handle = try_to_start_thread(stack_bytes, wait_for_end_of_trial, &threads[count]);
    if (!handle) break;
    threads[count].handle = *handle;
  }
  const std::span started(threads.get(), count);
  for (TrialThread& thread : started) thread.may_end.post();
  for (const TrialThread& thread : started) {
    pthread_join(thread.handle, nullptr);
    if (!is_forgotten_soon(thread.id)) --count;
  }
  return count;
}

}  // namespace

// Trying to map it could make another thread's malloc fail.
uint64_t unused_address_space() {
  rlimit all{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &data);
  if (all.rlim_cur == RLIM_INFINITY && data.rlim_cur == RLIM_INFINITY) return UINT64_MAX;

  std::array<char, 256> line{};
  const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const bool was_read = read(file, line.data(), line.size() - 1) > 0;
  close(file);
  if (!was_read) return 0;
  std::array<uint64_t, 6> used{};  // The first is all the pages, and the last those of data.
  char* place = line.data();
  for (uint64_t& bytes : used) bytes = std::strtoull(place, &place, 10) * getpagesize();
  const auto rest = [](uint64_t limit, uint64_t taken) { return limit - std::min(limit, taken); };
  return std::min(rest(all.rlim_cur, used.front()), rest(data.rlim_cur, used.back()));
}

std::optional<pthread_t> try_to_start_thread(size_t stack_bytes, void* (*body)(void*),
                                             void* argument) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) {
    sigdelset(&blocked, fault);
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, body, argument);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  return error == 0 ? std::optional(thread) : std::nullopt;
}

int ThreadRoom::available(int wanted, size_t stack_bytes) {
  if (std::chrono::steady_clock::now() < next_try_) return 0;
  const uint64_t fitting = unused_address_space() / 2 / (stack_bytes + kArenaBytes);
  int count = static_cast<int>(std::min<uint64_t>(wanted, fitting));
  if (count > 0) {
    count = std::max(0, threads_that_start(count + kSpareThreads, stack_bytes) - kSpareThreads);
  }
  if (count < wanted) next_try_ = std::chrono::steady_clock::now() + kPauseAfterShortage;
  return count;
}

}  // namespace foothill
