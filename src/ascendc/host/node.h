// One use of an operator: what its tiling and inference functions read and write through contexts.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ascendc/host/definition.h"

namespace foothill::detail {

// The tensors that are present, and where each position of the OpDef has its own.
struct NodeTensors {
  void add_position(const std::vector<gert::Tensor>& given);

  std::vector<gert::Tensor> all;
  std::vector<gert::AnchorInstanceInfo> positions;
};

struct Tiling {
  static constexpr size_t kMostWorkspaces = 16;

  gert::TilingData data;
  std::optional<uint32_t> block_dim;
  uint64_t key = 0;
  size_t workspace_sizes[kMostWorkspaces] = {};
  size_t workspace_count = 0;
  bool zero_workspace = false;
  uint32_t local_memory_bytes = 0;
};

// What inference said of one output.
struct Inferred {
  std::optional<gert::Shape> shape;
  std::optional<ge::DataType> dtype;
};

struct Node {
  // Attributes that are absent, or missing at the end, get their defaults. Fails for one that is
  // required or of the wrong type.
  Node(const ascendc::Definition& op, const std::vector<Attribute>& given,
       const fe::PlatFormInfos& chip);

  // These fail with 561002 and 561001, naming the function, its line and what it logged.
  void run_tiling();
  void run_inference();

  const ascendc::Definition& definition;
  NodeTensors inputs;
  NodeTensors outputs;
  gert::RuntimeAttrs attributes;
  fe::PlatFormInfos platform;
  bool deterministic = false;

  std::shared_ptr<void> compile_info;
  std::shared_ptr<Tiling> tiling;
  std::vector<Inferred> inferred;  // One for each of outputs.all.

 private:
  std::vector<std::shared_ptr<const void>> attribute_values_;
};

}  // namespace foothill::detail

namespace foothill::ascendc {

// "InferShape (op_host/add.cpp:12)", or "" without debug information.
std::string function_text(const void* function);

}  // namespace foothill::ascendc
