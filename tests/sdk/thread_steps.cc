// Takes the steps that its arguments name, in order. It loads libascendcl itself, so that this too
// can be a step. The status is 0 if every step succeeded.
#include <dlfcn.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "acl/acl.h"

#define CALL(name, ...) \
  require(reinterpret_cast<decltype(&name)>(dlsym(library, #name))(__VA_ARGS__) == 0, #name)

namespace {

using Steps = std::span<char*>;

constexpr size_t kBytes = 4 << 20;
constexpr size_t kShort = 512 << 10;  // A fill of this size can run inside its launch.
constexpr unsigned kSecondsToHang = 100;

void* library = nullptr;
thread_local void* buffer = nullptr;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  _exit(1);
}

void allocate() {
  CALL(aclrtSetDevice, 0);
  CALL(aclrtMallocHost, &buffer, kBytes);
}

void fill() {
  static std::atomic<char> fills = 0;
  const char value = ++fills;
  if (buffer == nullptr) allocate();
  CALL(aclrtMemset, buffer, kBytes, value, kBytes);
  require(
      std::count(static_cast<char*>(buffer), static_cast<char*>(buffer) + kBytes, value) == kBytes,
      "the fill");
}

void fill_and_free() {
  fill();
  CALL(aclrtFreeHost, buffer);
}

// Many short launches, with time between them and no wait.
void fill_in_a_burst() {
  constexpr char kFills = 40;
  aclrtStream stream = nullptr;
  if (buffer == nullptr) allocate();
  CALL(aclrtCreateStream, &stream);
  for (char value = 1; value <= kFills; ++value) {
    CALL(aclrtMemsetAsync, buffer, kShort, value, kShort, stream);
    usleep(10);
  }
  CALL(aclrtSynchronizeStream, stream);
  require(std::ranges::count(std::span(static_cast<char*>(buffer), kShort), kFills) == kShort,
          "the burst");
}

void run_own_region(int threads) {
  int members = 0;
#pragma omp parallel num_threads(threads) reduction(+ : members)
  ++members;
  require(members == threads, "the program's region");
}

// A replay runs its short tasks under a lock that fork takes too.
[[noreturn]] void replay_for_ever() {
  aclrtStream stream = nullptr;
  aclmdlRI graph = nullptr;
  allocate();
  CALL(aclrtCreateStream, &stream);
  CALL(aclmdlRICaptureBegin, stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
  CALL(aclrtMemsetAsync, buffer, kShort, 1, kShort, stream);
  CALL(aclmdlRICaptureEnd, stream, &graph);
  while (true) {
    CALL(aclmdlRIExecuteAsync, graph, stream);
    CALL(aclrtSynchronizeStream, stream);
  }
}

// Another thread exits once the fill has begun, and exit must wait for its end.
[[noreturn]] void exit_during_a_long_fill() {
  constexpr size_t kLong = 256 << 20;
  static volatile char* bytes = nullptr;
  CALL(aclrtSetDevice, 0);
  CALL(aclrtMallocHost, &buffer, kLong);
  bytes = static_cast<char*>(buffer);
  std::atexit([] {
    for (size_t end = kLong; end > 0; end -= kBytes) require(bytes[end - 1] == 1, "the wait");
  });
  std::thread([] {
    while (bytes[0] != 1) std::this_thread::yield();
    std::exit(0);
  }).detach();
  CALL(aclrtMemset, buffer, kLong, 1, kLong);
  while (true) pause();
}

// Other threads may still be busy. LLVM's runtime would leave its file behind.
[[noreturn]] void succeed() {
  const std::string file = "/dev/shm/__KMP_REGISTERED_LIB_" + std::to_string(getpid());
  unlink((file + "_" + std::to_string(getuid())).c_str());
  _exit(0);
}

template <class Body>
void in_child(const Body& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(kSecondsToHang);
    body();
    succeed();
  }
  int status = -1;
  require(waitpid(child, &status, 0) == child && status == 0, "the child");
}

long thread_total() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

void set_limit(decltype(RLIMIT_AS) resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  require(setrlimit(resource, &limit) == 0, "setrlimit");
}

rlim_t bytes_in_status(const std::string& key) {
  std::ifstream status("/proc/self/status");
  rlim_t kib = 0;
  for (std::string word; status >> word && word != key;) {
  }
  status >> kib;
  return kib << 10;
}

// Limits on tasks do not bind root, and they count all of a user's. So root becomes a new user.
void become_lone_user() {
  constexpr uid_t kUnusedIds = 60'000;
  if (getuid() == 0) require(setuid(kUnusedIds + getpid() % 5000) == 0, "setuid");
}

void take(Steps steps);

// These take all the later steps somewhere else.
bool take_elsewhere(const std::string& step, Steps rest) {
  if (step == "fork") {
    in_child([&] { take(rest); });
  } else if (step == "thread") {
    std::thread([&] { take(rest); }).join();
  } else if (step == "in-region" || step == "in-lone-region") {
#pragma omp parallel num_threads(step == "in-region" ? 2 : 1)
#pragma omp master
    take(rest);
  } else {
    return false;
  }
  return true;
}

void take_here(const std::string& step, long number) {
  if (step == "load") {
    library = dlopen("libascendcl.so", RTLD_NOW);
    require(library != nullptr, dlerror());
    CALL(aclInit, nullptr);
  } else if (step == "allocate") {
    allocate();
  } else if (step == "fill") {
    fill();
  } else if (step == "burst") {
    fill_in_a_burst();
  } else if (step == "own") {
    run_own_region(static_cast<int>(number));
  } else if (step == "busy") {
    std::thread(replay_for_ever).detach();
    std::thread([] {
      while (true) std::thread(fill_and_free).join();
    }).detach();
  } else if (step == "exit-during-fill") {
    exit_during_a_long_fill();
  } else if (step == "forks") {
    for (long i = 0; i < number; ++i) in_child(fill);
  } else if (step == "spare-mib") {
    set_limit(RLIMIT_AS, bytes_in_status("VmSize:") + (number << 20));
  } else if (step == "spare-data-mib") {
    set_limit(RLIMIT_DATA, bytes_in_status("VmData:") + (number << 20));
  } else if (step == "spare-tasks") {
    become_lone_user();
    set_limit(RLIMIT_NPROC, thread_total() + number);
  } else if (step == "no-limits") {
    for (const auto resource : {RLIMIT_AS, RLIMIT_NPROC}) set_limit(resource, RLIM_INFINITY);
  } else if (step == "fill-until-threads") {
    while (thread_total() < number) fill();
  } else if (step == "wait-for-threads") {
    while (thread_total() != number) usleep(1000);
  } else if (step == "count") {
    dprintf(STDOUT_FILENO, "%ld\n", thread_total());
  } else {
    require(false, step.c_str());
  }
}

void take(Steps steps) {
  for (; !steps.empty(); steps = steps.subspan(1)) {
    const std::string word = steps.front();
    const size_t sign = word.find('=');
    if (take_elsewhere(word, steps.subspan(1))) return;
    take_here(word.substr(0, sign), std::strtol(word.c_str() + (sign + 1), nullptr, 10));
  }
}

}  // namespace

int main(int count, char** words) {
  alarm(kSecondsToHang);
  // The heap gets ahead, so that small allocations succeed under any limit.
  mallopt(M_TOP_PAD, 1 << 20);
  const std::vector<std::string> ballast(4, std::string(64 << 10, 0));
  take(Steps(words + 1, count - 1));
  succeed();
}
