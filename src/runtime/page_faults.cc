#include "runtime/page_faults.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <atomic>
#include <cerrno>
#include <mutex>

#include "runtime/facade.h"
#include "runtime/signal_chain.h"
#include "runtime/submission.h"

namespace foothill {
namespace {

constexpr size_t kReportStackBytes = size_t{1} << 20;

std::atomic<bool> is_catching_page_faults{false};

bool is_write(const ucontext_t& context) {
#ifdef __x86_64__
  constexpr int kWriteBit = 2;
  return (context.uc_mcontext.gregs[REG_ERR] & kWriteBit) != 0;
#else
  // The fault's syndrome is among the records that follow the registers.
  constexpr uint64_t kWriteBit = 1 << 6;
  for (const unsigned char* next = context.uc_mcontext.__reserved;;) {
    const auto* record = reinterpret_cast<const _aarch64_ctx*>(next);
    if (record->magic == 0) return false;
    if (record->magic == ESR_MAGIC) {
      return (reinterpret_cast<const esr_context*>(record)->esr & kWriteBit) != 0;
    }
    next += record->size;
  }
#endif
}

thread_local const PageFault* fault_to_announce;

void announce_fault() { notify(&Observer::on_fault, *fault_to_announce); }

// The stack that a test framework sets aside for signals is too small for writing a report. Other
// signals are blocked meanwhile, since they would take that stack for free.
void announce_on_large_stack(const PageFault& fault) {
  fault_to_announce = &fault;
  stack_t present{};
  sigaltstack(nullptr, &present);
  if ((present.ss_flags & SS_ONSTACK) == 0) return announce_fault();
  void* const room = mmap(nullptr, kReportStackBytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (room == MAP_FAILED) return announce_fault();
  auto* const contexts = static_cast<ucontext_t*>(room);
  getcontext(&contexts[0]);
  contexts[0].uc_link = &contexts[1];
  contexts[0].uc_stack = {
      .ss_sp = &contexts[2], .ss_flags = 0, .ss_size = kReportStackBytes - 2 * sizeof(ucontext_t)};
  sigfillset(&contexts[0].uc_sigmask);
  makecontext(&contexts[0], announce_fault, 0);
  // AddressSanitizer warns of swapcontext.
  volatile bool has_switched = false;
  getcontext(&contexts[1]);
  if (!has_switched) {
    has_switched = true;
    setcontext(&contexts[0]);
  }
  munmap(room, kReportStackBytes);
}

// The fault is in the program's own code or in a copy, not in the allocator or one of our locks.
// So this may do what a signal handler in general may not.
bool absorb(const void* address, const void* context) {
  const std::optional<Allocation> home = find_past_allocation(address);
  if (!home || home->data == home->address) return was_being_moved(address);
  const Submission* running = running_submission();
  const bool is_kernel = running != nullptr && running->kind == TaskKind::kOperator;
  const PageFault fault{*home, static_cast<const std::byte*>(address) - home->address,
                        is_write(*static_cast<const ucontext_t*>(context)),
                        is_kernel ? nullptr : interrupted_site(interrupted_instruction(context))};
  // A kernel's stray pointer is a crash of that kernel.
  if (is_kernel && (!home->is_live || fault.offset >= static_cast<int64_t>(home->padded_size))) {
    return false;
  }
  announce_on_large_stack(fault);
  if (home->is_reservation) return false;  // Its pages cannot be in two places.
  let_host_in(home->address);
  return true;
}

bool absorb_page_fault(int signal, const siginfo_t& details, const void* context) {
  // A guard marker (runtime/host_window.h) faults as if nothing were mapped there.
  const bool is_page_fault = details.si_code == SEGV_ACCERR || details.si_code == SEGV_MAPERR;
  if (signal != SIGSEGV || !is_page_fault || !any_observer()) return false;
  const int interrupted_errno = errno;
  bool is_absorbed = false;
  try {
    is_absorbed = absorb(details.si_addr, context);
  } catch (...) {
    note_failed_observer();
  }
  errno = interrupted_errno;
  return is_absorbed;
}

}  // namespace

void catch_page_faults() {
  static std::once_flag once;
  std::call_once(once, [] {
    hold_signal(SIGSEGV, SignalUser::kPageFaults, absorb_page_fault);
    is_catching_page_faults = true;
  });
  keep_catching_page_faults();
}

void keep_catching_page_faults() {
  if (!is_catching_page_faults) return;
  renew_hold(SIGSEGV);
  // Linux ends a process that faults with the signal blocked.
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

}  // namespace foothill
