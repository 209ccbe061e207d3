// oneDNN's results depend on its thread count. So each of our threads calls it with a count of one,
// on tiles whose bounds follow from the shape alone.
#include "loops/matrix/onednn.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/arithmetic.h"
#include "base/exit_hold.h"
#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "base/settings.h"
#include "base/thread_room.h"
#include "kernels/all_finite.h"
#include "loops/matrix/batches.h"

namespace foothill {
namespace {

constexpr int64_t kLongestTileSide = 512;
constexpr int64_t kShortestSide = 1024;
constexpr int64_t kLeastDepth = 256;

// It crashes if there is room for its code but none for the kernels that it generates.
constexpr uint64_t kRoomToLoad = uint64_t{256} << 20;

// The thread count that an OpenMP runtime keeps for the calling thread.
struct ThreadCount {
  int (*get)() = nullptr;
  void (*set)(int) = nullptr;
};

// What versions 2 and 3 have in common.
struct Library {
  int (*sgemm)(char turn_a, char turn_b, int64_t m, int64_t n, int64_t k, float alpha,
               const float* a, int64_t a_pitch, const float* b, int64_t b_pitch, float beta,
               float* c, int64_t c_pitch) = nullptr;
  // It uses the runtime that it is linked with, unless the process had another when it was loaded.
  ThreadCount linked;
  ThreadCount of_process;
};

// While it lives, this thread's calls of oneDNN use no other.
class OneThreadScope {
 public:
  explicit OneThreadScope(const Library& library)
      : library_(library), linked_(library.linked.get()), of_process_(library.of_process.get()) {
    library.linked.set(1);
    library.of_process.set(1);
  }
  ~OneThreadScope() {
    library_.linked.set(linked_);
    library_.of_process.set(of_process_);
  }
  OneThreadScope(const OneThreadScope&) = delete;
  OneThreadScope& operator=(const OneThreadScope&) = delete;

