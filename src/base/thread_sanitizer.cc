#include "base/thread_sanitizer.h"

#include <cstdlib>

// Its runtime defines these. Without it they are null.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* address);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* address);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesBegin(const char*, int);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesEnd(const char*, int);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace foothill {
namespace {

#if defined(__SANITIZE_THREAD__)
constexpr bool kIsSanitisedBuild = true;
#elif defined(__has_feature)
constexpr bool kIsSanitisedBuild = __has_feature(thread_sanitizer);
#else
constexpr bool kIsSanitisedBuild = false;
#endif

char imagined_lock;
thread_local int own_code_depth = 0;

bool must_hide_own_code() { return !kIsSanitisedBuild && has_thread_sanitizer(); }

// The annotations for writes cover reads too.
void set_own_code_depth(int depth) {
  if (own_code_depth == 0 && depth > 0) {
    __tsan_release(&imagined_lock);
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  } else if (own_code_depth > 0 && depth == 0) {
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    __tsan_acquire(&imagined_lock);
  }
  own_code_depth = depth;
}

// It fails a process whose last thread still hides its accesses, as after exit() in a kernel.
[[maybe_unused]] const bool exit_leaves_own_code =
    must_hide_own_code() && std::atexit([] { set_own_code_depth(0); }) == 0;

}  // namespace

bool has_thread_sanitizer() { return &__tsan_acquire != nullptr; }

void enter_own_code() noexcept {
  if (must_hide_own_code()) set_own_code_depth(own_code_depth + 1);
}

void leave_own_code() noexcept {
  if (must_hide_own_code()) set_own_code_depth(own_code_depth - 1);
}

ClientCodeScope::ClientCodeScope() : depth_(own_code_depth) { set_own_code_depth(0); }

ClientCodeScope::~ClientCodeScope() { set_own_code_depth(depth_); }

}  // namespace foothill
