#include "check/event_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace foothill::check {
namespace {

constexpr off_t kSmallestPage = 4096;
constexpr off_t kMostGrowth = 64 << 10;
// Brackets are moved as four bytes, at a multiple of four.
constexpr off_t kStep = 4;
constexpr std::string_view kInnerClosing = "  }}";
static_assert(kEventsClosing.size() == kStep && kInnerClosing.size() == kStep);

// Writes name their offsets, so the descriptor's own is free to mark it as ours. Asking for that
// costs far less than fstat.
constexpr off_t kOwnersMark = 0x7EED'F007;

constexpr off_t next_multiple(off_t value, off_t unit) { return (value + unit - 1) / unit * unit; }

// The first place from `from` on where `length` bytes lie within a page.
off_t place_within_page(off_t from, size_t length) {
  const bool fits = from % kSmallestPage + static_cast<off_t>(length) <= kSmallestPage;
  return fits ? from : next_multiple(from, kSmallestPage);
}

// As many whole fields as fit in a page with their closing brackets.
std::string_view take_fields(std::string_view& rest) {
  constexpr size_t kMost = kSmallestPage - 3 * kStep;
  const size_t last_quote = rest.size() > kMost ? rest.rfind(R"(", ")", kMost) : rest.npos;
  const std::string_view piece = last_quote == rest.npos ? rest : rest.substr(0, last_quote + 1);
  rest.remove_prefix(piece.size());
  return piece;
}

// One instruction, so a process cannot end in the middle of it.
void store_pair(char* place, uint32_t first, uint32_t second) {
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    uint64_t bits;
  };
  const std::array<uint32_t, 2> pair = {first, second};
  uint64_t bits = 0;
  std::memcpy(&bits, pair.data(), sizeof bits);
  reinterpret_cast<volatile Unaligned*>(place)->bits = bits;
}

}  // namespace

// A mapping keeps the open file alive, and its lock with it.
EventFile::EventFile(std::string path, Descriptor locked)
    : path_(std::move(path)),
      identity_(identity_of(locked.number())),
      process_(getpid()),
      lock_holder_(mmap(nullptr, 1, PROT_NONE, MAP_SHARED, locked.number(), 0)) {
  if (lock_holder_ != MAP_FAILED) {
    madvise(lock_holder_, 1, MADV_DONTFORK);
  } else {
    file_ = std::move(locked);
    lseek(file_.number(), kOwnersMark, SEEK_SET);
  }
}

EventFile::~EventFile() {
  if (!is_open()) file_.release();
  if (lock_holder_ != MAP_FAILED && getpid() == process_) munmap(lock_holder_, 1);
}

bool EventFile::is_open() const { return lseek(file_.number(), 0, SEEK_CUR) == kOwnersMark; }

bool EventFile::is_in_place() const {
  errno = ENOENT;
  return identity_of(path_) == identity_;
}

// The program may have closed the descriptor, and opened a file of its own under that number.
bool EventFile::keep_open() {
  if (is_open()) return true;
  file_.release();
  if (!is_in_place()) return false;
  file_ = Descriptor(path_, O_RDWR);
  if (!file_) return false;
  file_.move_out_of_the_way();
  return lseek(file_.number(), kOwnersMark, SEEK_SET) == kOwnersMark;
}

// Touching the mapping of a file that someone has cut short would be fatal.
bool EventFile::is_unchanged() {
  if (!keep_open() || !is_in_place()) return false;
  errno = ESTALE;
  return file_.size() == closing_ + kStep;
}

bool EventFile::start() {
  used_ = kEventsOpening.size();
  closing_ = next_multiple(used_, kStep);
  std::string empty(kEventsOpening);
  empty.resize(closing_, ' ');
  if (!keep_open() || ftruncate(file_.number(), 0) != 0) return false;
  if (file_.write(empty.append(kEventsClosing), 0)) return true;
  const int cause = errno;
  unlink(path_.c_str());
  errno = cause;
  return false;
}

