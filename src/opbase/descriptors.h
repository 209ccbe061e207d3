// What the descriptor handles stand for.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "aclnn/acl_meta.h"
#include "base/view.h"
#include "opbase/axis_list.h"
#include "opbase/values.h"
#include "runtime/handle_table.h"

namespace foothill {

// It may describe what no operator accepts (nine axes, strings): the operator then says why.
struct FOOTHILL_API TensorDescriptor {
  AxisList dims;
  AxisList strides;
  AxisList storage_dims;  // Only kept to be read back. Clients get it wrong.
  View view;              // Has no axes if there are too many.
  std::optional<ByteRange> extent;
  std::atomic<void*> address{nullptr};
  std::shared_ptr<void> front_end_state;  // What aclTensor's members return references to.

  // Makes `view` and `extent` follow `dims` and `strides`.
  void update_view();
};

FOOTHILL_API std::vector<int64_t> contiguous_strides(std::span<const int64_t> dims);

// The table for each of the C types.
FOOTHILL_API HandleTable<TensorDescriptor>& table_of(const aclTensor* type);
FOOTHILL_API HandleTable<Scalar>& table_of(const aclScalar* type);
FOOTHILL_API HandleTable<IntArray>& table_of(const aclIntArray* type);
FOOTHILL_API HandleTable<FloatArray>& table_of(const aclFloatArray* type);
FOOTHILL_API HandleTable<BoolArray>& table_of(const aclBoolArray* type);
FOOTHILL_API HandleTable<std::vector<const aclTensor*>>& table_of(const aclTensorList* type);
FOOTHILL_API HandleTable<std::vector<const aclScalar*>>& table_of(const aclScalarList* type);

template <class Handle>
auto look_up(const Handle* handle, const char* name) {
  return table_of(handle).get(handle, name);
}

}  // namespace foothill
