// Run as `PROGRAM SETTING ACTION`. Exits with 0 if the action worked.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include <csetjmp>
#include <csignal>
#include <future>
#include <map>
#include <string>
#include <thread>

#include "uploads.h"

namespace {

struct sigaction saved;
sigjmp_buf recovery;

void say(const std::string& words) {
  if (write(STDOUT_FILENO, words.data(), words.size()) < 0) _exit(3);
}

void leave(int /*signal*/) {
  say("handled ");
  _exit(42);
}

void chain(int signal, siginfo_t* details, void* context) {
  say("chained ");
  saved.sa_sigaction(signal, details, context);
}

void install_chain() {
  struct sigaction action {};
  action.sa_sigaction = chain;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, &saved);
}

void block_signals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

void use_runtime() { const Upload upload; }

void handle_on_small_stack() {
  constexpr size_t kStackBytes = 24 << 10;
  auto* room = static_cast<char*>(
      mmap(nullptr, kBytes + kStackBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(room + kBytes, kStackBytes, PROT_READ | PROT_WRITE);
  const stack_t stack{room + kBytes, 0, kStackBytes};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = leave;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
}

const std::map<std::string, void (*)()> kSettings = {
    {"plain", [] {}},
    {"blocked", block_signals},
    {"early", [] { std::signal(SIGSEGV, leave); }},
    {"late", [] { use_runtime(), std::signal(SIGSEGV, leave); }},
    {"small_stack", [] { use_runtime(), handle_on_small_stack(); }},
    {"chained", [] { std::signal(SIGSEGV, leave), use_runtime(), install_chain(); }},
    {"chained_twice", [] { use_runtime(), install_chain(), use_runtime(), install_chain(); }},
    {"restored", [] {
       use_runtime();
       const sighandler_t earlier = std::signal(SIGSEGV, leave);
       use_runtime();
       std::signal(SIGSEGV, earlier);
     }}};

// After this any fault ends the process, whatever Foothill has prepared.
void fill_unguarded(const Upload& upload) {
  block_signals();
  std::memset(upload.pinned, 7, kBytes);
}

void read_zeros(const Upload& upload) {
  const int file = open("/dev/zero", O_RDONLY);
  if (read(file, upload.pinned, kBytes) != kBytes) _exit(4);
  close(file);
}

bool uses_host_functions() {
  const Upload upload;
  return upload.sends_what_host_function_leaves(7, [&] { fill_unguarded(upload); }) &&
         upload.sends_what_host_function_leaves(0, [&] { read_zeros(upload); }) &&
         upload.sends_what_host_function_leaves(
             7, [&] { std::thread([&] { fill_unguarded(upload); }).join(); });
}

bool uses_callback() {
  const Upload upload;
  std::memset(upload.pinned, 7, kBytes);
  std::function<void()> function = [&] { read_zeros(upload); };
  aclrtSubscribeReport(pthread_self(), upload.stream);
  aclrtLaunchCallback(Upload::call, &function, ACL_CALLBACK_BLOCK, upload.stream);
  upload.send();
  aclrtProcessReport(-1);
  return upload.device_holds(0);
}

// The thread fills the buffer while the stream is still some way from the function that joins it.
bool waits_for_loader() {
  const Upload upload;
  std::memset(upload.pinned, 7, kBytes);
  std::promise<void> queued;
  std::thread loader([&] { queued.get_future().wait(), read_zeros(upload); });
  std::function<void()> join = [&] { loader.join(); };
  aclrtLaunchHostFunc(upload.stream, Upload::call, &join);
  upload.send();
  queued.set_value();
  return upload.device_holds(0);
}

bool waits_on_other_stream() {
  const Upload first;
  const Upload second;
  aclrtEvent filled = nullptr;
  aclrtCreateEvent(&filled);
  std::promise<void> queued;
  std::function<void()> fill = [&] { queued.get_future().wait(), fill_unguarded(second); };
  aclrtLaunchHostFunc(first.stream, Upload::call, &fill);
  aclrtRecordEvent(filled, first.stream);
  aclrtStreamWaitEvent(second.stream, filled);
  second.send();
  queued.set_value();
  return second.device_holds(7) && aclrtDestroyEvent(filled) == 0;
}

bool recovers_from_own_faults() {
  use_runtime();
  std::signal(SIGSEGV, [](int) { siglongjmp(recovery, 1); });
  auto* page = static_cast<volatile char*>(
      mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  static int faults = 0;
  faults += sigsetjmp(recovery, 1);
  use_runtime();
  if (faults < 3) *page = 1;
  return faults == 3;
}

int overflow_stack(int depth) {
  volatile char frame[1024] = {};
  return depth < 0 ? 0 : overflow_stack(depth + 1) + frame[0];
}

const std::map<std::string, bool (*)()> kActions = {
    {"correct",
     [] {
       return uses_host_functions() && uses_callback() && waits_on_other_stream() &&
              waits_for_loader();
     }},
    {"faulty", misuses_memory},
    {"crash", [] { return crash(), false; }},
    {"overflow", [] { return use_runtime(), overflow_stack(0) == 0; }},
    {"recover", recovers_from_own_faults}};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 3;
  kSettings.at(argv[1])();
  return kActions.at(argv[2])() ? 0 : 5;
}
