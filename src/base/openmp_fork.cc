// In a forked child, GNU's runtime waits for ever on the team that served the forking thread. So
// that team is dismissed before the fork, and where that was not done the thread starts no region.
//
// LLVM's runtime takes its own locks for the fork, before fork.cc takes ours. So a thread that
// holds one of ours must by then have left OpenMP, and must not enter it.
#include "base/openmp_fork.h"

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>

#include "base/openmp_runtime.h"
#include "base/thread_id.h"
#include "base/thread_room.h"

namespace foothill {
namespace {

// A member of a team may itself fork, from a signal handler.
constexpr std::chrono::seconds kLongestWaitAtFork{10};

// Whether this process was forked and has run no exec since. If that cannot be told, it may be.
bool may_be_forked_child() noexcept {
  constexpr unsigned kForkedWithoutExec = 0x40;
  constexpr int kFieldsBeforeFlags = 6;
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line, '\0');
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int i = 0; i < kFieldsBeforeFlags; ++i) fields >> line;
  unsigned flags = 0;
  return !(fields >> flags) || (flags & kForkedWithoutExec) != 0;
}

// The library may have been loaded only after a fork.
bool main_team_may_be_lost = may_be_forked_child();
thread_local bool was_team_dismissed = false;

std::atomic<int> forks_under_way = 0;
std::atomic<int> openmp_uses = 0;
thread_local int own_openmp_uses = 0;

enum class Start { kNotBegun, kBegun, kDone };
std::atomic<Start> openmp_start = Start::kNotBegun;

// A runtime ends the process if it cannot allocate its records of a thread that is new to it.
constexpr uint64_t kRoomForRecords = 16 << 20;
thread_local bool had_room_for_records = false;

bool has_room_for_records() {
  had_room_for_records = had_room_for_records || unused_address_space() >= kRoomForRecords;
  return had_room_for_records;
}

void keep_others_out() {
  ++forks_under_way;
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitAtFork;
  while (openmp_uses > own_openmp_uses && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

void let_others_in() { --forks_under_way; }

void prepare_openmp_for_fork() {
  keep_others_out();
  was_team_dismissed = !is_llvm_openmp() && !region_risks_a_hang() && dismiss_openmp_team();
}

void reset_openmp_in_child() {
  main_team_may_be_lost = !was_team_dismissed;
  had_room_for_records = false;
  // A thread that was still inside LLVM's runtime may have left it locked.
  forks_under_way = is_llvm_openmp() && openmp_uses > own_openmp_uses ? 1 : 0;
  openmp_uses = own_openmp_uses;
  if (openmp_start == Start::kBegun) openmp_start = Start::kNotBegun;
}

[[maybe_unused]] const int fork_prepares_openmp =
    pthread_atfork(prepare_openmp_for_fork, let_others_in, reset_openmp_in_child);

// LLVM's runtime adds its handlers of fork and exit as it starts, and newer handlers run first.
// Starting it at load would make it miss the variables that the program sets. A fork that begins
// between its handlers and ours may hang, so the call is one that does least after adding them.
bool start_openmp() {
  Start state = openmp_start;
  if (state == Start::kNotBegun && openmp_start.compare_exchange_strong(state, Start::kBegun)) {
    const ExitHold first_to_end(HeldLibrary::kOpenMp);
    omp_get_thread_limit();
    if (is_llvm_openmp()) pthread_atfork(keep_others_out, let_others_in, nullptr);
    openmp_start = Start::kDone;
  }
  while (openmp_start != Start::kDone && forks_under_way == 0) std::this_thread::yield();
  return openmp_start == Start::kDone;
}

}  // namespace

// It counts itself before it looks, so either the fork sees the use or the use sees the fork.
OpenMpUse::OpenMpUse() {
  ++own_openmp_uses;
  ++openmp_uses;
  is_granted_ =
      hold_.is_granted() && forks_under_way == 0 && has_room_for_records() && start_openmp();
  if (!is_granted_) {
    --openmp_uses;
    --own_openmp_uses;
  }
}

OpenMpUse::~OpenMpUse() {
  if (!is_granted_) return;
  --openmp_uses;
  --own_openmp_uses;
}

bool region_risks_a_hang() {
  if (is_llvm_openmp()) return false;
  return !can_dismiss_openmp_team() || (main_team_may_be_lost && is_main_thread());
}

}  // namespace foothill
