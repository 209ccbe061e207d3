// There are two kinds. A lone facade has private pages, which can be huge, but letting the host in
// costs it mappings of its own. The others are packed into arenas of shared pages, so their number
// costs none.
#include "runtime/facade.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <new>
#include <optional>
#include <set>
#include <utility>

#include "base/arithmetic.h"
#include "base/check_limit.h"
#include "base/fork.h"
#include "base/heap.h"
#include "base/range_set.h"
#include "base/text.h"
#include "runtime/memory_file.h"
#include "runtime/used_pages.h"

namespace foothill {
namespace {

constexpr size_t kLeastGapBytes = size_t{64} << 10;
constexpr size_t kArenaBytes = size_t{64} << 20;
// Past this many, only large device buffers get lone facades.
constexpr size_t kMostLoneFacades = 2048;
constexpr size_t kAlwaysLoneBytes = size_t{16} << 20;
constexpr size_t kMostMibForChildInSilence = 256;

// The pool's lock is a leaf too, so these must begin and end outside the facades' lock.
class OwnedBlock {
 public:
  OwnedBlock() = default;
  explicit OwnedBlock(const Block& block) : block_(block) {}
  OwnedBlock(OwnedBlock&& other) noexcept { *this = std::move(other); }
  OwnedBlock& operator=(OwnedBlock&& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(is_remapped, other.is_remapped);
    return *this;
  }
  ~OwnedBlock() {
    if (is_remapped) restore_mapping(block_);
    if (block_.address != nullptr) return_block(block_);
  }

  const Block& operator*() const { return block_; }
  const Block* operator->() const { return &block_; }

  bool is_remapped = false;

 private:
  Block block_;
};

// The same pages at two places: the client's first, and then the tasks'.
struct Arena {
  explicit Arena(size_t size) : addresses(take_addresses(2 * size)), bytes(size) {
    const MemoryFile file(bytes);
    addresses.is_remapped = true;
    if (!map(file, 0)) throw std::bad_alloc();
  }

  std::byte* start() const { return addresses->address; }
  bool map(const MemoryFile& file, size_t offset) const {
    return file.map_at(start(), bytes, false, offset) &&
           file.map_at(start() + bytes, bytes, true, offset);
  }

  OwnedBlock addresses;
  size_t bytes;
  size_t facades = 0;
  std::optional<HostWindow> window;  // While it is in use.
  size_t childs_offset = 0;
};

struct FacadeRecord : Facade {
  size_t bytes = 0;  // The whole pages before the gap.
  bool is_open = false;
  bool is_closed = false;
  bool has_host_in = false;
  Arena* arena = nullptr;
  OwnedBlock addresses = {};  // Both only for a lone facade.
  OwnedBlock block = {};
  size_t childs_offset = 0;

  ByteRange in_arena(ByteRange part) const {
    return {address - arena->start() + part.begin, address - arena->start() + part.end};
  }
  ByteRange first(size_t count) const { return in_arena({0, static_cast<int64_t>(count)}); }
};

void copy_for_child();
void drop_childs_copy();
void adopt_childs_copy();
void warn_of_costly_fork();

struct Facades {
  // Unlike the lock's hooks, this runs when the locks are free again.
  Facades() { pthread_atfork(nullptr, warn_of_costly_fork, nullptr); }

