#include "runtime/graph.h"

#include <algorithm>
#include <utility>

#include "base/fork.h"
#include "runtime/graph_memory.h"
#include "runtime/memory.h"
#include "runtime/virtual_memory.h"

namespace foothill {
namespace {

// Other memory is kept for the graph, but unmapped addresses lead nowhere.
void require_mapped(const Task& task) {
  for (const Operand& operand : task.plan().operands) {
    void* address = task.address(operand.slot);
    const std::optional<Allocation> home = find_past_allocation(address, operand.bytes.begin);
    try {
      if (home && home->is_reservation) resolve(operand.name, address, operand.bytes);
    } catch (const Error& error) {
      throw error.within(text("the graph's {}", task.plan().name));
    }
  }
}

}  // namespace

std::mutex& captures_mutex() {
  static ForkSafe<std::mutex> mutex(LockRank::kCaptures);
  return mutex;
}
[[maybe_unused]] static const auto& captures_mutex_at_load = captures_mutex();

std::shared_ptr<const Graph::Node> Graph::node_for(Task task, bool is_host_function) {
  task.remember_call_site();
  auto node = std::make_shared<Node>(Node{std::move(task), is_host_function});
  for (const Operand& operand : node->task.plan().operands) {
    const auto home = find_allocation(node->task.address(operand.slot), operand.bytes.begin);
    if (home) node->claims.push_back(claim_for_graph(home->id));
  }
  return node;
}

void Graph::add(std::shared_ptr<const Node> node) {
  new_bytes_ += nodes_.emplace_back(std::move(node))->task.copied_bytes();
}

void Graph::replace(size_t first, const Graph& others) {
  std::ranges::copy(others.nodes_, nodes_.begin() + first);
  launched_.reset();
  new_bytes_ += others.new_bytes_;
  unmappings_checked_ = 0;
}

void Graph::launch_on(Stream& stream) {
  std::unique_lock lock(captures_mutex());
  if (!is_complete) fail(ACL_ERROR_RT_MODEL_CAPTURED, "modelRI is still being captured");
  if (!launched_) launched_ = std::make_shared<const Nodes>(nodes_);
  const std::shared_ptr<const Nodes> nodes = launched_;
  const size_t new_bytes = std::exchange(new_bytes_, 0);
  lock.unlock();
  stream.require_not_recording("launch a graph");
  if (const uint64_t unmappings = count_of_unmappings(); unmappings != unmappings_checked_) {
    for (const auto& node : *nodes) require_mapped(node->task);
    unmappings_checked_ = unmappings;
  }
  if (new_bytes > 0) stream.make_room_for(new_bytes);
  struct Keeper {
    Stream& stream;
    const std::shared_ptr<const Nodes>& nodes;
    size_t bytes;
    ~Keeper() { stream.keep_for_queued_work(nodes, bytes); }
  } const keeper{stream, nodes, new_bytes};
  for (const auto& node : *nodes) {
    node->is_host_function ? stream.launch_host_function(node->task.repeated())
                           : stream.launch(node->task.repeated());
  }
}

HandleTable<Graph>& graph_handles() {
  static auto& table = *new HandleTable<Graph>(HandleKind::kGraph, "aclmdlRI");
  return table;
}
[[maybe_unused]] static const auto& graph_handles_at_load = graph_handles();

}  // namespace foothill
