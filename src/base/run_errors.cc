#include "base/run_errors.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <sstream>

#include "base/descriptor.h"
#include "base/text.h"

// What at_quick_exit calls. Like on_exit, it gives the handler the status.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __cxa_at_quick_exit(void (*handler)(void* unused, int status), void* library);

namespace foothill {
namespace {

// System V's shared memory needs no descriptor, which a program might close, and no room on a disk.
constexpr const char* kLedgerVariable = "_FOOTHILL_RUN_ERRORS";

// It starts as zeros, and has no lock that a killed process could leave held.
struct Ledger {
  struct Entry {
    std::atomic<size_t> length;  // Set last.
    FileIdentity printed_to;
    std::array<char, 4000> words;
  };

  int64_t stamp;  // Tells it from a later segment that has got the same id.
  std::atomic<size_t> count;
  std::array<Entry, 64> entries;
};

std::atomic<bool> own_error = false;
std::atomic<bool> forks_share = false;
Ledger* ledger = nullptr;
bool is_commands_ledger = false;
std::atomic<pid_t> judge = 0;

Ledger* attach_ledger(int id) {
  void* memory = shmat(id, nullptr, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<Ledger*>(memory);
}

Ledger* inherited_ledger() {
  const char* named = std::getenv(kLedgerVariable);
  int id = 0;
  int64_t stamp = 0;
  shmid_ds segment{};
  if (named == nullptr || !(std::istringstream(named) >> id >> stamp) ||
      shmctl(id, IPC_STAT, &segment) != 0 || segment.shm_segsz != sizeof(Ledger)) {
    return nullptr;
  }
  Ledger* found = attach_ledger(id);
  if (found == nullptr || found->stamp == stamp) return found;
  shmdt(found);
  return nullptr;
}

// glibc lets a handler end the process again: the remaining handlers run, with the new status.
void end_again_if_failed(int status, void (*end)(int)) {
  if (getpid() == judge && judge_run(status) != status) end(EXIT_FAILURE);
  if ((status & 0xFF) == 0 && own_error) end(EXIT_FAILURE);
}

// As the library loads, since a program may fork before its first call.
[[maybe_unused]] const int ledger_is_open = [] {
  ledger = inherited_ledger();
  is_commands_ledger = ledger != nullptr;
  if (!is_commands_ledger) {
    void* memory =
        mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED) ledger = static_cast<Ledger*>(memory);
    judge = getpid();
  }
  on_exit([](int status, void*) { end_again_if_failed(status, std::exit); }, nullptr);
  __cxa_at_quick_exit([](void*, int status) { end_again_if_failed(status, std::quick_exit); },
                      nullptr);
  return pthread_atfork(nullptr, nullptr, [] { own_error = false; });
}();

}  // namespace

void note_error(std::string_view words) {
  // One that comes after the handler has run, from a library's destructor, needs another.
  if (!own_error.exchange(true)) {
    on_exit([](int status, void*) { end_again_if_failed(status, std::exit); }, nullptr);
  }
  if (ledger == nullptr || getpid() == judge || !(is_commands_ledger || forks_share)) return;
  const size_t index = ledger->count++;
  if (index >= ledger->entries.size()) return;
  Ledger::Entry& entry = ledger->entries[index];
  entry.printed_to = identity_of(STDERR_FILENO);
  const size_t length = words.copy(entry.words.data(), entry.words.size());
  entry.words[length - 1] = '\n';
  entry.length = length;
}

bool has_own_error() { return own_error; }

void share_errors_of_forks(bool shares) { forks_share = shares; }

bool is_in_judged_run() { return is_commands_ledger; }

bool become_judge() {
  const int id = shmget(IPC_PRIVATE, sizeof(Ledger), IPC_CREAT | 0600);
  if (id < 0) return false;
  Ledger* made = attach_ledger(id);
  // Linux lets others attach it until the last process has let go, and then frees it.
  shmctl(id, IPC_RMID, nullptr);
  if (made == nullptr) return false;
  made->stamp = std::chrono::steady_clock::now().time_since_epoch().count();
  setenv(kLedgerVariable, text("{} {}", id, made->stamp).c_str(), 1);
  ledger = made;
  is_commands_ledger = true;
  judge = getpid();
  return true;
}

int judge_run(int status) {
  if (ledger == nullptr || ledger->count == 0) return status;
  judge = 0;  // So that it is done once.
  const auto entries =
      std::span(ledger->entries).first(std::min(ledger->count.load(), ledger->entries.size()));
  const auto words_of = [](const Ledger::Entry& entry) {
    return std::string(entry.words.data(), std::min(entry.length.load(), entry.words.size()));
  };
  std::set<std::string> shown;
  for (const Ledger::Entry& entry : entries) {
    if (entry.printed_to == identity_of(STDERR_FILENO)) shown.insert(words_of(entry));
  }
  for (const Ledger::Entry& entry : entries) {
    if (shown.insert(words_of(entry)).second) std::fputs(words_of(entry).c_str(), stderr);
  }
  if ((status & 0xFF) != 0) return status;
  std::fputs("foothill: note: the exit status is 1, since a process of this run had an error\n",
             stderr);
  return EXIT_FAILURE;
}

}  // namespace foothill
