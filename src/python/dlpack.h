// The layout of what a DLPack capsule points to. Debian 12's own header predates version 1.
#pragma once

#include <cstdint>

namespace foothill::dlpack {

constexpr int32_t kCpu = 1;
constexpr int32_t kPinnedCpu = 3;
constexpr uint64_t kReadOnly = 1;
constexpr uint64_t kIsCopied = 2;

enum class Code : uint8_t {
  kInt = 0,
  kUInt = 1,
  kFloat = 2,
  kBFloat = 4,
  kComplex = 5,
  kBool = 6,
  kFloat8E4M3FN = 10,
  kFloat8E5M2 = 12,
  kFloat8E8M0 = 14,
};

// A capsule named "dltensor" points to a struct that starts with this.
struct Tensor {
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t rank;
  Code code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t* shape;
  const int64_t* strides;  // Null for a contiguous tensor.
  uint64_t byte_offset;
};

// In a capsule named "dltensor_versioned".
struct VersionedTensor {
  uint32_t major;
  uint32_t minor;
  void* owner;
  void (*deleter)(VersionedTensor*);
  uint64_t flags;
  Tensor tensor;
};

}  // namespace foothill::dlpack
