#pragma once

#include <semaphore.h>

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

  bool try_wait() { return sem_trywait(&count_) == 0; }

 private:
  sem_t count_{};
};

}  // namespace foothill
