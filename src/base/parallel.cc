#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "base/control_groups.h"
#include "base/float_mode.h"
#include "base/parallel_statistics.h"
#include "base/scratch_scope.h"
#include "base/settings.h"
#include "base/thread_team.h"

namespace foothill {
namespace {

// Starting and joining a team takes a few microseconds, once its data has changed caches.
constexpr double kLeastNanosecondsPerThread = 3500;

// A job this short is not held up behind another stream's, which may be of any length.
constexpr double kLongestHurriedNanoseconds = 1e6;

thread_local int single_thread_scopes = 0;
thread_local int scoped_thread_count = 0;

std::atomic<int64_t> shared_jobs = 0;

}  // namespace

SingleThreadScope::SingleThreadScope() { ++single_thread_scopes; }

SingleThreadScope::~SingleThreadScope() { --single_thread_scopes; }

ThreadCountScope::ThreadCountScope(int threads)
    : outer_(std::exchange(scoped_thread_count, threads)) {}

ThreadCountScope::~ThreadCountScope() { scoped_thread_count = outer_; }

int thread_count() {
  if (single_thread_scopes > 0) return 1;
  if (scoped_thread_count > 0) return scoped_thread_count;
  if (const int chosen = settings().threads; chosen > 0) return chosen;
  static const std::optional<int> quota = cpu_quota();
  const int usual = usual_team_size();
  return std::min(usual, quota.value_or(usual));
}

int64_t shared_job_count() { return shared_jobs.load(std::memory_order_relaxed); }

void parallel_for(int64_t count, double nanoseconds, FunctionRef<void(int64_t, int64_t)> body) {
  const double useful =
      std::min(static_cast<double>(count), nanoseconds / kLeastNanosecondsPerThread);
  const int threads = useful < 2 ? 1 : static_cast<int>(std::min<double>(useful, thread_count()));
  if (threads == 1) {
    if (count > 0) body(0, count);
    return;
  }

  std::atomic_flag failed;
  std::exception_ptr failure;
  run_team(threads, nanoseconds < kLongestHurriedNanoseconds, [&](int member, int members) {
    const DefaultFloatMode float_mode;
    const SingleThreadScope no_nesting;
    const LargeScratchScope scratch;
    const auto start_of = [&](int64_t part) {
      return count / members * part + std::min(part, count % members);
    };
    if (member == 1) shared_jobs.fetch_add(1, std::memory_order_relaxed);
    try {
      body(start_of(member), start_of(member + 1));
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace foothill