  ForkSafe<std::mutex> mutex{LockRank::kLeaf,
                             {copy_for_child, drop_childs_copy, adopt_childs_copy}};
  std::map<const std::byte*, FacadeRecord> all;
  std::map<const std::byte*, Arena> arenas;
  RangeSet room_in_arenas;
  std::map<const std::byte*, FacadeRecord*> shared;  // The lone ones that are, by their data.
  std::set<FacadeRecord*> entered;                   // The device memory that the host is in.
  std::atomic<size_t> lone_count{0};
  std::atomic<bool> has_host_in{false};
  std::atomic<bool> is_short_of_mappings{false};
  std::optional<MemoryFile> childs_copy;
  std::atomic<size_t> most_copied_for_child{0};
};

Facades& facades() {
  static Facades& instance = *new Facades;
  return instance;
}

void set_in_arena(const FacadeRecord& facade, ByteRange pages, HostRights rights) {
  if (!facade.arena->window->set(pages, rights)) facades().is_short_of_mappings = true;
}

void set_for_copy(const FacadeRecord& facade, ByteRange part, HostRights rights) {
  HostWindow& window = *facade.arena->window;
  const ByteRange pages = facade.in_arena(part);
  const bool is_exact = std::cmp_equal(part.end, facade.bytes)
                            ? window.set_before_gap(pages, facade.span - facade.bytes, rights)
                            : window.set(pages, rights, HostWindow::Purpose::kCopy);
  if (!is_exact) facades().is_short_of_mappings = true;
}

void shut(FacadeRecord& facade) noexcept try {
  if (facade.arena != nullptr) {
    set_in_arena(facade, facade.first(facade.span), HostRights::kNone);
  } else if (facade.has_host_in) {
    mprotect(facade.address, facade.span, PROT_NONE);
  }
  facade.has_host_in = false;
} catch (const std::bad_alloc&) {
  facades().is_short_of_mappings = true;
}

// Outside the lock.
void warn_if_short_of_mappings() noexcept try {
  static std::atomic_flag has_warned;
  if (!facades().is_short_of_mappings || has_warned.test_and_set()) return;
  warn_of_check_limit(
      "the host can touch more than 6000 buffers, and there are no mappings left to protect them "
      "all, so some of its wrong accesses may be missed");
} catch (const std::bad_alloc&) {
  return;
}

// Tasks may be writing the block. They fault, and wait for the lock.
void share(FacadeRecord& facade) {
  if (!facades().shared.emplace(facade.data, &facade).second) return;
  facade.block.is_remapped = true;
  const MemoryFile file(facade.bytes);
  if (mprotect(facade.data, facade.bytes, PROT_READ) == 0 &&
      file.write(facade.data, facade.bytes, 0) && file.map_at(facade.data, facade.bytes, true) &&
      file.map_at(facade.address, facade.bytes, true)) {
    return;
  }
  mprotect(facade.data, facade.bytes, PROT_READ | PROT_WRITE);
  throw std::bad_alloc();
}

bool fill_childs_copy(const MemoryFile& file, bool skips_absent) {
  size_t copied = 0;
  for (const auto& entry : facades().all) {
    const FacadeRecord& facade = entry.second;
    if (facade.data == nullptr || (facade.arena == nullptr && !facade.block.is_remapped)) continue;
    const size_t offset = facade.arena != nullptr
                              ? facade.arena->childs_offset + facade.first(0).begin
                              : facade.childs_offset;
    const auto copy = [&](std::span<std::byte> run) {
      copied += run.size();
      return file.write(run.data(), run.size(), offset + (run.data() - facade.data));
    };
    if (!for_each_used_run({facade.data, facade.bytes}, skips_absent, copy)) return false;
  }
  if (copied > facades().most_copied_for_child) facades().most_copied_for_child = copied;
  return true;
}

// A child must not share memory with its parent, so it is given a copy. The system cannot make that
// lazily: a private mapping would show the parent's later writes, and cannot be at two addresses.
void copy_for_child() {
  size_t bytes = 0;
  for (auto& [start, arena] : facades().arenas) {
    arena.childs_offset = std::exchange(bytes, bytes + arena.bytes);
  }
  for (const auto& [data, facade] : facades().shared) {
    facade->childs_offset = std::exchange(bytes, bytes + facade->bytes);
  }
  if (bytes == 0) return;
  const MemoryFile& file = facades().childs_copy.emplace(bytes);
  // Pages may go to swap meanwhile, so it asks again afterwards.
  const bool is_filled =
      (!may_have_pages_in_swap() && fill_childs_copy(file, true) && !may_have_pages_in_swap()) ||
      fill_childs_copy(file, false);
  if (!is_filled) drop_childs_copy();
}

void warn_of_costly_fork() try {
  static std::atomic_flag has_warned;
  const size_t mib = facades().most_copied_for_child >> 20;
  if (mib <= kMostMibForChildInSilence || has_warned.test_and_set()) return;
  warn_of_check_limit(
      text("a fork has copied {} MiB of pinned memory for its child, which is more than {} MiB: in "
           "checking mode each child takes that much memory, so fork before you fill the buffers",
           mib, kMostMibForChildInSilence));
} catch (const std::bad_alloc&) {
  return;
}

void drop_childs_copy() { facades().childs_copy.reset(); }

void adopt_childs_copy() {
  if (!facades().childs_copy) return;
  const MemoryFile& file = *facades().childs_copy;
  for (auto& [start, arena] : facades().arenas) {
    arena.map(file, arena.childs_offset);
    arena.window->reset();
  }
  for (const auto& [data, facade] : facades().shared) {
    file.map_at(facade->data, facade->bytes, true, facade->childs_offset);
    file.map_at(facade->address, facade->bytes, false, facade->childs_offset);
  }
  for (const auto& [address, facade] : facades().all) {
    if (facade.is_open) set_in_arena(facade, facade.first(facade.bytes), HostRights::kAll);
  }
  drop_childs_copy();
}

Facade build_lone(FacadeRecord& made, bool allow_huge_pages) {
  made.addresses = OwnedBlock(take_addresses(made.span));
  made.block = OwnedBlock(
      take_block(made.bytes, {.allow_huge_pages = allow_huge_pages, .whole_pages = true}));
  made.address = made.addresses->address;
  made.data = made.block->address;
  made.huge_pages = made.block->huge_pages;
  const std::lock_guard lock(facades().mutex);
  FacadeRecord& entered = facades().all[made.address] = std::move(made);
  ++facades().lone_count;
  return entered;
}

void add_arena(size_t span) {
  const size_t usual = std::min(kArenaBytes, address_limit().value_or(SIZE_MAX) / 256);
  const size_t bytes = std::max(span, usual / page_bytes() * page_bytes());
  std::map<const std::byte*, Arena> made;
  auto node = made.extract(made.try_emplace(nullptr, bytes).first);
  Arena& arena = node.mapped();
  node.key() = arena.start();
  const std::lock_guard lock(facades().mutex);
  arena.window.emplace(arena.start(), bytes);
  facades().room_in_arenas.add(AddressRange::of(arena.start(), bytes));
  facades().arenas.insert(std::move(node));
}

// Null if there is no room.
const FacadeRecord* place_in_arena(FacadeRecord& made) {
  const std::lock_guard lock(facades().mutex);
  const AddressRange room = facades().room_in_arenas.smallest_holding(made.span);
  if (room.empty()) return nullptr;
  made.address = room.start();
  made.arena = &std::prev(facades().arenas.upper_bound(made.address))->second;
  made.data = made.address + made.arena->bytes;
  if (made.is_open) set_in_arena(made, made.first(made.bytes), HostRights::kAll);
  const FacadeRecord& entered = facades().all[made.address] = std::move(made);
  facades().room_in_arenas.remove(AddressRange::of(entered.address, entered.span));
  ++entered.arena->facades;
  return &entered;
}

}  // namespace

Facade build_facade(size_t size, bool is_open, bool allow_huge_pages) {
  FacadeRecord made;
  made.bytes = round_up(size, page_bytes());
  made.is_open = is_open;
  const bool has_long_gap = size / 2 > kLeastGapBytes && !address_limit();
  made.span = made.bytes + round_up(has_long_gap ? size / 2 : kLeastGapBytes, page_bytes());
  if (!is_open && (facades().lone_count < kMostLoneFacades || size >= kAlwaysLoneBytes)) {
    return build_lone(made, allow_huge_pages);
  }
  const size_t span = made.span;
  const FacadeRecord* placed = place_in_arena(made);
  for (; placed == nullptr; placed = place_in_arena(made)) add_arena(span);
  warn_if_short_of_mappings();
  return *placed;
}

void close_facade(std::byte* facade) noexcept {
  {
    const std::lock_guard lock(facades().mutex);
    FacadeRecord& found = facades().all.find(facade)->second;
    found.is_open = false;
    found.is_closed = true;
    facades().entered.erase(&found);
    shut(found);
  }
  warn_if_short_of_mappings();
}

void release_memory_behind(std::byte* facade) noexcept {
  OwnedBlock released;
  const std::lock_guard lock(facades().mutex);
  FacadeRecord& found = facades().all.find(facade)->second;
  if (found.arena != nullptr) {
    madvise(found.data, found.span, MADV_REMOVE);
  } else {
    if (facades().shared.erase(found.data) > 0) {
      map_afresh(AddressRange::of(facade, found.span), PageKind::kInaccessible);
    }
    released = std::move(found.block);
    --facades().lone_count;
  }
  found.data = nullptr;
}

void remove_facade(std::byte* facade) noexcept {
  decltype(facades().arenas)::node_type emptied;
  decltype(facades().all)::node_type removed;
  const std::lock_guard lock(facades().mutex);
  removed = facades().all.extract(facade);
  FacadeRecord& found = removed.mapped();
  if (found.arena == nullptr) return;
  Arena& arena = *found.arena;
  if (found.has_host_in) {
    shut(found);
    madvise(facade + arena.bytes, found.span, MADV_REMOVE);
  }
  facades().room_in_arenas.add(AddressRange::of(facade, found.span));
  if (--arena.facades > 0) return;
  facades().room_in_arenas.remove(AddressRange::of(arena.start(), arena.bytes));
  arena.window.reset();
  emptied = facades().arenas.extract(arena.start());
}

void set_host_rights(std::byte* facade, ByteRange pages, HostRights rights) noexcept {
  try {
    const std::lock_guard lock(facades().mutex);
    const auto found = facades().all.find(facade);
    if (found == facades().all.end() || !found->second.is_open) return;
    set_for_copy(found->second, pages, rights);
  } catch (const std::bad_alloc&) {
    facades().is_short_of_mappings = true;
  }
  warn_if_short_of_mappings();
}

void let_host_in(std::byte* facade) {
  const std::lock_guard lock(facades().mutex);
  FacadeRecord& found = facades().all.at(facade);
  if (found.arena != nullptr) {
    set_in_arena(found, found.first(found.span), HostRights::kAll);
  } else {
    found.addresses.is_remapped = true;
    if (!found.is_closed) share(found);
    if (mprotect(facade, found.span, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  }
  found.has_host_in = true;
  if (found.is_open || found.is_closed) return;
  facades().entered.insert(&found);
  facades().has_host_in = true;
}

void shut_host_out() noexcept {
  if (!facades().has_host_in.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(facades().mutex);
  facades().has_host_in = false;
  for (FacadeRecord* facade : facades().entered) shut(*facade);
  facades().entered.clear();
}

bool was_being_moved(const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  const std::lock_guard lock(facades().mutex);
  auto after = facades().shared.upper_bound(byte);
  if (after == facades().shared.begin()) return false;
  --after;
  return byte < after->first + after->second->bytes;
}

}  // namespace foothill
