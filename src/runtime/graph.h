// Tasks that have been recorded, to be launched again and again. Any thread may use a graph.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/handle_table.h"
#include "runtime/stream.h"

namespace foothill {

// Guards all graphs and captures. No task runs under it.
std::mutex& captures_mutex();

class Graph {
 public:
  struct Node {
    Task task;  // It never runs: its repeats do.
    bool is_host_function;
    std::vector<std::shared_ptr<const void>> claims = {};  // On the allocations that it uses.
  };
  using Nodes = std::vector<std::shared_ptr<const Node>>;

  static std::shared_ptr<const Node> node_for(Task task, bool is_host_function);

  // These three need captures_mutex(). Launches under way keep the nodes that they had.
  const Nodes& nodes() const { return nodes_; }
  void add(std::shared_ptr<const Node> node);
  void replace(size_t first, const Graph& others);

  // In the order of their capture, which keeps the order of each stream and event.
  void launch_on(Stream& stream);

  // These need captures_mutex() too.
  void* handle = nullptr;
  bool is_complete = false;
  std::vector<void*> task_groups;  // Their handles, which end with the graph's.

 private:
  Nodes nodes_;
  std::shared_ptr<const Nodes> launched_;  // A copy for launches to share, until the next change.
  size_t new_bytes_ =
      0;  // What nodes have copied since the last launch, which the next one counts.
  std::atomic<uint64_t> unmappings_checked_{0};
};

HandleTable<Graph>& graph_handles();

}  // namespace foothill