bool EventFile::add(std::string_view object, off_t& place) {
  const std::string line = std::string(is_empty_ ? "\n" : ",\n").append(object);
  const bool is_added =
      std::ssize(line) <= kSmallestPage ? append(line, place) : add_long(line, place);
  place += line.size() - object.size();
  is_empty_ = is_empty_ && !is_added;
  return is_added;
}

bool EventFile::append(std::string_view piece, off_t& place) {
  place = place_within_page(used_, piece.size());
  if (!reserve(place + std::ssize(piece)) || !amend(place, piece)) return false;
  used_ = place + std::ssize(piece);
  return true;
}

// It is closed after the fields that fit in a page, and its brackets move on for each further page.
bool EventFile::add_long(std::string_view line, off_t& place) {
  std::string_view rest = line.substr(0, line.size() - 2);
  std::string first(take_fields(rest));
  first.resize(next_multiple(std::ssize(first), kStep), ' ');
  used_ = next_multiple(used_, kStep);
  if (!append(first.append(kInnerClosing), place)) return false;
  while (!rest.empty()) {
    const std::string_view piece = take_fields(rest);
    const off_t at = place_within_page(used_ - kStep, piece.size());
    const off_t brackets = next_multiple(at + std::ssize(piece), kStep);
    if (!reserve(brackets + kStep) || !is_unchanged() ||
        !move_brackets(used_ - kStep, brackets, kInnerClosing)) {
      return false;
    }
    used_ = brackets + kStep;
    if (!amend(at, piece)) return false;
  }
  return true;
}

bool EventFile::amend(off_t place, std::string_view start) {
  if (!keep_open()) return false;
  // A size limit that the program has lowered holds even inside the file.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  errno = EFBIG;
  if (place + start.size() > limit.rlim_cur) return false;
  errno = ENOSPC;
  return pwrite(file_.number(), start.data(), start.size(), place) == std::ssize(start);
}

bool EventFile::reserve(off_t end) {
  if (end <= closing_) return true;
  if (!is_unchanged()) return false;
  const off_t size = closing_ + kStep;
  growth_ = std::clamp(2 * growth_, kSmallestPage, kMostGrowth);
  const bool is_grown =
      file_.write(std::string(next_multiple(end + kStep, growth_) - size, ' '), size);
  const int cause = errno;
  const off_t closing = file_.size() / kStep * kStep - kStep;
  if (!is_grown && ftruncate(file_.number(), closing + kStep) != 0) return false;
  if (!move_brackets(closing_, closing, kEventsClosing)) return false;
  closing_ = closing;
  errno = cause;
  return end <= closing_;
}

bool EventFile::trim() {
  const off_t closing = next_multiple(used_, kStep);
  if (!is_unchanged() || !move_brackets(closing_, closing, kEventsClosing)) return false;
  closing_ = closing;
  growth_ = 0;
  return ftruncate(file_.number(), closing_ + kStep) == 0 && file_.flush();
}

bool EventFile::move_brackets(off_t from, off_t to, std::string_view brackets) {
  if (from == to) return true;
  const off_t base = std::min(from, to) / getpagesize() * getpagesize();
  const size_t length = std::max(from, to) + kStep - base;
  void* mapped = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), base);
  // Where the file cannot be mapped, it is invalid between these two writes.
  if (mapped == MAP_FAILED) return file_.write(brackets, to) && file_.write("    ", from);
  constexpr uint32_t kSpaces = 0x2020'2020;
  uint32_t moved = 0;
  std::memcpy(&moved, brackets.data(), kStep);
  char* const window = static_cast<char*>(mapped);
  const off_t step = from < to ? kStep : -kStep;
  for (off_t at = from - base; at != to - base; at += step) {
    // Any page fault comes here, since one in a store across two pages may leave half of it done.
    *static_cast<volatile char*>(window + at) = brackets[0];
    *static_cast<volatile char*>(window + at + step) = ' ';
    step > 0 ? store_pair(window + at, kSpaces, moved)
             : store_pair(window + at + step, moved, kSpaces);
  }
  munmap(mapped, length);
  return true;
}

}  // namespace foothill::check
