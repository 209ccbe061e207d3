#include "runtime/host_window.h"

#include <sys/mman.h>

#include <new>

namespace foothill {
namespace {

constexpr int64_t kMostRunsForBuffers = 12288;
constexpr int64_t kMostRunsInAll = kMostRunsForBuffers + 16384;

// Linux 6.15 has them for shared memory, and older C libraries lack the names.
constexpr int kInstallGuards = 102;
constexpr int kRemoveGuards = 103;

int64_t runs_of_all_windows = 0;

}  // namespace

HostWindow::HostWindow(std::byte* start, size_t bytes)
    : start_(start), bytes_(static_cast<int64_t>(bytes)) {
  reset();
}

HostWindow::~HostWindow() { runs_of_all_windows -= runs_; }

void HostWindow::reset() {
  rights_.update(0, bytes_, [](int64_t, int64_t, HostRights& each) { each = HostRights::kNone; });
  runs_of_all_windows -= runs_;
  runs_ = 0;
  has_guards_ = false;
}

bool HostWindow::set(ByteRange pages, HostRights rights, Purpose purpose) {
  return set(pages, pages, rights, purpose);
}

bool HostWindow::set_before_gap(ByteRange pages, int64_t gap_bytes, HostRights rights) {
  const ByteRange gap{pages.end, pages.end + gap_bytes};
  const bool is_gap_mapped_shut = rights_at(gap.begin) == HostRights::kNone;
  const bool takes_gap =
      is_gap_mapped_shut ? rights == HostRights::kRead && runs_of_all_windows > kMostRunsForBuffers
                         : rights != HostRights::kNone;
  const bool stays_shut = !takes_gap || !is_gap_mapped_shut || guard(gap);
  const ByteRange run{pages.begin, takes_gap ? gap.end : pages.end};
  return set(pages, run, rights, Purpose::kCopy) && stays_shut;
}

// The part of `run` that follows `pages` keeps its markers.
bool HostWindow::set(ByteRange pages, ByteRange run, HostRights rights, Purpose purpose) {
  const int64_t added = runs_added_by(run, rights);
  // Beside a copy's source, the new run lasts only as long as the copy.
  const bool is_brief = purpose == Purpose::kCopy || rights_at(run.begin - 1) == HostRights::kRead;
  const int64_t most = is_brief ? kMostRunsInAll : kMostRunsForBuffers;
  const bool has_room = added <= 0 || runs_of_all_windows + added <= most;
  if (rights == HostRights::kNone && !has_room) return guard(pages);
  if (rights != HostRights::kNone && has_guards_) {
    madvise(start_ + pages.begin, pages.size(), kRemoveGuards);
  }
  if (!has_room) return open_with_neighbour(run) && rights == HostRights::kAll;
  protect(run, rights);
  return true;
}

HostRights HostWindow::rights_at(int64_t offset) const {
  HostRights found = HostRights::kNone;
  if (offset < 0) return found;
  rights_.for_each(offset, offset + 1,
                   [&](int64_t, int64_t, HostRights rights) { found = rights; });
  return found;
}

int64_t HostWindow::runs_added_by(ByteRange pages, HostRights rights) const {
  int64_t added = 1;
  rights_.for_each(std::max<int64_t>(pages.begin - 1, 0), pages.end + 1,
                   [&](int64_t begin, int64_t end, HostRights present) {
                     const int sides = int{begin < pages.begin} + int{end > pages.end};
                     added += (present != rights ? sides : 0) - 1;
                   });
  return added;
}

void HostWindow::protect(ByteRange pages, HostRights rights) {
  constexpr int kProtections[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  // It fails if the program itself has too many mappings, and no right may be withheld for that.
  if (mprotect(start_ + pages.begin, pages.size(), kProtections[static_cast<int>(rights)]) != 0) {
    pages = {0, bytes_};
    rights = HostRights::kAll;
    if (mprotect(start_, bytes_, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  }
  const int64_t added = runs_added_by(pages, rights);
  rights_.update(pages.begin, pages.end, [&](int64_t, int64_t, HostRights& to) { to = rights; });
  runs_ += added;
  runs_of_all_windows += added;
}

// Opens the run before the pages too, so that they make no run of their own.
bool HostWindow::open_with_neighbour(ByteRange pages) {
  ByteRange bridge{pages.begin, pages.begin};
  HostRights before = HostRights::kAll;
  rights_.for_each(0, pages.begin, [&](int64_t begin, int64_t /*end*/, HostRights present) {
    bridge.begin = begin;
    before = present;
  });
  const bool is_kept = before == HostRights::kAll || (before == HostRights::kNone && guard(bridge));
  protect({bridge.begin, pages.end}, HostRights::kAll);
  return is_kept;
}

bool HostWindow::guard(ByteRange pages) {
  has_guards_ = true;
  return madvise(start_ + pages.begin, pages.size(), kInstallGuards) == 0;
}

}  // namespace foothill
