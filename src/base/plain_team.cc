#include "base/plain_team.h"

#include <pthread.h>

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

#include "base/cancellation.h"
#include "base/spin.h"
#include "base/thread_room.h"
#include "base/thread_sanitizer.h"

namespace foothill {
namespace {

// The usual size, whatever the stack limit is.
constexpr size_t kMemberStackBytes = size_t{8} << 20;

// Several times what sleeping and waking would cost, which covers the gaps between a model's jobs.
constexpr std::chrono::microseconds kSpinTime{300};

struct Member {
  Seat seat;
  // Both sides exchange it, so either the member sees the offer or the offer rings the bell.
  std::atomic<bool> may_sleep = false;
  Semaphore bell;
  Member* next = nullptr;
};

struct PlainTeam {
  Member* first = nullptr;
  Member* last = nullptr;
  int size = 0;
  ThreadRoom room;
};

// It is never destroyed, since operators may run while the process exits.
PlainTeam& plain_team = *new PlainTeam;

[[maybe_unused]] const int child_has_no_members =
    pthread_atfork(nullptr, nullptr, [] { std::construct_at(&plain_team); });

thread_local const PlainTeamScope* innermost_team_scope = nullptr;

[[noreturn]] void* serve_as_member(void* argument) {
  const OwnCodeScope own_code;
  pthread_setname_np(pthread_self(), "foothill-team");
  for (auto& member = *static_cast<Member*>(argument);;) {
    if (spin_until([&] { return member.seat.try_to_serve(); }, kSpinTime)) continue;
    member.may_sleep.exchange(true);
    if (!member.seat.try_to_serve()) member.bell.wait();
  }
}

bool add_member() {
  std::unique_ptr<Member> member(new (std::nothrow) Member);
  if (!member) return false;
  const auto thread = try_to_start_thread(kMemberStackBytes, serve_as_member, member.get());
  if (!thread) return false;
  pthread_detach(*thread);
  Member*& link = plain_team.last != nullptr ? plain_team.last->next : plain_team.first;
  plain_team.last = link = member.release();
  ++plain_team.size;
  return true;
}

// Returns how many of them there are.
int gather_members(int wanted) {
  if (wanted > plain_team.size) {
    int more = plain_team.room.available(wanted - plain_team.size, kMemberStackBytes);
    while (more > 0 && add_member()) --more;
  }
  return std::min(wanted, plain_team.size);
}

}  // namespace

void Seat::offer(const TeamWork& work, int part, int parts) {
  work_ = &work;
  part_ = part;
  parts_ = parts;
  offered_.post();
}

bool Seat::try_to_serve() {
  if (!offered_.try_wait()) return false;
  (*work_)(part_, parts_);
  finished_.post();
  return true;
}

void Seat::wait_for_the_end() {
  if (!spin_until([&] { return finished_.try_wait(); }, kSpinTime)) finished_.wait();
}

void run_plain_team(int wanted, TeamWork work) {
  const PlainTeamScope* scope = innermost_team_scope;
  const bool has_guest =
      scope != nullptr && scope->room().guests.load(std::memory_order_relaxed) > 0;
  const bool spares_a_member = has_guest || (scope != nullptr && scope->leaves_a_core());
  const int members = gather_members(std::max(wanted - (spares_a_member ? 2 : 1), 0));
  const int parts = members + (has_guest && wanted > 1 ? 2 : 1);

  Member* member = plain_team.first;
  for (int part = 1; part <= members; ++part, member = member->next) {
    member->seat.offer(work, part, parts);
    if (member->may_sleep.exchange(false)) member->bell.post();
  }
  const bool uses_guest_seat = parts > members + 1;
  if (uses_guest_seat) scope->room().seat.offer(work, parts - 1, parts);
  const auto for_each_seat = [&, end = member](auto visit) {
    if (uses_guest_seat) visit(scope->room().seat);
    for (Member* it = plain_team.first; it != end; it = it->next) visit(it->seat);
  };
  work(0, parts);
  if (scope != nullptr) for_each_seat([](Seat& seat) { seat.try_to_serve(); });
  for_each_seat([](Seat& seat) { seat.wait_for_the_end(); });
}

PlainTeamScope::PlainTeamScope(GuestRoom& room, bool leaves_a_core)
    : outer_(std::exchange(innermost_team_scope, this)),
      room_(room),
      leaves_a_core_(leaves_a_core) {}

PlainTeamScope::~PlainTeamScope() { innermost_team_scope = outer_; }

const PlainTeamScope* PlainTeamScope::current() { return innermost_team_scope; }

PlainTeamGuest::PlainTeamGuest(GuestRoom& room) : room_(room) {
  room_.guests.fetch_add(1, std::memory_order_relaxed);
}

PlainTeamGuest::~PlainTeamGuest() { room_.guests.fetch_sub(1, std::memory_order_relaxed); }

bool PlainTeamGuest::serve(FunctionRef<bool()> is_done, std::chrono::microseconds time) const {
  const CancellationHold uncancelled;
  const auto end = std::chrono::steady_clock::now() + time;
  bool has_served = false;
  spin_until(
      [&] {
        if (!room_.seat.try_to_serve()) return is_done();
        has_served = true;
        return is_done() || std::chrono::steady_clock::now() >= end;
      },
      time);
  return has_served;
}

}  // namespace foothill