 private:
  const Library& library_;
  int linked_;
  int of_process_;
};

template <class Function>
bool find(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

bool find(void* library, ThreadCount& count) {
  return find(library, "omp_get_max_threads", count.get) &&
         find(library, "omp_set_num_threads", count.set);
}

// oneDNN sets itself up in its first product, and only after that can an exit() on any thread
// wait for it. So that product is made while planning, and never by a stream's worker.
bool warm_up(const Library& library) {
  constexpr int64_t kSide = 64;
  const std::vector<float> factor(kSide * kSide);
  std::vector<float> product(factor.size());
  const OneThreadScope one_thread(library);
  return library.sgemm('N', 'N', kSide, kSide, kSide, 1, factor.data(), kSide, factor.data(), kSide,
                       0, product.data(), kSide) == 0;
}

Library load() {
  const ExitHold hold(HeldLibrary::kOneDnn);
  if (!hold.is_granted() || unused_address_space() < kRoomToLoad) return {};
  struct Version {
    int major, minor, patch;
    const char* hash;
    unsigned cpu_runtime;
  };
  constexpr unsigned kOpenMp = 2;
  for (const char* name : {"libdnnl.so.3", "libdnnl.so.2"}) {
    void* loaded = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    Library found;
    const Version* (*version)() = nullptr;
    if (loaded != nullptr && find(loaded, "dnnl_version", version) &&
        version()->cpu_runtime == kOpenMp && find(loaded, "dnnl_sgemm", found.sgemm) &&
        find(loaded, found.linked) && find(RTLD_DEFAULT, found.of_process) && warm_up(found)) {
      return found;
    }
  }
  return {};
}

// Null if it cannot be used. Loading is slow enough for another thread to fork meanwhile. That
// child has half a library and nobody to finish it, so it goes without.
const Library* loaded_library() {
  static std::atomic<pid_t> loading_process = 0;
  static std::atomic<bool> has_tried = false;
  if (!has_tried) {
    pid_t first = 0;
    if (!loading_process.compare_exchange_strong(first, getpid()) && first != getpid()) {
      return nullptr;
    }
  }
  static const Library library = load();
  has_tried = true;
  return library.sgemm != nullptr ? &library : nullptr;
}

// Only its x86 kernels have been measured, and FOOTHILL_SIMD cannot restrict them.
bool suits_the_processor() {
#ifdef __x86_64__
  return settings().simd == best_simd() && best_simd() != Simd::kScalar;
#else
  return false;
#endif
}

// A batch of matrices. `fits` says whether BLAS can take their type and strides.
struct Matrices {
  explicit Matrices(const Operand& operand)
      : slot(operand.slot),
        offset(operand.offset),
        batches(batch_axes(operand)),
        row_stride(operand.strides[operand.rank - 2]),
        column_stride(operand.strides[operand.rank - 1]),
        fits(operand.dtype == ACL_FLOAT &&
             ((column_stride == 1 && row_stride >= operand.dims[operand.rank - 1]) ||
              (row_stride == 1 && column_stride >= operand.dims[operand.rank - 2]))) {}

  char turn() const { return column_stride == 1 ? 'N' : 'T'; }
  int64_t pitch() const { return std::max(row_stride, column_stride); }
  bool is_aligned(const Task& task) const {
    return reinterpret_cast<uintptr_t>(task.data(slot)) % alignof(float) == 0;
  }
  float* at(const Task& task, int64_t batch, int64_t row, int64_t column) const {
    return reinterpret_cast<float*>(task.data(slot)) + offset + batches.offset_of(batch) +
           row * row_stride + column * column_stride;
  }

  // For rows of adjacent elements.
  bool is_finite(const Task& task, int64_t rows, int64_t columns) const {
    for (int64_t row = 0; row < batches.count() * rows; ++row) {
      if (!all_finite(at(task, row / rows, row % rows, 0), columns)) return false;
    }
    return true;
  }

  int slot;
  int64_t offset;
  Axes batches;
  int64_t row_stride;
  int64_t column_stride;
  bool fits;
};

}  // namespace

bool suits_onednn(const Operand& left, const Operand& right, const Operand& out) {
  const int64_t shortest = std::min(out.dims[out.rank - 2], out.dims[out.rank - 1]);
  if (shortest < kShortestSide || left.dims[left.rank - 1] < kLeastDepth || out.count() == 0) {
    return false;
  }
  const Matrices c(out);
  return Matrices(left).fits && Matrices(right).fits && c.fits && c.column_stride == 1 &&
         suits_the_processor();
}

Work preferring_onednn(Work own, const Operand& left, const Operand& right, const Operand& out) {
  if (!suits_onednn(left, right, out)) return own;
  const Library* const library = loaded_library();
  if (library == nullptr) return own;
  const int64_t rows = out.dims[out.rank - 2];
  const int64_t columns = out.dims[out.rank - 1];
  const int64_t depth = left.dims[left.rank - 1];
  const Matrices a(left);
  const Matrices b(right);
  const Matrices c(out);

  own.run = [=, nanoseconds = own.nanoseconds, fallback = std::move(own.run)](const Task& task) {
    const ExitHold hold(HeldLibrary::kOneDnn);
    if (!hold.is_granted() || !a.is_aligned(task) || !b.is_aligned(task) || !c.is_aligned(task)) {
      return fallback(task);
    }
    const int64_t down = ceil_div(rows, kLongestTileSide);
    const int64_t across = ceil_div(columns, kLongestTileSide);
    const int64_t height = ceil_div(rows, down);
    const int64_t width = ceil_div(columns, across);
    std::atomic<bool> has_overflowed = false;
    parallel_for(c.batches.count() * down * across, nanoseconds, [&](int64_t begin, int64_t end) {
      const OverflowWatch watch;
      const OneThreadScope one_thread(*library);
      int status = 0;
      for (int64_t i = begin; i < end && status == 0; ++i) {
        const int64_t batch = i / across / down;
        const int64_t row = i / across % down * height;
        const int64_t column = i % across * width;
        status = library->sgemm(a.turn(), b.turn(), std::min(height, rows - row),
                                std::min(width, columns - column), depth, 1,
                                a.at(task, batch, row, 0), a.pitch(), b.at(task, batch, 0, column),
                                b.pitch(), 0, c.at(task, batch, row, column), c.pitch());
      }
      if (status != 0)
        fail(ACLNN_ERR_RUNTIME_ERROR, "oneDNN's sgemm failed with status {}", status);
      if (watch.has_overflowed()) has_overflowed = true;
    });
    if (has_overflowed && !c.is_finite(task, rows, columns)) fallback(task);
  };
  return own;
}

}  // namespace foothill
