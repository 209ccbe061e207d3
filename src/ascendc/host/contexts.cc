// The contexts are views of a Node. A misuse throws, which ends the author's function.
#include <cstring>

#include "ascendc/host/node.h"
#include "base/error.h"
#include "register/tilingdata_base.h"

namespace foothill::detail {

void save_tiling(const char* name, const void* data, size_t bytes, void* to, size_t capacity) {
  require_not_null(to, "the buffer given to SaveToBuffer");
  if (bytes > capacity) {
    refuse("the tiling data {} is too large: it has {} bytes, but there is room for {}", name,
           bytes, capacity);
  }
  std::memcpy(to, data, bytes);
}

}  // namespace foothill::detail

void AscendC::tiling::TCubeTiling::SaveToBuffer(void* data, size_t capacity) const {
  foothill::detail::save_tiling("TCubeTiling", this, sizeof(*this), data, capacity);
}

namespace gert {
namespace {

template <class T>
const T* entry(const std::vector<T>& list, size_t index) {
  return index < list.size() ? &list[index] : nullptr;
}

}  // namespace

const char* ExtendedKernelContext::GetNodeType() const { return node_->definition.type.c_str(); }

const RuntimeAttrs* ExtendedKernelContext::GetAttrs() const { return &node_->attributes; }

size_t ExtendedKernelContext::GetComputeNodeInputNum() const { return node_->inputs.all.size(); }

size_t ExtendedKernelContext::GetComputeNodeOutputNum() const { return node_->outputs.all.size(); }

const AnchorInstanceInfo* ExtendedKernelContext::GetIrInputInstanceInfo(size_t position) const {
  return entry(node_->inputs.positions, position);
}

const AnchorInstanceInfo* ExtendedKernelContext::GetIrOutputInstanceInfo(size_t position) const {
  return entry(node_->outputs.positions, position);
}

const Tensor* ExtendedKernelContext::GetInputTensor(size_t index) const {
  return entry(node_->inputs.all, index);
}

const Tensor* ExtendedKernelContext::GetDynamicInputTensor(size_t position, size_t index) const {
  const AnchorInstanceInfo* place = GetIrInputInstanceInfo(position);
  if (place == nullptr || index >= place->GetInstanceNum()) return nullptr;
  return GetInputTensor(place->GetInstanceStart() + index);
}

const CompileTimeTensorDesc* ExtendedKernelContext::GetOutputDesc(size_t index) const {
  return entry(node_->outputs.all, index);
}

Shape* InferShapeContext::GetOutputShape(size_t index) {
  if (index >= node_->inferred.size()) return nullptr;
  std::optional<Shape>& shape = node_->inferred[index].shape;
  return shape ? &*shape : &shape.emplace();
}

ge::DataType InferDataTypeContext::GetOutputDataType(size_t index) const {
  if (index >= node_->inferred.size()) return ge::DT_UNDEFINED;
  return node_->inferred[index].dtype.value_or(node_->outputs.all[index].GetDataType());
}

ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType dtype) {
  if (index >= node_->inferred.size()) return ge::GRAPH_FAILED;
  node_->inferred[index].dtype = dtype;
  return ge::GRAPH_SUCCESS;
}

void TilingData::SetDataSize(size_t size) {
  if (size > kCapacity) {
    foothill::refuse("the tiling data is too large: it has {} bytes, but there is room for {}",
                     size, kCapacity);
  }
  size_ = size;
}

const StorageShape* TilingContext::GetOutputShape(size_t index) const {
  return shape_of(entry(node_->outputs.all, index));
}

fe::PlatFormInfos* TilingContext::GetPlatformInfo() const { return &node_->platform; }

int32_t TilingContext::GetDeterministic() const { return node_->deterministic ? 1 : 0; }

const void* TilingContext::GetCompileInfo() const { return node_->compile_info.get(); }

ge::graphStatus TilingContext::SetBlockDim(uint32_t block_dim) {
  node_->tiling->block_dim = block_dim;
  return ge::GRAPH_SUCCESS;
}

uint32_t TilingContext::GetBlockDim() const { return node_->tiling->block_dim.value_or(0); }

ge::graphStatus TilingContext::SetTilingKey(uint64_t key) {
  node_->tiling->key = key;
  return ge::GRAPH_SUCCESS;
}

uint64_t TilingContext::GetTilingKey() const { return node_->tiling->key; }

size_t* TilingContext::GetWorkspaceSizes(size_t count) {
  constexpr size_t kMost = foothill::detail::Tiling::kMostWorkspaces;
  if (count > kMost) {
    foothill::refuse("GetWorkspaceSizes is given {}, but there is room for {}", count, kMost);
  }
  node_->tiling->workspace_count = count;
  return node_->tiling->workspace_sizes;
}

size_t TilingContext::GetWorkspaceNum() const { return node_->tiling->workspace_count; }

TilingData* TilingContext::GetRawTilingData() { return &node_->tiling->data; }

ge::graphStatus TilingContext::SetScheduleMode(uint32_t mode) {
  if (mode > 1) foothill::refuse("SetScheduleMode is given {}, but takes 0 or 1", mode);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilingContext::SetNeedAtomic(bool needed) {
  node_->tiling->zero_workspace = needed;
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilingContext::SetLocalMemorySize(uint32_t bytes) {
  node_->tiling->local_memory_bytes = bytes;
  return ge::GRAPH_SUCCESS;
}

fe::PlatFormInfos* TilingParseContext::GetPlatformInfo() const { return &node_->platform; }

void* TilingParseContext::compile_info() {
  if (!node_->compile_info) {
    foothill::refuse("GetCompiledInfo needs its type registered, as in OP_ADD({}, CompileInfo)",
                     GetNodeType());
  }
  return node_->compile_info.get();
}

}  // namespace gert
