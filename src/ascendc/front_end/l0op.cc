#include "aclnn_kernels/l0op.h"

#include <algorithm>

#include "ascendc/front_end/building.h"

namespace l0op {
namespace {

using namespace foothill;
using namespace foothill::ascendc;

// Replaces a size of -1, and fails unless the shape then has as many elements as the view.
View reshaped(const View& view, std::vector<int64_t> shape) {
  const std::string asked = list_text(shape);
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    const int64_t others = contiguous_view(shape, view.dtype, view.format).count();
    *open = others > 0 ? view.count() / others : 0;
  }
  const View result = contiguous_view(shape, view.dtype, view.format);
  if (result.count() != view.count()) {
    refuse("x has shape {}, which cannot become {}", list_text(view.shape()), asked);
  }
  return result;
}

StepValue reshape(StepList& steps, StepValue value, const std::vector<int64_t>& shape) {
  View view = reshaped(value.view, shape);
  if (!value.view.is_contiguous()) value = steps.copy_of(value, value.view.dtype);
  view.offset = value.view.offset;
  return steps.view_of(value.block, view);
}

}  // namespace

const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor) {
  return make_in_steps(executor, "l0op::Contiguous", [&](StepList& steps) {
    const StepValue value = steps.value_of(x, "x");
    return is_flat(value.view) ? x : steps.handle_for(steps.copy_of(value, value.view.dtype));
  });
}

const aclTensor* Cast(const aclTensor* x, op::DataType dtype, aclOpExecutor* executor) {
  return make_in_steps(executor, "l0op::Cast", [&](StepList& steps) {
    const StepValue value = steps.value_of(x, "x");
    const aclDataType wanted = op::ToAclDataType(dtype);
    return value.view.dtype == wanted ? x : steps.handle_for(steps.copy_of(value, wanted));
  });
}

const aclTensor* ViewCopy(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor) {
  return make_in_steps(executor, "l0op::ViewCopy", [&](StepList& steps) {
    StepValue from = steps.value_of(x, "x");
    const StepValue to = steps.value_of(y, "y", true);
    steps.require_writable(to, "y");
    if (from.view.dtype != to.view.dtype) {
      refuse("x has dtype {} and y has {}, but they must be equal: use l0op::Cast first",
             name_of(from.view.dtype), name_of(to.view.dtype));
    }
    if (!std::ranges::equal(from.view.shape(), to.view.shape())) {
      if (from.view.count() != to.view.count() || !to.view.is_contiguous()) {
        refuse("x has shape {}, but y is {}", list_text(from.view.shape()), to.view.describe());
      }
      from = reshape(steps, from, {to.view.shape().begin(), to.view.shape().end()});
    }
    steps.add_copy(from, to);
    return y;
  });
}

const aclTensor* Transpose(const aclTensor* x, const aclIntArray* permutation,
                           aclOpExecutor* executor) {
  return make_in_steps(executor, "l0op::Transpose", [&](StepList& steps) {
    const StepValue value = steps.value_of(x, "x");
    const IntArray axes = *look_up(permutation, "permutation");
    const int rank = value.view.rank;
    StepValue permuted = value;
    std::array<bool, kMaxRank> seen{};
    bool is_valid = std::ssize(axes) == rank;
    for (int i = 0; is_valid && i < rank; ++i) {
      const int64_t axis = axes[i] < 0 ? axes[i] + rank : axes[i];
      is_valid = axis >= 0 && axis < rank && !std::exchange(seen[axis], true);
      if (!is_valid) break;
      permuted.view.dims[i] = value.view.dims[axis];
      permuted.view.strides[i] = value.view.strides[axis];
    }
    if (!is_valid) {
      refuse("permutation is {}, but must name each of the {} axes once", list_text(axes), rank);
    }
    return steps.handle_for(steps.copy_of(permuted, value.view.dtype));
  });
}

const aclTensor* Reshape(const aclTensor* x, const op::Shape& shape, aclOpExecutor* executor) {
  return make_in_steps(executor, "l0op::Reshape", [&](StepList& steps) {
    return steps.handle_for(reshape(steps, steps.value_of(x, "x"), op::ToShapeVector(shape)));
  });
}

const aclTensor* Reshape(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor) {
  return make_in_steps(executor, "l0op::Reshape", [&](StepList& steps) {
    return steps.handle_for(reshape(steps, steps.value_of(x, "x"), *look_up(shape, "shape")));
  });
}

const aclTensor* ReFormat(const aclTensor* x, const op::Format& format, aclOpExecutor* executor) {
  return make_in_steps(executor, "l0op::ReFormat", [&](StepList& steps) {
    StepValue value = steps.value_of(x, "x");
    const op::Format old = op::ToOpFormat(value.view.format);
    if (old != format && (op::IsPrivateFormat(old) || op::IsPrivateFormat(format))) {
      refuse("x has format {}, which cannot become {} without moving data",
             name_of(value.view.format), name_of(op::ToAclFormat(format)));
    }
    value.view.format = op::ToAclFormat(format);
    return steps.handle_for(value);
  });
}

const aclTensor* Fill(const aclTensor* dims, const aclTensor* value, const aclIntArray* shape,
                      aclOpExecutor* executor) {
  return make_in_steps(executor, "l0op::Fill", [&](StepList& steps) {
    const IntArray sizes = *look_up(shape, "shape");
    const StepValue listed = steps.value_of(dims, "dims");
    const void* listed_values = steps.host_values(listed);
    if (listed_values == nullptr) refuse("dims must come from ConvertToTensor");
    IntArray listed_sizes(listed.view.count());
    convert_values(listed_values, listed.view.count(), listed.view.dtype, listed_sizes.data(),
                   ACL_INT64);
    if (listed_sizes != sizes) {
      refuse("dims is {}, but shape is {}", list_text(listed_sizes), list_text(sizes));
    }

    const StepValue element = steps.value_of(value, "value");
    if (element.view.count() != 1) {
      refuse("value has shape {}, but must have one element", list_text(element.view.shape()));
    }
    View repeated = contiguous_view(sizes, element.view.dtype, ACL_FORMAT_ND);
    repeated.strides = {};
    repeated.offset = element.view.offset;
    return steps.handle_for(steps.copy_of({element.block, repeated}, repeated.dtype));
  });
}

}  // namespace l0op
