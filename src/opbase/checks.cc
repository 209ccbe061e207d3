#include "opbase/checks.h"

#include <algorithm>

namespace foothill {

void check_dtype(const Parameter& parameter, aclDataType dtype) {
  if (!parameter.dtypes.contains(dtype)) {
    throw Error::of_dtype(text("{} has dtype {}, but it must be {}", parameter.name, name_of(dtype),
                               names_of(parameter.dtypes, " or ")));
  }
}

void check_format(const Parameter& parameter, aclFormat format) {
  if (!parameter.formats.contains(format)) {
    refuse("{} has format {}, but it must be {}", parameter.name, name_of(format),
           names_of(parameter.formats, " or "));
  }
}

void check_strides_of_output(const Operand& output) {
  if (output.bytes.size() == 0) return;
  for (int axis = 0; axis < output.rank; ++axis) {
    if (output.dims[axis] > 1 && output.strides[axis] == 0) {
      refuse("{} is {}, but an output may have stride 0 only on an axis of length 1", output.name,
             output.describe());
    }
  }
}

void require_same_dtype(const Operand& operand, const Operand& model) {
  if (operand.dtype != model.dtype) {
    throw Error::of_dtype(text("{} has dtype {}, but it must be {}, that of {}", operand.name,
                               name_of(operand.dtype), name_of(model.dtype), model.name));
  }
}

void require_same_format(const Operand& operand, const Operand& model) {
  if (operand.format != model.format) {
    refuse("{} has format {}, but it must be {}, that of {}", operand.name, name_of(operand.format),
           name_of(model.format), model.name);
  }
}

void require_same_shape(const Operand& operand, const Operand& model) {
  if (!std::ranges::equal(operand.shape(), model.shape())) {
    require_shape(operand, model.shape(), text("that of {}", model.name).c_str());
  }
}

void require_shape(const Operand& operand, std::span<const int64_t> expected, const char* reason) {
  if (!std::ranges::equal(operand.shape(), expected)) {
    refuse("{} has shape {}, but it must be {}, {}", operand.name, list_text(operand.shape()),
           list_text(expected), reason);
  }
}

}  // namespace foothill
