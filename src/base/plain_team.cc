#include "base/plain_team.h"

#include <pthread.h>

#include <algorithm>
#include <memory>
#include <new>

#include "base/semaphore.h"
#include "base/thread_room.h"
#include "base/thread_sanitizer.h"

namespace foothill {
namespace {

// The usual size, whatever the stack limit is.
constexpr size_t kMemberStackBytes = size_t{8} << 20;

// About what sleeping and waking would cost.
constexpr std::chrono::microseconds kSpinTime{30};

struct Member {
  int number = 0;
  Semaphore has_work;
  Semaphore has_finished;
  Member* next = nullptr;
};

// It has no destructor, since operators may run while the process exits.
struct PlainTeam {
  Member* first = nullptr;
  Member* last = nullptr;
  int size = 1;  // With the caller.
  ThreadRoom room;
  const TeamWork* work = nullptr;
  int working = 0;
} plain_team;

[[maybe_unused]] const int child_has_no_members =
    pthread_atfork(nullptr, nullptr, [] { plain_team = {}; });

[[noreturn]] void* serve_as_member(void* argument) {
  const OwnCodeScope own_code;
  pthread_setname_np(pthread_self(), "foothill-team");
  for (auto& member = *static_cast<Member*>(argument);; member.has_finished.post()) {
    member.has_work.wait_eagerly(kSpinTime);
    (*plain_team.work)(member.number, plain_team.working);
  }
}

bool add_member() {
  std::unique_ptr<Member> member(new (std::nothrow) Member);
  if (!member) return false;
  member->number = plain_team.size;
  const auto thread = try_to_start_thread(kMemberStackBytes, serve_as_member, member.get());
  if (!thread) return false;
  pthread_detach(*thread);
  Member*& link = plain_team.last != nullptr ? plain_team.last->next : plain_team.first;
  plain_team.last = link = member.release();
  ++plain_team.size;
  return true;
}

}  // namespace

void run_plain_team(int wanted, TeamWork work) {
  if (wanted > plain_team.size) {
    int more = plain_team.room.available(wanted - plain_team.size, kMemberStackBytes);
    while (more > 0 && add_member()) --more;
  }
  const int members = std::min(wanted, plain_team.size);
  plain_team.work = &work;
  plain_team.working = members;
  const auto for_others = [&](auto visit) {
    for (Member* it = plain_team.first; it != nullptr && it->number < members; it = it->next) {
      visit(*it);
    }
  };
  for_others([](Member& member) { member.has_work.post(); });
  work(0, members);
  for_others([](Member& member) { member.has_finished.wait_eagerly(kSpinTime); });
}

}  // namespace foothill
