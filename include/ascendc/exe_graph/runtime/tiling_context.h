// What a tiling function is given. infer_shape_context.h says how tensors are numbered.
#pragma once

#include <type_traits>

#include "exe_graph/runtime/infer_shape_context.h"
#include "platform/platform_infos_def.h"
#include "securec.h"

#pragma GCC visibility push(default)
namespace gert {

// The bytes that the kernel's last parameter points to. They start as zeros. Going beyond the
// capacity ends the tiling function, and the call fails with a message.
class TilingData {
 public:
  static constexpr size_t kCapacity = size_t{32} << 10;

  size_t GetCapacity() const { return kCapacity; }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size);
  void* GetData() { return bytes_; }
  const void* GetData() const { return bytes_; }

  template <class T>
  ge::graphStatus Append(const T* values, size_t count) {
    static_assert(std::is_trivially_copyable_v<T>, "tiling data must be plain bytes");
    const size_t start = size_;
    SetDataSize(start + count * sizeof(T));
    __builtin_memcpy(bytes_ + start, values, count * sizeof(T));
    return ge::GRAPH_SUCCESS;
  }
  template <class T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

 private:
  size_t size_ = 0;
  alignas(64) unsigned char bytes_[kCapacity] = {};
};

class TilingContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  const StorageShape* GetInputShape(size_t index) const { return shape_of(GetInputTensor(index)); }
  const StorageShape* GetDynamicInputShape(size_t position, size_t index) const {
    return shape_of(GetDynamicInputTensor(position, index));
  }
  const StorageShape* GetRequiredInputShape(size_t position) const {
    return GetDynamicInputShape(position, 0);
  }
  const StorageShape* GetOptionalInputShape(size_t position) const {
    return GetDynamicInputShape(position, 0);
  }
  const StorageShape* GetOutputShape(size_t index) const;

  fe::PlatFormInfos* GetPlatformInfo() const;
  // 1 if ACL_OPT_DETERMINISTIC is on.
  int32_t GetDeterministic() const;

  // What the TilingParse function filled in. Null if no type was registered.
  const void* GetCompileInfo() const;
  template <class T>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(GetCompileInfo());
  }

  ge::graphStatus SetBlockDim(uint32_t block_dim);
  uint32_t GetBlockDim() const;
  ge::graphStatus SetTilingKey(uint64_t key);
  uint64_t GetTilingKey() const;

  // Makes room for `count` sizes, at most 16. The kernel gets one workspace of their sum.
  size_t* GetWorkspaceSizes(size_t count);
  size_t GetWorkspaceNum() const;

  TilingData* GetRawTilingData();
  // Also sets the size.
  template <class T>
  T* GetTilingData() {
    GetRawTilingData()->SetDataSize(sizeof(T));
    return static_cast<T*>(GetRawTilingData()->GetData());
  }

  // 1 asks for all cores to start together, as simulated cores always do.
  ge::graphStatus SetScheduleMode(uint32_t mode);
  // The workspace then starts as zeros.
  ge::graphStatus SetNeedAtomic(bool needed);
  // The most Unified Buffer that the kernel may use.
  ge::graphStatus SetLocalMemorySize(uint32_t bytes);

 private:
  static const StorageShape* shape_of(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetShape() : nullptr;
  }
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  fe::PlatFormInfos* GetPlatformInfo() const;
  template <class T>
  T* GetCompiledInfo() {
    return static_cast<T*>(compile_info());
  }

 private:
  void* compile_info();
};

}  // namespace gert
#pragma GCC visibility pop
