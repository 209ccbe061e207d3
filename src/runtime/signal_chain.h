// Puts Foothill in front of whatever action the program has given the signal of a crash, and hands
// that action what Foothill has no use for.
//
// The program may install, replace and restore actions at any time. Each action that Foothill finds
// gets a handler of its own in front of it. So a handler that the program has saved leads to the
// same action whenever the program restores it or calls it.
#pragma once

#include <csignal>

#include "base/export.h"

namespace foothill {

// They are asked in this order.
enum class SignalUser { kPageFaults, kKernels };

// Runs in the handler. Returns whether it has dealt with the signal.
using SignalTaker = bool (*)(int signal, const siginfo_t& details, const void* context);

// Foothill catches the signal until each hold has been released.
FOOTHILL_API void hold_signal(int signal, SignalUser user, SignalTaker taker);
FOOTHILL_API void release_signal(int signal);

// For a signal that is held: gets in front again if the program has changed its action.
void renew_hold(int signal);

// `context` is a handler's.
FOOTHILL_API const void* interrupted_instruction(const void* context);

}  // namespace foothill
