#include "runtime/signal_chain.h"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "base/check_limit.h"
#include "base/fork.h"
#include "base/text.h"

namespace foothill {
namespace {

constexpr size_t kMostLinks = 256;

using Action = struct sigaction;
using Handler = void (*)(int, siginfo_t*, void*);

// A link's action never changes once its handler has been installed.
std::array<Action, kMostLinks> linked_actions;
std::array<std::atomic<SignalTaker>, 2> signal_takers;

struct SignalChain {
  ForkSafe<std::mutex> mutex{LockRank::kChecks};
  size_t links = 0;
  std::array<int, NSIG> holds{};
};

SignalChain& signal_chain() {
  static SignalChain& instance = *new SignalChain;
  return instance;
}

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  raise(signal);
}

// The signal that a link has last handed to the program. Its context tells the thread.
struct Handover {
  std::atomic<const void*> context;
  std::atomic<const void*> frame;
};
std::array<Handover, kMostLinks> handovers;

void hand_over(size_t link, int signal, siginfo_t* details, void* context) {
  const Action& action = linked_actions[link];
  if (action.sa_handler == SIG_IGN && details->si_code <= 0) return;  // It was sent.
  // A program that has installed one handler twice has saved the link that leads to it.
  const void* const frame = __builtin_frame_address(0);
  const bool is_deeper = frame < handovers[link].frame.exchange(frame);
  const bool has_come_back = handovers[link].context.exchange(context) == context && is_deeper;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN || has_come_back) {
    return die_of(signal);
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, details, context);
  } else {
    action.sa_handler(signal);
  }
  handovers[link].context = nullptr;
}

[[gnu::noinline]] void dispatch_signal(size_t link, int signal, siginfo_t* details, void* context) {
  for (const SignalTaker taker : signal_takers) {
    if (taker != nullptr && taker(signal, *details, context)) return;
  }
  hand_over(link, signal, details, context);
}

template <size_t kLink>
void handle_link(int signal, siginfo_t* details, void* context) {
  dispatch_signal(kLink, signal, details, context);
}

template <size_t... kLinks>
constexpr std::array<Handler, kMostLinks> handlers_of(std::index_sequence<kLinks...> /*links*/) {
  return {handle_link<kLinks>...};
}

constexpr auto kLinkHandlers = handlers_of(std::make_index_sequence<kMostLinks>());

// Nothing if the action is the program's.
std::optional<size_t> link_of(const Action& action) {
  const auto* found = std::ranges::find(kLinkHandlers, action.sa_sigaction);
  if (found == kLinkHandlers.end()) return std::nullopt;
  return found - kLinkHandlers.begin();
}

bool is_same_action(const Action& one, const Action& other) {
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&one.sa_mask, signal) != sigismember(&other.sa_mask, signal)) return false;
  }
  return one.sa_handler == other.sa_handler && one.sa_flags == other.sa_flags;
}

Action action_of(int signal) {
  Action action{};
  sigaction(signal, nullptr, &action);
  return action;
}

// These two are for use under the lock.

std::optional<size_t> link_to(const Action& action) {
  if (const std::optional<size_t> own = link_of(action)) return own;
  size_t& links = signal_chain().links;
  for (size_t link = 0; link < links; ++link) {
    if (is_same_action(linked_actions[link], action)) return link;
  }
  if (links == kMostLinks) return std::nullopt;
  linked_actions[links] = action;
  return links++;
}

void get_in_front(int signal) {
  // It goes round again if another thread changes the action in between.
  for (Action expected = action_of(signal), found = expected;;) {
    const std::optional<size_t> link = link_to(found);
    Action ours = link ? linked_actions[*link] : found;
    if (link) {
      ours.sa_sigaction = kLinkHandlers[*link];
      ours.sa_flags = SA_SIGINFO | SA_ONSTACK | (ours.sa_flags & (SA_NODEFER | SA_RESTART));
    } else {
      warn_of_check_limit(
          text("the program has used more than {} different handlers for crashes, so those after "
               "them get the faults that Foothill would report",
               kMostLinks));
    }
    sigaction(signal, &ours, &found);
    if (found.sa_handler == expected.sa_handler) return;
    expected = ours;
  }
}

}  // namespace

void hold_signal(int signal, SignalUser user, SignalTaker taker) {
  const std::lock_guard lock(signal_chain().mutex);
  signal_takers[static_cast<size_t>(user)] = taker;
  get_in_front(signal);
  ++signal_chain().holds[signal];
}

void release_signal(int signal) {
  const std::lock_guard lock(signal_chain().mutex);
  if (--signal_chain().holds[signal] > 0) return;
  if (const std::optional<size_t> link = link_of(action_of(signal))) {
    sigaction(signal, &linked_actions[*link], nullptr);
  }
}

void renew_hold(int signal) {
  // A handler that has been restored with signal() lacks its flags.
  const Action action = action_of(signal);
  if (link_of(action) && (action.sa_flags & SA_SIGINFO) != 0) return;
  const std::lock_guard lock(signal_chain().mutex);
  get_in_front(signal);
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
