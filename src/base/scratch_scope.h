#pragma once

namespace foothill {

// A large work area (base/scratch.h) goes back to the pool when the thread's outermost scope ends,
// so that idle threads hold little.
class LargeScratchScope {
 public:
  LargeScratchScope();
  ~LargeScratchScope();
  LargeScratchScope(const LargeScratchScope&) = delete;
  LargeScratchScope& operator=(const LargeScratchScope&) = delete;
};

}  // namespace foothill
