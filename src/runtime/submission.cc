#include "runtime/submission.h"

#include <utility>

#include "runtime/task.h"

namespace foothill {
namespace {

thread_local Submission* running_here = nullptr;

Reach reach_of(const Operand& operand, const void* address) {
  Reach reach{operand.name, operand, operand.access, address, {}, 0, {}};
  if (operand.bytes.size() == 0) return reach;
  // Only a graph can still use memory that has been freed.
  reach.home = find_past_allocation(address, operand.bytes.begin).value_or(Allocation());
  if (reach.home.id != 0) {
    reach.offset = static_cast<const std::byte*>(address) - reach.home.address;
  }
  const bool only_reads = operand.access == Access::kRead || operand.access == Access::kIndex;
  reach.bound = {only_reads ? Usage::kRead : Usage::kWrite,
                 operand.access == Access::kAny
                     ? Footprint(ByteRange{reach.offset + operand.bytes.begin,
                                           reach.offset + operand.bytes.end})
                     : Footprint(operand, reach.offset)};
  return reach;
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
  reaches.reserve(task.plan().operands.size());
  for (const Operand& operand : task.plan().operands) {
    reaches.push_back(reach_of(operand, task.address(operand.slot)));
    reaches.back().is_plain_bytes =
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
  for (Reach& reach : running_here->reaches) {
    if (reach.home.id == 0 || !reach.is_only_bound()) continue;
    const int64_t start = offset_in(reach.home, data);
    const int64_t begin = std::max(start, reach.bound.bytes.extent().begin);
    const int64_t end = std::min(start + bytes, reach.bound.bytes.extent().end);
    if (begin < end) reach.announce({begin - reach.offset, end - reach.offset}, use);
  }
}

void announce_view(const std::byte* data, const View& view, Usage use) {
  if (running_here == nullptr) return;
  for (Reach& reach : running_here->reaches) {
    if (reach.home.id == 0 || !reach.is_only_bound()) continue;
    if (offset_in(reach.home, data) == reach.offset) {
      return reach.announced.push_back({use, Footprint(view, reach.offset)});
    }
  }
}

}  // namespace foothill
