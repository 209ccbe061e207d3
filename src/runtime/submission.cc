#include "runtime/submission.h"

#include <utility>

#include "runtime/task.h"

namespace foothill {
namespace {

thread_local Submission* running_here = nullptr;

OperandUse use_of(const Operand& operand, const void* address) {
  OperandUse use{operand.name, operand, operand.access, address, {}, 0, {}};
  if (operand.bytes.size() == 0) return use;
  // Only a graph can still use memory that has been freed.
  use.home = find_past_allocation(address, operand.bytes.begin).value_or(Allocation());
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

}  // namespace

Submission::Submission(const Task& task, const CallSite* given_at)
    : kind(task.plan().kind),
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

RunningScope::RunningScope(Submission* running) : outer_(std::exchange(running_here, running)) {}

RunningScope::~RunningScope() { running_here = outer_; }

void tell_host_of_past(const Submission& host_code) {
  host_code.past.tell_host();
  host_code.stream->learn(host_code.position - 1);
  notify(&Observer::on_synchronize, StreamPoint{host_code.stream->stream, host_code.position - 1});
}

void announce_bytes(const std::byte* data, int64_t bytes, Usage use) {
  if (running_here == nullptr) return;
  for (OperandUse& operand : running_here->operand_uses) {
    if (operand.home.id == 0 || !operand.is_only_bound()) continue;
    const int64_t start = offset_in(operand.home, data);
    const int64_t begin = std::max(start, operand.bound.bytes.extent().begin);
    const int64_t end = std::min(start + bytes, operand.bound.bytes.extent().end);
    if (begin < end) operand.announce({begin - operand.offset, end - operand.offset}, use);
  }
}

void announce_view(const std::byte* data, const View& view, Usage use) {
  if (running_here == nullptr) return;
  for (OperandUse& operand : running_here->operand_uses) {
    if (operand.home.id == 0 || !operand.is_only_bound()) continue;
    if (offset_in(operand.home, data) == operand.offset) {
      return operand.announced.push_back({use, Footprint(view, operand.offset)});
    }
  }
}

}  // namespace foothill
