// Ends a thread or a forked child in the way that its argument names. Each way is correct.
#include <acl/acl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

aclrtStream stream;
sem_t gate;
sem_t arrived;

void require(bool holds) {
  if (!holds) std::abort();
}

void close_gate() {
  const auto wait = [](void*) { sem_wait(&gate); };
  require(aclrtLaunchHostFunc(stream, wait, nullptr) == ACL_SUCCESS);
}

pthread_t start_thread(void* (*body)(void*)) {
  pthread_t thread{};
  require(pthread_create(&thread, nullptr, body, nullptr) == 0);
  return thread;
}

void require_cancelled(pthread_t thread) {
  void* result = nullptr;
  require(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

// The callback posts `arrived`.
void cancel_subscriber(aclrtCallback callback) {
  const pthread_t thread = start_thread([](void*) -> void* {
    while (true) aclrtProcessReport(-1);
  });
  require(aclrtSubscribeReport(thread, stream) == ACL_SUCCESS);
  require(aclrtLaunchCallback(callback, nullptr, ACL_CALLBACK_BLOCK, stream) == ACL_SUCCESS);
  sem_wait(&arrived);
  pthread_cancel(thread);
  require_cancelled(thread);
}

void cancel_waiter() {
  close_gate();
  const pthread_t thread = start_thread([](void*) -> void* {
    pthread_cancel(pthread_self());
    require(aclrtSynchronizeStreamWithTimeout(stream, 1) == ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    sem_post(&gate);
    require(aclrtSynchronizeStream(stream) == ACL_SUCCESS);
    sem_post(&arrived);
    pthread_testcancel();
    return nullptr;
  });
  require_cancelled(thread);
  require(sem_trywait(&arrived) == 0);
}

void exit_child() {
  void* memory = nullptr;
  require(aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
  require(aclrtMemsetAsync(memory, 64, 0, 64, stream) == ACL_SUCCESS);
  if (fork() == 0) std::exit(0);
  int status = -1;
  wait(&status);
  require(status == 0 && aclrtSynchronizeStream(stream) == ACL_SUCCESS);
  require(aclrtFree(memory) == ACL_SUCCESS);
}

}  // namespace

int main(int /*count*/, char** words) {
  sem_init(&gate, 0, 0);
  sem_init(&arrived, 0, 0);
  require(aclInit(nullptr) == ACL_SUCCESS && aclrtSetDevice(0) == ACL_SUCCESS);
  require(aclrtCreateStream(&stream) == ACL_SUCCESS);
  const std::string_view way = words[1];
  if (way == "subscriber") cancel_subscriber([](void*) { sem_post(&arrived); });
  if (way == "callback") {
    cancel_subscriber([](void*) {
      sem_post(&arrived);
      pause();
    });
  }
  if (way == "waiter") cancel_waiter();
  if (way == "child") exit_child();
  require(aclrtSynchronizeStream(stream) == ACL_SUCCESS);
  require(aclrtDestroyStream(stream) == ACL_SUCCESS);
  require(aclrtResetDevice(0) == ACL_SUCCESS && aclFinalize() == ACL_SUCCESS);
  std::puts("done");
}
