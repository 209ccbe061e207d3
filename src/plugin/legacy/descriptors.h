// What the legacy single-operator interface (aclop) is given.
#pragma once

#include <cstdint>
#include <vector>

#include "acl/acl_base.h"

namespace foothill::legacy {

struct TensorDescriptor {
  aclDataType dtype;
  std::vector<int64_t> dims;
  aclFormat format;
  aclFormat storage_format;
};

struct DataBuffer {
  void* address;
  size_t size;
};

}  // namespace foothill::legacy
