#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace foothill {

// The kernel's number for this thread. glibc has gettid() only from version 2.30.
inline pid_t kernel_thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

// In a forked child, that is the thread that forked.
inline bool is_main_thread() { return kernel_thread_id() == getpid(); }

}  // namespace foothill
