#include "runtime/submission.h"

#include <unordered_map>
#include <utility>

#include "base/view_index.h"
#include "runtime/task.h"

namespace foothill {
namespace {

thread_local Submission* running_here = nullptr;

OperandUse use_of(const Operand& operand, const void* address) {
  OperandUse use{operand.name, operand, operand.access, address, {}, 0, {}};
  if (operand.bytes.size() == 0) return use;
  // Only a graph can still use memory that has been freed.
  use.home = find_home(address, operand.bytes).value_or(Allocation());
  if (use.home.id != 0) {
    use.offset = static_cast<const std::byte*>(address) - use.home.address;
  }
  const bool only_reads = operand.access == Access::kRead || operand.access == Access::kIndex;
  use.bound = {
      only_reads ? Usage::kRead : Usage::kWrite,
      operand.access == Access::kAny
          ? Footprint(ByteRange{use.offset + operand.bytes.begin, use.offset + operand.bytes.end})
          : Footprint(operand, use.offset)};
  return use;
}

int64_t offset_in(const Allocation& home, const std::byte* data) {
  return static_cast<int64_t>(reinterpret_cast<uintptr_t>(data) -
                              reinterpret_cast<uintptr_t>(home.data));
}

// Finds the operands that a task announces by their data. A kernel may have thousands.
struct OperandsByData {
  explicit OperandsByData(const Submission& task) {
    std::vector<ViewIndex::Item> items;
    for (size_t slot = 0; slot < task.operand_uses.size(); ++slot) {
      const OperandUse& operand = task.operand_uses[slot];
      if (operand.home.id == 0 || !operand.is_only_bound()) continue;
      items.push_back({Stripes::of_range(operand.home.data, operand.bound.bytes.extent()), slot});
      first_at.try_emplace(operand.home.data + operand.offset, slot);
    }
    by_extent = ViewIndex(std::move(items));
  }

  ViewIndex by_extent;
  std::unordered_map<const std::byte*, size_t> first_at;
};

// Made when the running task first needs it, and deleted by RunningScope. It is no unique_ptr
// because tasks also run at exit, when a thread's own objects are gone.
thread_local const OperandsByData* operands_here = nullptr;

const OperandsByData& running_operands() {
  if (operands_here == nullptr) operands_here = new OperandsByData(*running_here);
  return *operands_here;
}

Submission* exchange_running(Submission* running) {
  delete std::exchange(operands_here, nullptr);
  return std::exchange(running_here, running);
}

}  // namespace

Submission::Submission(const Task& task, const CallSite* given_at)
    : kind(task.plan().kind),
      is_replayed(given_at != nullptr),
      site(given_at != nullptr ? given_at : current_call_site()),
      thread(pthread_self()) {
  operand_uses.reserve(task.plan().operands.size());
  for (const Operand& operand : task.plan().operands) {
    operand_uses.push_back(use_of(operand, task.address(operand.slot)));
    operand_uses.back().is_plain_bytes =
        kind != TaskKind::kOperator || operand.format == ACL_FORMAT_UNDEFINED;
  }
}

Submission* running_submission() { return running_here; }

RunningScope::RunningScope(Submission* running) : outer_(exchange_running(running)) {}

RunningScope::~RunningScope() { exchange_running(outer_); }

void tell_host_of_past(const Submission& host_code) {
  host_code.past.tell_host();
  host_code.stream->learn(host_code.position - 1);
  notify(&Observer::on_synchronize, StreamPoint{host_code.stream->stream, host_code.position - 1});
}

void announce_bytes(const std::byte* data, int64_t bytes, Usage use) {
  if (running_here == nullptr) return;
  running_operands().by_extent.for_each_near(Stripes::of_range(data, {0, bytes}), [&](size_t slot) {
    OperandUse& operand = running_here->operand_uses[slot];
    const int64_t start = offset_in(operand.home, data);
    const int64_t begin = std::max(start, operand.bound.bytes.extent().begin);
    const int64_t end = std::min(start + bytes, operand.bound.bytes.extent().end);
    if (begin < end) operand.announce({begin - operand.offset, end - operand.offset}, use);
    return true;
  });
}

void announce_view(const std::byte* data, const View& view, Usage use) {
  if (running_here == nullptr) return;
  const auto found = running_operands().first_at.find(data);
  if (found == running_operands().first_at.end()) return;
  OperandUse& operand = running_here->operand_uses[found->second];
  operand.announced.push_back({use, Footprint(view, operand.offset)});
}

}  // namespace foothill
