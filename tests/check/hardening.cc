// Whole-process trials, chosen by the first argument. Each exits with 0 if all is well.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <new>
#include <string>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "aclnn/aclnn_base.h"
#include "aclnnop/aclnn_softshrink.h"

namespace {

// The allocation at which this comes to 0 fails.
std::atomic<int64_t> allocations_left{-1};
std::atomic<int64_t> live_allocations{0};

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "It does not hold that %s. %s\n", what, aclGetRecentErrMsg());
  std::abort();
}

#define REQUIRE(condition) require(condition, #condition)

// Everything that one caller needs to shrink a tensor on one stream and fetch it on another.
class Sample {
 public:
  explicit Sample(int64_t count) : count_(count), bytes_(count * sizeof(float)) {}
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  // An end that fails must have changed nothing, so it is tried again.
  ~Sample() {
    const auto end = [](auto function, auto* handle) {
      REQUIRE(handle == nullptr || function(handle) == 0 || function(handle) == 0);
    };
    for (const aclrtStream stream : streams_) {
      if (stream != nullptr) aclrtSynchronizeStream(stream);
    }
    end(aclDestroyAclOpExecutor, executor_);
    end(aclDestroyScalar, lambd_);
    end(aclDestroyTensor, tensor_);
    end(aclrtFree, data_);
    end(aclrtFreeHost, pinned_);
    end(aclrtDestroyEvent, event_);
    for (const aclrtStream stream : streams_) end(aclrtDestroyStream, stream);
  }

  bool set_up() {
    float one = 1;
    return aclrtSetDevice(0) == 0 && aclrtCreateStream(&streams_[0]) == 0 &&
           aclrtCreateStream(&streams_[1]) == 0 && aclrtCreateEvent(&event_) == 0 &&
           aclrtMallocHost(&pinned_, bytes_) == 0 &&
           aclrtMalloc(&data_, bytes_, ACL_MEM_MALLOC_HUGE_FIRST) == 0 &&
           (tensor_ = aclCreateTensor(&count_, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0,
                                      data_)) != nullptr &&
           (lambd_ = aclCreateScalar(&one, ACL_FLOAT)) != nullptr;
  }

  // Each launch takes 1 from each value, on the streams in turn.
  bool queue(int launches, bool with_host_function = false) {
    std::fill_n(values(), count_, static_cast<float>(launches + 5));
    if (with_host_function && aclrtLaunchHostFunc(
                                  streams_[0], [](void*) {}, nullptr) != 0)
      return false;
    if (aclrtMemcpyAsync(data_, bytes_, pinned_, bytes_, ACL_MEMCPY_HOST_TO_DEVICE, streams_[0]) !=
        0)
      return false;
    for (int i = 0; i < launches; ++i) {
      uint64_t size = 0;
      if (aclnnSoftshrinkGetWorkspaceSize(tensor_, lambd_, tensor_, &size, &executor_) != 0 ||
          aclnnSoftshrink(nullptr, 0, executor_, streams_[i % 2]) != 0) {
        return false;
      }
      executor_ = nullptr;
      if (aclrtRecordEvent(event_, streams_[i % 2]) != 0 ||
          aclrtStreamWaitEvent(streams_[1 - i % 2], event_) != 0)
        return false;
    }
    return aclrtMemcpyAsync(pinned_, bytes_, data_, bytes_, ACL_MEMCPY_DEVICE_TO_HOST,
                            streams_[1]) == 0;
  }

  bool finish() {
    if (aclrtSynchronizeStream(streams_[1]) != 0 || aclrtSynchronizeStream(streams_[0]) != 0)
      return false;
    REQUIRE(values()[0] == 5 && values()[count_ - 1] == 5);
    return true;
  }

  float* values() const { return static_cast<float*>(pinned_); }

