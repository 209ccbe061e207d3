#pragma once

#include <semaphore.h>

#include <chrono>

namespace foothill {

// Unlike the standard one, it is visible to a ThreadSanitizer that only the program was built with.
class Semaphore {
 public:
  Semaphore() { sem_init(&count_, 0, 0); }
  ~Semaphore() { sem_destroy(&count_); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;

  void post() { sem_post(&count_); }

  void wait() {
    while (sem_wait(&count_) != 0) {  // A signal interrupted it.
    }
  }

  // Spins for that long before it sleeps.
  void wait_eagerly(std::chrono::microseconds time) {
    const auto end = std::chrono::steady_clock::now() + time;
    while (sem_trywait(&count_) != 0) {
      if (std::chrono::steady_clock::now() >= end) return wait();
    }
  }

 private:
  sem_t count_{};
};

}  // namespace foothill
