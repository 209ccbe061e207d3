#include "cli/launch.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/error.h"
#include "base/report.h"
#include "base/run_errors.h"
#include "base/run_files.h"
#include "base/setting_alone.h"

namespace foothill::cli {
namespace {

// A debugger would stay with this process, and never see the program.
bool is_being_debugged() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("TracerPid:")) return !line.ends_with("\t0");
  }
  return false;
}

// All but those with which a terminal stops and resumes its whole group.
sigset_t signals_to_pass_on() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&signals, number);
  return signals;
}

// Returns the status as waitpid gives it.
int wait_passing_on(const sigset_t& signals, pid_t program) {
  int status = 0;
  while (waitpid(program, &status, WNOHANG) == 0) {
    siginfo_t sent{};
    if (sigwaitinfo(&signals, &sent) < 0 || sent.si_signo == SIGCHLD) continue;
    // What the terminal or the program sends to the group has reached the program already. Only a
    // session's leader hears of a hang-up.
    const bool has_arrived =
        sent.si_code == SI_KERNEL
            ? sent.si_signo == SIGINT || sent.si_signo == SIGQUIT || sent.si_signo == SIGWINCH
            : sent.si_pid == program;
    if (!has_arrived) kill(program, sent.si_signo);
  }
  return status;
}

[[noreturn]] void end_by_signal(int number) {
  // The only core file is to be the program's.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(number);
  _exit(128 + number);  // A container's first process is immune.
}

// Returns only in a child, which finds its signals as they were.
void leave_judge_behind() {
  const sigset_t signals = signals_to_pass_on();
  sigset_t mask_before;
  sigprocmask(SIG_BLOCK, &signals, &mask_before);
  const auto handler_before = std::signal(SIGCHLD, SIG_DFL);
  const pid_t judge = getpid();
  const pid_t program = fork();
  if (program < 0) refuse("cannot start the program: {}", std::strerror(errno));
  if (program == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != judge) _exit(EXIT_FAILURE);
    std::signal(SIGCHLD, handler_before);
    sigprocmask(SIG_SETMASK, &mask_before, nullptr);
    return;
  }
  // A pipe must close when the program closes it.
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  const int status = wait_passing_on(signals, program);
  const int verdict = judge_run(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
  if (WIFSIGNALED(status)) end_by_signal(WTERMSIG(status));
  _exit(verdict);
}

}  // namespace

Launch::Launch(const Variables& flags) {
  apply_settings(flags);
  has_new_timeline_ = clear_run_files();
  // Inside another run, only the flag begins a new one.
  needs_judge_ = setting_alone("FOOTHILL_CHECK").checking &&
                 (flags.contains("FOOTHILL_CHECK") || !is_in_judged_run());
}

void Launch::run(const fs::path& program, const Command& command) const {
  if (needs_judge_ && !is_being_debugged()) {
    if (become_judge()) {
      leave_judge_behind();
    } else {
      print_report({Severity::kWarning, "exit-status",
                    text("the exit status may miss errors in other processes, since there is no "
                         "System V shared memory: {}",
                         std::strerror(errno))});
    }
  }
  if (has_new_timeline_) become_main_process();
  become(program, command);
}

}  // namespace foothill::cli
