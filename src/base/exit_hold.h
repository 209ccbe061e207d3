// exit() tears down OpenMP's runtime while a stream's worker may still be inside it.
#pragma once

#include "base/export.h"

namespace foothill {

enum class HeldLibrary { kThreads, kOpenMp, kCount };

// While one is granted, exit() waits for it. Once exit() has begun none is granted, and the caller
// must do its work without the library.
class FOOTHILL_API ExitHold {
 public:
  explicit ExitHold(HeldLibrary library);
  ~ExitHold();
  ExitHold(const ExitHold&) = delete;
  ExitHold& operator=(const ExitHold&) = delete;

  bool is_granted() const { return is_granted_; }

 private:
  HeldLibrary library_;
  bool is_granted_;
};

}  // namespace foothill
