// OpenMP, so that a process which also runs PyTorch has one pool of threads.
#include <omp.h>
#include <pthread.h>

#include <mutex>

#include "base/exit_hold.h"
#include "base/thread_team.h"

namespace foothill {
namespace {

// libgomp keeps a team for each calling thread, so regions side by side would fight over cores.
std::mutex one_region;

// A forked child would wait for ever on the parent's team, so the team is dismissed first.
void before_fork() {
  one_region.lock();
  omp_pause_resource_all(omp_pause_soft);
}

void after_fork() { one_region.unlock(); }

}  // namespace

int usual_team_size() {
  const ExitHold hold(HeldLibrary::kOpenMp);
  return hold.is_granted() ? omp_get_max_threads() : 1;
}

void run_team(int wanted, bool hurry, FunctionRef<void(int, int)> work) {
  [[maybe_unused]] static const int registered =
      pthread_atfork(before_fork, after_fork, after_fork);
  const ExitHold hold(HeldLibrary::kOpenMp);
  if (!hold.is_granted()) return work(0, 1);
  std::unique_lock lock(one_region, std::try_to_lock);
  if (!lock) {
    if (hurry) return work(0, 1);
    lock.lock();
  }
#pragma omp parallel num_threads(wanted)
  work(omp_get_thread_num(), omp_get_num_threads());
}

}  // namespace foothill
