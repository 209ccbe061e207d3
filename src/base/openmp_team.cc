// Both runtimes end the process if they cannot start a thread. So a region asks for more threads
// than its caller is known to have only after a trial has shown that there is room for them.
#include "base/openmp_team.h"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "base/openmp_fork.h"
#include "base/openmp_runtime.h"
#include "base/parallel.h"
#include "base/thread_room.h"

namespace foothill {
namespace {

// GNU's runtime ends the threads that a region does not need, and has to start them again for a
// larger one. So a team shrinks only after this many smaller jobs in a row.
constexpr int kSmallerJobsBeforeShrinking = 64;

// Counts the threads that have left a team, which the program's own regions may cause too. Teams
// that share a counter only make more trials.
using Departures = std::atomic<unsigned>;
std::array<Departures, 64> departures_by_team{};
size_t teams_seen = 0;

void note_departure(void* team) { ++*static_cast<Departures*>(team); }

pthread_key_t team_of_member;
const bool sees_departures = pthread_key_create(&team_of_member, note_departure) == 0;

void note_membership(Departures& team) {
  void* const before = pthread_getspecific(team_of_member);
  if (before == &team) return;
  if (before != nullptr) note_departure(before);
  pthread_setspecific(team_of_member, &team);
}

// The team that last served this thread.
thread_local struct {
  int size = 1;
  int smaller_jobs = 0;
  Departures* departures = nullptr;
  unsigned departures_seen = 0;
} last_team;

ThreadRoom room_for_openmp;

[[maybe_unused]] const int child_has_no_team = pthread_atfork(nullptr, nullptr, [] {
  last_team = {};
  room_for_openmp = {};
});

int surviving_team_size() {
  if (last_team.departures == nullptr) {
    last_team.departures = &departures_by_team[teams_seen++ % departures_by_team.size()];
  }
  if (const unsigned now = *last_team.departures; now != last_team.departures_seen) {
    last_team.departures_seen = now;
    last_team.size = 1;
  }
  return last_team.size;
}

int next_team_size(int wanted, int present) {
  if (wanted < present && ++last_team.smaller_jobs < kSmallerJobsBeforeShrinking) {
    return std::clamp(thread_count(), wanted, present);
  }
  last_team.smaller_jobs = 0;
  return wanted;
}

}  // namespace

int openmp_team_size() {
  static std::atomic<int> latest = 0;
  int size = latest.load(std::memory_order_relaxed);
  if (const OpenMpUse use; use.is_granted()) {
    size = std::min(omp_get_max_threads(), omp_get_thread_limit());
    latest.store(size, std::memory_order_relaxed);
  }
  return size > 0 ? size : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

// The environment decides, so one answer serves.
bool openmp_binds_threads() {
  enum Answer { kUnknown, kNo, kYes };
  static std::atomic<Answer> answer = kUnknown;
  if (answer == kUnknown) {
    const OpenMpUse use;
    if (use.is_granted()) answer = omp_get_proc_bind() != omp_proc_bind_false ? kYes : kNo;
  }
  return answer == kYes;
}

bool try_openmp_team(int wanted, TeamWork work) {
  const OpenMpUse use;
  if (!use.is_granted()) return false;
  wanted = std::min(wanted, omp_get_thread_limit());
  if (omp_in_parallel() != 0 || wanted == 1) {  // The program's region has the cores.
    work(0, 1);
    return true;
  }
  // Inside a region of one thread, GNU's runtime would start a new team each time.
  if (omp_get_level() > 0 || region_risks_a_hang() || !sees_departures) return false;

  const int present = surviving_team_size();
  const int size = next_team_size(wanted, present);
  const int missing = size - present;
  if (missing > 0 && room_for_openmp.available(missing, openmp_stack_bytes()) < missing) {
    return false;
  }
  last_team.size = size;
  Departures& team = *last_team.departures;
#pragma omp parallel num_threads(size)
  {
    const int member = omp_get_thread_num();
    const int members = std::min(wanted, omp_get_num_threads());
    if (member > 0) note_membership(team);
    if (member < members) work(member, members);
  }
  return true;
}

}  // namespace foothill
