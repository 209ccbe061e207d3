// Patterns of allocation, for test_memory_use.py. Run as `PROGRAM PATTERN [KIND]`, where the kind
// is "device" or "pinned". Each prints its figures, and any failure ends it.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_sort.h"

namespace {

constexpr size_t kMiB = 1 << 20;
constexpr int kInstallGuards = 102;
bool is_pinned = false;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::printf("%s: %s\n", what, aclGetRecentErrMsg());
  std::exit(2);
}

void ok(int status) { expect(status == 0, "a call failed"); }

aclError try_to_take(void** memory, size_t bytes) {
  return is_pinned ? aclrtMallocHost(memory, bytes)
                   : aclrtMalloc(memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
}

char* take(size_t bytes) {
  void* memory = nullptr;
  ok(try_to_take(&memory, bytes));
  return static_cast<char*>(memory);
}

char* filled(size_t bytes, int value = 1) {
  char* memory = take(bytes);
  ok(aclrtMemset(memory, bytes, value, bytes));
  return memory;
}

void give(void* memory) { ok(is_pinned ? aclrtFreeHost(memory) : aclrtFree(memory)); }

size_t mebibytes(const std::string& key) {
  std::ifstream file("/proc/self/status");
  size_t value = 0;
  for (std::string word; file >> word;) {
    if (word == key) file >> value;
  }
  return value >> 10;
}

void print_mebibytes(const char* key) { std::printf("%zu\n", mebibytes(key)); }

void print_mappings() {
  std::ifstream file("/proc/self/maps");
  std::printf("%td\n", std::count(std::istreambuf_iterator<char>(file), {}, '\n'));
}

// 32 MiB are live at a time, in ever larger blocks, and a few of each size stay for good.
void drifting_sizes() {
  for (size_t bytes = 3000; bytes < 20 * kMiB; bytes += bytes / 3) {
    std::vector<char*> blocks(32 * kMiB / bytes);
    for (char*& block : blocks) block = filled(bytes);
    for (size_t i = 0; i < blocks.size(); ++i) {
      if (i % 200 != 199) give(blocks[i]);
    }
  }
  print_mebibytes("VmHWM:");
}

void awkward_sizes() {
  for (const size_t bytes : {kMiB, 2 * kMiB, 4 * kMiB}) {
    for (size_t live = 0; live < 64 * kMiB; live += bytes) filled(bytes);
  }
  print_mebibytes("VmRSS:");
}

void freed_for_good() {
  std::vector<char*> blocks;
  for (const size_t bytes : {size_t{20000}, size_t{300000}, 3 * kMiB}) {
    for (size_t live = 0; live < 128 * kMiB; live += bytes) blocks.push_back(filled(bytes));
  }
  std::shuffle(blocks.begin(), blocks.end(), std::mt19937(1));
  for (char* block : blocks) give(block);
  print_mebibytes("VmRSS:");
}

// Prints the page faults of the first round, and of ten after the third.
void steady_loop() {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  const auto faults_of = [](int rounds) {
    rusage before{};
    rusage after{};
    getrusage(RUSAGE_SELF, &before);
    for (int round = 0; round < rounds; ++round) {
      char* const first = filled(70 * kMiB);
      char* const second = filled(3 * kMiB);
      give(first);
      for (char* block : {second, filled(40 * kMiB), filled(45 * kMiB), filled(500000)})
        give(block);
    }
    getrusage(RUSAGE_SELF, &after);
    return after.ru_minflt - before.ru_minflt;
  };
  std::printf("%ld\n", faults_of(1));
  faults_of(2);
  std::printf("%ld\n", faults_of(10));
}

// Checking mode needs each byte's address twice.
void under_address_limit() {
  const size_t room = 1024 * kMiB;
  const size_t bytes_allowed = mebibytes("VmSize:") * kMiB + room;
  const rlimit limit{bytes_allowed, bytes_allowed};
  expect(setrlimit(RLIMIT_AS, &limit) == 0, "setrlimit");
  for (size_t bytes = 5000; bytes < 450 * kMiB; bytes += bytes / 7) give(take(bytes));
  std::vector<char*> blocks(600);
  for (char*& block : blocks) block = take(600000);
  for (char* block : blocks) give(block);
  give(take(450 * kMiB));
  for (int i = 0; i < 8; ++i) {
    void* reserved = nullptr;
    ok(aclrtReserveMemAddress(&reserved, 450 * kMiB, 0, nullptr, 0));
    ok(aclrtReleaseMemAddress(reserved));
  }
  void* own = nullptr;
  expect(try_to_take(&own, room + kMiB) == ACL_ERROR_RT_MEMORY_ALLOCATION, "too much was given");
  std::puts(aclGetRecentErrMsg());
  give(take(450 * kMiB));
  own = mmap(nullptr, 700 * kMiB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  expect(own != MAP_FAILED, "the program has no room left for itself");
}

void stale_pointers() {
  std::vector<char*> blocks(40);
  for (char*& block : blocks) block = take(48 * kMiB);
  for (char* block : blocks) give(block);
  char* reused = nullptr;
  for (char* block : blocks) {
    expect(aclrtMemset(block + 5, 1, 0, 1) != 0, "a stale pointer was accepted");
    expect(aclrtFree(block) != 0, "a block was freed twice");
    unsigned char is_resident = 0;
    if (mincore(block, 1, &is_resident) != 0 && errno == ENOMEM) reused = block;
  }
  expect(reused != nullptr, "no addresses went back to the system");
  expect(mmap(reused, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == reused,
         "mmap");
  ok(aclrtMemset(reused, 1, 9, 1));
  expect(*reused == 9, "the program's own page was not filled");
}

aclTensor* vector_of(int64_t count, aclDataType dtype) {
  return aclCreateTensor(&count, 1, dtype, nullptr, 0, ACL_FORMAT_ND, nullptr, 0,
                         filled(count * aclDataTypeSize(dtype)));
}

// Six threads sort a long row in turn, and stay alive. Prints what the last five add.
void idle_threads() {
  constexpr int64_t kLength = 2'000'000;
  const aclTensor* self = vector_of(kLength, ACL_FLOAT);
  aclTensor* values = vector_of(kLength, ACL_FLOAT);
  aclTensor* indices = vector_of(kLength, ACL_INT64);
  size_t after_first = 0;
  const auto sort_and_go_on = [&](const auto& again, int done) -> void {
    ok(aclrtSetDevice(0));
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    ok(aclnnSortGetWorkspaceSize(self, true, 0, false, values, indices, &size, &executor));
    ok(aclnnSort(nullptr, size, executor, nullptr));
    if (done == 0) after_first = mebibytes("VmRSS:");
    if (done < 5) return std::thread(again, again, done + 1).join();
    std::printf("%zu\n", std::max(mebibytes("VmRSS:"), after_first) - after_first);
  };
  sort_and_go_on(sort_and_go_on, 0);
}

std::vector<char*> many_buffers() {
  std::vector<char*> blocks(40000);
  for (char*& block : blocks) block = take(1000);
  for (size_t i = 0; i < blocks.size(); i += 2) give(blocks[i]);
  return blocks;
}

void many_correct() {
  const std::vector<char*> blocks = many_buffers();
  ok(aclrtMemset(blocks.back(), 1000, 3, 1000));
  const auto holds = [&](char expected) {
    char found = 0;
    ok(aclrtMemcpy(&found, 1, blocks.back() + 999, 1, ACL_MEMCPY_DEFAULT));
    return found == expected && (!is_pinned || blocks.back()[999] == expected);
  };
  const pid_t child = fork();
  if (child == 0) {
    const bool inherits = holds(3);
    ok(aclrtMemset(blocks.back(), 1000, 4, 1000));
    _exit(inherits && holds(4) ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  expect(status == 0 && holds(3), "the child did not get a copy of its own");
  print_mappings();
}

template <auto kResource>
void with_no_files() {
  char* const early = filled(kMiB, 1);
  rlimit usual{};
  getrlimit(kResource, &usual);
  const rlimit none{0, usual.rlim_max};
  expect(setrlimit(kResource, &none) == 0, "setrlimit");
  char* const late = filled(80 * kMiB, 1);
  const auto hold = [&](char value) { return early[5] == value && late[79 * kMiB] == value; };
  const pid_t child = fork();
  if (child == 0) {
    const bool inherits = hold(1);
    early[5] = 2;
    ok(aclrtMemset(late + 79 * kMiB, 1, 2, 1));
    _exit(inherits && hold(2) ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  setrlimit(kResource, &usual);
  expect(status == 0 && hold(1), "the child did not get a copy of its own");
  for (char* block : {early, late}) give(block);
}

// Each fault has a line of its own, since repeats at one line are folded.
void many_faulty() {
  const std::vector<char*> blocks = many_buffers();
  volatile char* const live = blocks[blocks.size() - 3];
  volatile char* const freed = blocks[blocks.size() - 6];
  const size_t page = getpagesize();
  freed[7] = 1;
  live[is_pinned ? page : 0] = 1;
  aclrtMemset(blocks[0], 8, 0, 8);
  aclrtMemset(blocks.back(), 1001, 0, 1001);
  if (is_pinned) {
    aclrtStream stream = nullptr;
    ok(aclrtCreateStream(&stream));
    ok(aclrtMemsetAsync(blocks.back(), 1000, 0, 1000, stream));
    live[0] = blocks.back()[0];
  }
}

void many_uploads() {
  std::vector<char*> blocks(32000);
  std::generate_n(blocks.begin(), blocks.size() / 2, [] { return take(64); });
  void* device = nullptr;
  aclrtStream stream = nullptr;
  ok(aclrtMalloc(&device, 64, ACL_MEM_MALLOC_HUGE_FIRST));
  ok(aclrtCreateStream(&stream));
  for (char*& block : blocks) {
    if (block == nullptr) block = take(64);
    ok(aclrtMemcpyAsync(device, 64, block, 64, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  }
  blocks[31000][3] = 1;
  ok(aclrtSynchronizeStream(stream));
  for (char* block : blocks) *block = 1;
}

void many_touched() {
  std::vector<char*> blocks(25000);
  for (char*& block : blocks) block = take(8);
  for (char* block : blocks) *block = 6;
  for (const char* block : blocks) {
    char found = 0;
    ok(aclrtMemcpy(&found, 1, block, 1, ACL_MEMCPY_DEVICE_TO_HOST));
    expect(found == 6, "a write of the host was lost");
  }
  print_mappings();
}

// The MiB of those pages that take memory, whichever process has touched them.
size_t mebibytes_present(char* memory, size_t bytes) {
  std::vector<unsigned char> pages(bytes / getpagesize());
  expect(mincore(memory, bytes, pages.data()) == 0, "mincore");
  return std::count(pages.begin(), pages.end(), 1) * getpagesize() / kMiB;
}

// Prints what a buffer with a few used pages takes in a child, and then in the parent.
void sparse_across_fork() {
  constexpr size_t kBytes = 128 * kMiB;
  char* const memory = take(kBytes);
  const std::vector<size_t> used = {0, 4 * kMiB - 1, 4 * kMiB, 77 * kMiB + 5, kBytes - 1};
  const auto hold = [&](char value) {
    return std::all_of(used.begin(), used.end(), [&](size_t at) { return memory[at] == value; });
  };
  for (const size_t at : used) memory[at] = 1;
  int changed[2];
  expect(pipe(changed) == 0, "pipe");
  const pid_t child = fork();
  if (child == 0) {
    char token = 0;
    const bool inherits = read(changed[0], &token, 1) == 1 && hold(1) && memory[50 * kMiB] == 0;
    for (const size_t at : used) memory[at] = 3;
    dprintf(STDOUT_FILENO, "%zu\n", mebibytes_present(memory, kBytes));
    _exit(inherits ? 0 : 1);
  }
  for (const size_t at : used) memory[at] = 2;
  memory[50 * kMiB] = 2;
  int status = 1;
  expect(write(changed[1], "", 1) == 1 && waitpid(child, &status, 0) == child, "waitpid");
  expect(status == 0 && hold(2), "the child did not get a copy of its own");
  std::printf("%zu\n", mebibytes_present(memory, kBytes));
}

void full_across_forks() {
  filled(260 * kMiB);
  for (int i = 0; i < 2; ++i) {
    if (fork() == 0) _exit(0);
    wait(nullptr);
  }
}

// Prints the last byte that has arrived when the memory's owner ends.
struct Downloads {
  static constexpr size_t kBytes = 32 * kMiB;

  Downloads() {
    aclrtStream stream = nullptr;
    ok(aclrtCreateStream(&stream));
    ok(aclrtHostRegisterV2(own.data(), kBytes, ACL_HOST_REG_PINNED));
    char* const device = take(kBytes);
    for (int value = 1; value <= 5; ++value) {
      ok(aclrtMemsetAsync(device, kBytes, value, kBytes, stream));
      ok(aclrtMemcpyAsync(own.data(), kBytes, device, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    }
  }
  ~Downloads() { std::printf("%d\n", own.back()); }

  std::vector<char> own = std::vector<char>(kBytes);
};

void exit_with_downloads() { static const Downloads downloads; }

void has_guard_markers() {
  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::printf("%d\n", madvise(page, 1, kInstallGuards) == 0 ? 1 : 0);
}

}  // namespace

// Stands in for the C library's, to play a system that has no guard markers.
extern "C" int madvise(void* address, size_t bytes, int advice) noexcept {
  if (advice >= kInstallGuards && std::getenv("NO_GUARD_MARKERS") != nullptr) advice = -1;
  return static_cast<int>(syscall(SYS_madvise, address, bytes, advice));
}

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> patterns = {
      {"drifting_sizes", drifting_sizes},
      {"awkward_sizes", awkward_sizes},
      {"freed_for_good", freed_for_good},
      {"steady_loop", steady_loop},
      {"under_address_limit", under_address_limit},
      {"stale_pointers", stale_pointers},
      {"idle_threads", idle_threads},
      {"many_correct", many_correct},
      {"no_file_size", with_no_files<RLIMIT_FSIZE>},
      {"no_descriptors", with_no_files<RLIMIT_NOFILE>},
      {"many_faulty", many_faulty},
      {"many_uploads", many_uploads},
      {"many_touched", many_touched},
      {"sparse_across_fork", sparse_across_fork},
      {"full_across_forks", full_across_forks},
      {"exit_with_downloads", exit_with_downloads},
      {"has_guard_markers", has_guard_markers}};
  if (argc < 2) return 3;
  is_pinned = argc > 2 && std::string(argv[2]) == "pinned";
  ok(aclInit(nullptr));
  ok(aclrtSetDevice(0));
  patterns.at(argv[1])();
}