 private:
  const int64_t count_;
  const size_t bytes_;
  std::array<aclrtStream, 2> streams_{};
  aclrtEvent event_ = nullptr;
  void* pinned_ = nullptr;
  void* data_ = nullptr;
  aclTensor* tensor_ = nullptr;
  aclScalar* lambd_ = nullptr;
  aclOpExecutor* executor_ = nullptr;
};

constexpr int64_t kSmall = 64;
constexpr int64_t kLarge = 1 << 20;  // Its work is queued, and takes several threads.

bool run_sample(int64_t count) {
  Sample sample(count);
  const bool succeeded = sample.set_up() && sample.queue(2, true) && sample.finish();
  if (!succeeded)
    std::printf("%d %s\n", aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), aclGetRecentErrMsg());
  return succeeded;
}

size_t free_device_bytes() {
  size_t free = 0;
  size_t total = 0;
  REQUIRE(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total) == 0);
  return free;
}

int threads_named(const char* wanted) {
  int count = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    if (std::ifstream(thread.path() / "comm") >> name && name == wanted) ++count;
  }
  return count;
}

// A stream's worker holds on to it for a moment, and a new stream clears away what is left of it.
// A thread that stands in for OpenMP's stays, and so does its one record.
int64_t allocations_at_rest() {
  REQUIRE(aclnnFinalize() == 0);
  do {
    usleep(2000);
  } while (threads_named("foothill-stream") > 0);
  aclrtStream stream = nullptr;
  REQUIRE(aclrtCreateStream(&stream) == 0 && aclrtDestroyStream(stream) == 0);
  const int team = threads_named("foothill-team");
  return live_allocations - team;
}

int fail_each_allocation() {
  REQUIRE(run_sample(kSmall) && run_sample(kLarge));
  const int64_t allocations = allocations_at_rest();
  const size_t free_bytes = free_device_bytes();
  int refusals = 0;
  for (const int64_t count : {kSmall, kLarge}) {
    for (int64_t nth = 1, left = 0; left <= 0; ++nth) {
      REQUIRE(aclnnFinalize() == 0);  // It forgets the plans, so that planning can fail too.
      allocations_left = nth;
      refusals += run_sample(count) ? 0 : 1;
      left = allocations_left.exchange(-1);
      REQUIRE(free_device_bytes() == free_bytes);
    }
  }
  std::printf("%d refusals\n", refusals);
  REQUIRE(refusals > 50 && run_sample(kLarge));
  REQUIRE(allocations_at_rest() == allocations);
  return 0;
}

size_t resident_bytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

// Eight threads with two streams each. Streams, events and memory are made anew in each round.
int soak(int launches) {
  constexpr int kThreads = 8;
  constexpr int kRounds = 10;
  constexpr int kBatch = 50;
  constexpr int kWarmRounds = 2;
  std::array<size_t, kRounds> resident{};
  std::array<int64_t, kRounds> allocations{};
  for (int round = 0; round < kRounds; ++round) {
    std::vector<std::jthread> threads(kThreads);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        Sample sample(kSmall);
        REQUIRE(sample.set_up());
        for (int batch = 0; batch < launches / kRounds / kThreads / kBatch; ++batch) {
          REQUIRE(sample.queue(kBatch, batch % 4 == 0) && sample.finish());
        }
      });
    }
    threads.clear();
    allocations[round] = allocations_at_rest();
    resident[round] = resident_bytes();
    std::printf("%7d launches: %zu KiB, %jd allocations\n", launches / kRounds * (round + 1),
                resident[round] >> 10, intmax_t{allocations[round]});
  }
  // Checking mode remembers the latest frees, at two allocations each.
  REQUIRE(allocations.back() <= allocations[kWarmRounds] + 4 * kThreads * kRounds);
  // qemu-user keeps 280 KiB for each thread that has ever run, and that counts as the program's.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && !defined(FOOTHILL_EMULATED)
  REQUIRE(resident.back() <= resident[kWarmRounds] + (size_t{2} << 20));
#endif
  return 0;
}

