#include "base/thread_team.h"

#include <pthread.h>

#include <memory>
#include <mutex>

#include "base/cancellation.h"
#include "base/exit_hold.h"
#include "base/openmp_team.h"
#include "base/plain_team.h"
#include "base/thread_sanitizer.h"

namespace foothill {
namespace {

// libgomp keeps a team for each calling thread, so regions side by side would fight over cores.
std::mutex one_region;

[[maybe_unused]] const int child_has_no_region =
    pthread_atfork(nullptr, nullptr, [] { std::construct_at(&one_region); });

}  // namespace

int usual_team_size() { return openmp_team_size(); }

bool are_threads_bound() { return openmp_binds_threads(); }

void run_team(int wanted, bool hurry, TeamWork work) {
  const ExitHold hold(HeldLibrary::kThreads);
  if (!hold.is_granted()) return work(0, 1);
  std::unique_lock lock(one_region, std::try_to_lock);
  if (!lock) {
    if (hurry) return work(0, 1);
    lock.lock();
  }
  const CancellationHold uncancelled;
  // ThreadSanitizer cannot see how OpenMP orders its threads.
  const bool prefers_plain =
      has_thread_sanitizer() || (PlainTeamScope::current() != nullptr && !are_threads_bound());
  if (prefers_plain || !try_openmp_team(wanted, work)) run_plain_team(wanted, work);
}

}  // namespace foothill
