#include "check/protected_pages.h"

#include <utility>

#include "base/arithmetic.h"
#include "base/check_limit.h"
#include "base/text.h"

namespace foothill::check {
namespace {

// Each takes up to two of the process's mappings, of which Linux allows 65530.
constexpr size_t kMostStretches = 8192;

size_t stretches_of_all_buffers = 0;

}  // namespace

ProtectedPages::ProtectedPages(std::byte* facade, int64_t size)
    : facade_(facade), all_pages_{0, round_up<int64_t>(size, page_bytes())} {}

ProtectedPages::~ProtectedPages() { stretches_of_all_buffers -= stretches_; }

void ProtectedPages::count_user(ByteRange pages, bool writes, int change) {
  users_.update(pages.begin, pages.end, [&](int64_t begin, int64_t end, Users& users) {
    (writes ? users.writers : users.readers) += change;
    set_rights({begin, end}, users.writers > 0   ? HostRights::kNone
                             : users.readers > 0 ? HostRights::kRead
                                                 : HostRights::kAll);
  });
  user_count_ += change;
  if (user_count_ > 0) return;
  users_.clear();
  has_given_up_ = false;
}

bool ProtectedPages::is_protected_for(ByteRange pages, bool writes) const {
  int64_t bytes = 0;
  withheld_.for_each(pages.begin, pages.end, [&](int64_t begin, int64_t end, HostRights held) {
    if (!writes || held == HostRights::kNone) bytes += end - begin;
  });
  return bytes == pages.size();
}

void ProtectedPages::note_opened() {
  withheld_.clear();
  count_stretches();
}

void ProtectedPages::set_rights(ByteRange pages, HostRights rights) {
  if (has_given_up_) return;
  int64_t withheld = 0;
  int64_t alike = 0;
  withheld_.for_each(pages.begin, pages.end, [&](int64_t begin, int64_t end, HostRights held) {
    withheld += end - begin;
    if (held == rights) alike += end - begin;
  });
  if (rights == HostRights::kAll) {
    if (withheld == 0) return;
    withheld_.erase(pages.begin, pages.end);
  } else {
    if (alike == pages.size()) return;
    withheld_.update(pages.begin, pages.end,
                     [&](int64_t, int64_t, HostRights& held) { held = rights; });
  }
  count_stretches();
  if (stretches_of_all_buffers <= kMostStretches) return set_host_rights(facade_, pages, rights);

  has_given_up_ = true;
  set_host_rights(facade_, all_pages_, HostRights::kAll);
  note_opened();
  warn_of_check_limit(
      text("pending copies use more than {} separate stretches of pinned pages, so a buffer is not "
           "protected until its copies have been waited for",
           kMostStretches));
}

void ProtectedPages::count_stretches() {
  const size_t now = withheld_.is_uniform(0, all_pages_.end) ? 0 : withheld_.size();
  stretches_of_all_buffers += now - std::exchange(stretches_, now);
}

}  // namespace foothill::check