int fork_while_busy() {
  std::atomic<bool> stops{false};
  std::vector<std::jthread> threads;
  for (const int64_t count : {kSmall, kSmall, kLarge / 8}) {
    threads.emplace_back([&stops, count] {
      while (!stops) REQUIRE(run_sample(count));
    });
  }
  Sample inherited(kSmall);
  REQUIRE(inherited.set_up() && run_sample(kLarge));
  for (int round = 0; round < 40; ++round) {
    inherited.values()[0] = 1;
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      REQUIRE(inherited.values()[0] == 1 && inherited.queue(2) && inherited.finish() &&
              run_sample(kLarge / 8));
      std::exit(aclrtSynchronizeDevice());
    }
    inherited.values()[0] = 2;
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0 && inherited.values()[0] == 2);
  }
  stops = true;
  return 0;
}

int exit_with_work_queued() {
  static Sample* const busy = new Sample(kLarge);
  static Sample* const stuck = new Sample(kSmall);
  static aclrtStream stream = nullptr;
  REQUIRE(busy->set_up() && busy->queue(200) && stuck->set_up() && aclrtCreateStream(&stream) == 0);
  REQUIRE(aclrtLaunchHostFunc(
              stream, [](void*) { pause(); }, nullptr) == 0);
  REQUIRE(aclrtMemsetAsync(stuck->values(), 4, 0, 4, stream) == 0);
  usleep(3000);
  return 0;
}

// It is made before the first call, so it ends after all that the runtime has registered.
struct LastToEnd {
  ~LastToEnd() {
    if (early == nullptr) return;
    REQUIRE(early->finish() && run_sample(kLarge));
    delete early;
    REQUIRE(aclFinalize() == 0);
  }
  Sample* early = nullptr;
} last_to_end;

int call_from_static_destructors() {
  last_to_end.early = new Sample(kLarge);
  REQUIRE(last_to_end.early->set_up() && last_to_end.early->queue(4));
  return 0;
}

bool is_next_to_fail() { return allocations_left > 0 && --allocations_left == 0; }

}  // namespace

void* operator new(size_t bytes) {
  void* block = is_next_to_fail() ? nullptr : std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  ++live_allocations;
  return block;
}

// A sanitizer has its own versions of the forms that do not throw, and those would not be counted.
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(bytes);
} catch (const std::bad_alloc&) {
  return nullptr;
}

void operator delete(void* block) noexcept {
  if (block != nullptr) --live_allocations;
  std::free(block);
}

void operator delete(void* block, size_t /*bytes*/) noexcept { operator delete(block); }

void* operator new(size_t bytes, std::align_val_t alignment) {
  void* block = nullptr;
  if (is_next_to_fail() || posix_memalign(&block, static_cast<size_t>(alignment), bytes) != 0) {
    throw std::bad_alloc();
  }
  ++live_allocations;
  return block;
}

void* operator new(size_t bytes, std::align_val_t alignment, const std::nothrow_t& /*tag*/) noexcept
    try {
  return operator new(bytes, alignment);
} catch (const std::bad_alloc&) {
  return nullptr;
}

void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  operator delete(block);
}

void operator delete(void* block, size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  operator delete(block);
}

int main(int argc, char** argv) try {
  const std::string trial = argc > 1 ? argv[1] : "";
  if (aclInit(nullptr) != 0 || aclrtSetDevice(0) != 0) return 2;
  if (trial == "sample") return (run_sample(kLarge) ? 0 : 2) + aclFinalize();
  if (trial == "allocation_failures") return fail_each_allocation();
  if (trial == "soak") return soak(argc > 2 ? std::stoi(argv[2]) : 40'000);
  if (trial == "fork") return fork_while_busy();
  if (trial == "exit") return exit_with_work_queued();
  if (trial == "static_destructors") return call_from_static_destructors();
  return 3;
} catch (const std::exception& error) {
  require(false, error.what());
}
