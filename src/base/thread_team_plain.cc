// New threads for each region, for ThreadSanitizer, which cannot see into OpenMP.
#include <algorithm>
#include <thread>
#include <vector>

#include "base/thread_team.h"

namespace foothill {

int usual_team_size() { return std::max(1, static_cast<int>(std::thread::hardware_concurrency())); }

void run_team(int wanted, bool /*hurry*/, FunctionRef<void(int, int)> work) {
  std::vector<std::jthread> others;
  for (int member = 1; member < wanted; ++member) others.emplace_back(work, member, wanted);
  work(0, wanted);
}

}  // namespace foothill
