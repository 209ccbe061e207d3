#include "opbase/steps.h"

#include <algorithm>
#include <atomic>

#include "base/arithmetic.h"
#include "base/block_pool.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/scratch.h"
#include "opbase/descriptors.h"
#include "runtime/task.h"

namespace foothill {
namespace {

constexpr int kPool = -1;
constexpr int64_t kMostBytes = int64_t{1} << 60;

// A step may be made of steps itself, so temporaries are numbered across all plans.
int new_slot() {
  static std::atomic<uint32_t> made{0};
  return -1 - static_cast<int>(made.fetch_add(1, std::memory_order_relaxed) & INT32_MAX);
}

class PooledBlock {
 public:
  explicit PooledBlock(int64_t bytes) : block_(bytes > 0 ? take_block(bytes, true) : Block()) {}
  ~PooledBlock() {
    if (block_.address != nullptr) return_block(block_);
  }
  PooledBlock(const PooledBlock&) = delete;
  PooledBlock& operator=(const PooledBlock&) = delete;

  std::byte* data() const { return block_.address; }

 private:
  Block block_;
};

}  // namespace

Operand Steps::temporary(std::span<const int64_t> shape, aclDataType dtype) {
  const View view = contiguous_view(shape, dtype);
  const ByteRange extent = *view.extent();
  return {view, "a temporary", Access::kWrite, temporary_bytes(extent.end), extent};
}

void Steps::release(const Operand& temporary) { in_slot(temporary.slot).end_step = steps_.size(); }

int Steps::temporary_bytes(int64_t bytes) {
  temporaries_.push_back({new_slot(), bytes, steps_.size()});
  return temporaries_.back().slot;
}

void Steps::grow(int slot, int64_t bytes) {
  Temporary& temporary = in_slot(slot);
  temporary.bytes = std::max(temporary.bytes, bytes);
}

Steps::Temporary& Steps::in_slot(int slot) {
  return *std::ranges::find(temporaries_, slot, &Temporary::slot);
}

// Each goes to the lowest place that no temporary of the same steps has.
std::vector<Steps::Temporary> Steps::laid_out() const {
  std::vector<Temporary> placed;  // By offset.
  for (Temporary next : temporaries_) {
    for (const Temporary& other : placed) {
      if (other.end_step <= next.first_step) continue;
      if (next.offset + next.bytes <= other.offset) break;
      next.offset =
          std::max(next.offset, round_up<int64_t>(other.offset + other.bytes, kCacheLineBytes));
    }
    if (next.bytes > kMostBytes - next.offset) refuse("the size of the temporaries overflows");
    placed.insert(std::ranges::upper_bound(placed, next.offset, {}, &Temporary::offset), next);
  }
  return placed;
}

int64_t Steps::bytes() const {
  int64_t end = 0;
  for (const Temporary& placed : laid_out()) end = std::max(end, placed.offset + placed.bytes);
  return end;
}

Work Steps::finish() {
  // Broadcasting can make them far larger than any argument, and filling them would end the
  // process.
  if (const auto needed = static_cast<uint64_t>(bytes()); needed > physical_memory_bytes()) {
    refuse("its temporaries need {} bytes, but the host has only {}", needed,
           physical_memory_bytes());
  }
  return finish_in(kPool);
}

Work Steps::finish_in(int workspace_slot) {
  Work work = in_turn(std::move(steps_));
  if (temporaries_.empty()) return work;
  work.run = [run = std::move(work.run), temporaries = laid_out(), bytes = bytes(),
              workspace_slot](const Task& task) {
    const bool is_pooled = workspace_slot == kPool;
    const PooledBlock block(is_pooled ? bytes : 0);
    std::byte* memory = is_pooled || bytes == 0 ? block.data() : task.data(workspace_slot);
    std::vector<Task::Temporaries::Slot> slots;
    slots.reserve(temporaries.size());
    for (const Temporary& placed : temporaries) {
      slots.push_back({placed.slot, memory + placed.offset});
    }
    const Task::Temporaries lent(task, std::move(slots));
    run(task);
  };
  return work;
}

Work in_turn(std::vector<Work> steps) {
  Work work;
  for (const Work& step : steps) {
    work.nanoseconds += step.nanoseconds;
    work.gives_shapes = work.gives_shapes || step.gives_shapes;
  }
  work.run = [steps = std::move(steps)](const Task& task) {
    for (const Work& step : steps) step.run(task);
  };
  return work;
}

Work in_turn(int64_t count, double nanoseconds, std::function<Work(int64_t)> plan_step) {
  return {.nanoseconds = nanoseconds,
          .run = [count, plan = std::move(plan_step)](const Task& task) {
            for (int64_t i = 0; i < count; ++i) plan(i).run(task);
          }};
}

View contiguous_view(std::span<const int64_t> shape, aclDataType dtype, aclFormat format) {
  if (shape.size() > kMaxRank || std::ranges::any_of(shape, [](int64_t dim) { return dim < 0; })) {
    refuse("the shape is {}, but it may have at most {} axes and no negative size",
           list_text(shape), kMaxRank);
  }
  View view{.dtype = dtype, .format = format, .rank = static_cast<int>(shape.size())};
  std::ranges::copy(shape, view.dims.begin());
  std::ranges::copy(contiguous_strides({shape.begin(), shape.end()}), view.strides.begin());
  if (bits_of(dtype) == 0) refuse("the tensor has dtype {}, which is no number", name_of(dtype));
  if (!view.extent()) refuse("the tensor is {}, whose size overflows", view.describe());
  return view;
}

}  // namespace foothill
