#include "runtime/graph.h"

#include <algorithm>

#include "base/fork.h"
#include "runtime/memory.h"
#include "runtime/virtual_memory.h"

namespace foothill {
namespace {

std::atomic<bool> has_had_graphs{false};

std::vector<std::weak_ptr<Graph>>& all_graphs() {
  static auto& graphs = *new std::vector<std::weak_ptr<Graph>>;
  return graphs;
}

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

std::shared_ptr<const Graph::Node> Graph::node_for(Task task, bool is_host_function) {
  task.remember_call_site();
  auto node = std::make_shared<Node>(Node{std::move(task), is_host_function});
  for (const Operand& operand : node->task.plan().operands) {
    const auto home = find_allocation(node->task.address(operand.slot), operand.bytes.begin);
    if (home) node->allocations.push_back(home->id);
  }
  return node;
}

std::shared_ptr<Graph> Graph::create() {
  auto graph = std::make_shared<Graph>();
  const std::lock_guard lock(captures_mutex());
  std::erase_if(all_graphs(), [](const auto& other) { return other.expired(); });
  all_graphs().push_back(graph);
  has_had_graphs = true;
  return graph;
}

void Graph::keep_for_graphs(uint64_t allocation, const std::shared_ptr<void>& memory) {
  if (!has_had_graphs) return;
  const std::lock_guard lock(captures_mutex());
  const auto uses_it = [&](const auto& node) {
    return std::ranges::count(node->allocations, allocation) > 0;
  };
  for (const std::weak_ptr<Graph>& weak : all_graphs()) {
    const std::shared_ptr<Graph> graph = weak.lock();
    if (graph && std::ranges::any_of(graph->nodes(), uses_it)) graph->kept_.push_back(memory);
  }
}

Graph::Nodes& Graph::nodes_to_change() {
  if (is_complete) nodes_ = std::make_shared<Nodes>(*nodes_);
  return *nodes_;
}

void Graph::add(std::shared_ptr<const Node> node) { nodes_to_change().push_back(std::move(node)); }

void Graph::replace(size_t first, const Graph& others) {
  kept_.insert(kept_.end(), others.kept_.begin(), others.kept_.end());
  std::ranges::copy(others.nodes(), nodes_to_change().begin() + first);
  unmappings_checked_ = 0;
}

void Graph::launch_on(Stream& stream) {
  struct Launch {
    std::shared_ptr<Nodes> nodes;
    std::vector<std::shared_ptr<void>> kept;
  };
  std::unique_lock lock(captures_mutex());
  if (!is_complete) fail(ACL_ERROR_RT_MODEL_CAPTURED, "modelRI is still being captured");
  const auto launch = std::make_shared<Launch>(Launch{nodes_, kept_});
  lock.unlock();
  stream.require_not_recording("launch a graph");
  if (const uint64_t unmappings = count_of_unmappings(); unmappings != unmappings_checked_) {
    for (const auto& node : *launch->nodes) require_mapped(node->task);
    unmappings_checked_ = unmappings;
  }
  struct Keeper {
    const std::shared_ptr<Launch>& launch;
    ~Keeper() { keep_for_queued_work(launch); }
  } const keeper{launch};
  for (const auto& node : *launch->nodes) {
    node->is_host_function ? stream.launch_host_function(node->task.repeated())
                           : stream.launch(node->task.repeated());
  }
}

HandleTable<Graph>& graph_handles() {
  static auto& table = *new HandleTable<Graph>(HandleKind::kGraph, "aclmdlRI");
  return table;
}

}  // namespace foothill
