#include "runtime/page_faults.h"

#include <ucontext.h>

#include <cerrno>
#include <mutex>

#include "runtime/facade.h"
#include "runtime/submission.h"

namespace foothill {
namespace {

struct sigaction earlier_action;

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

void handle(int signal, siginfo_t* details, void* context) {
  if (!absorb_page_fault(signal, *details, context)) {
    pass_signal_on(earlier_action, signal, details, context);
  }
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
  notify(&Observer::on_fault, fault);
  if (home->is_reservation) return false;  // Its pages cannot be in two places.
  let_host_in(home->address);
  return true;
}

}  // namespace

void catch_page_faults() {
  static std::once_flag once;
  std::call_once(once, [] {
    sigaction(SIGSEGV, nullptr, &earlier_action);
    struct sigaction action {};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | (earlier_action.sa_flags & SA_ONSTACK);
    sigaction(SIGSEGV, &action, nullptr);
  });
}

bool absorb_page_fault(int signal, const siginfo_t& details, const void* context) {
  if (signal != SIGSEGV || details.si_code != SEGV_ACCERR || !any_observer()) return false;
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

void pass_signal_on(const struct sigaction& earlier, int signal, siginfo_t* details,
                    void* context) {
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(signal, &earlier, nullptr);
    raise(signal);
    return;
  }
  if ((earlier.sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(signal, details, context);
  earlier.sa_handler(signal);
}

const void* interrupted_instruction(const void* context) {
  const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
  return reinterpret_cast<const void*>(registers.gregs[REG_RIP]);
#else
  return reinterpret_cast<const void*>(registers.pc);
#endif
}

}  // namespace foothill
