#include "loops/elementwise/formula.h"

#include <algorithm>
#include <optional>

#include "base/settings.h"
#include "kernels/convert.h"
#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/loop.h"
#include "loops/promotion.h"
#include "loops/scalars.h"

namespace foothill {
namespace {

static_assert(std::size(kSimdNames) <= kMostTargets);

// The next type that holds every value of `dtype`, or of UINT64 every bit.
aclDataType wider(aclDataType dtype) {
  if (dtype == ACL_BOOL) return ACL_UINT8;
  if (category_of(dtype) == Category::kInteger) {
    return bits_of(dtype) < 32 ? ACL_INT32 : dtype != ACL_INT64 ? ACL_INT64 : ACL_DT_UNDEFINED;
  }
  if (dtype == ACL_FLOAT) return ACL_DOUBLE;
  if (dtype == ACL_COMPLEX64) return ACL_COMPLEX128;
  return computing_type(dtype) != dtype ? computing_type(dtype) : ACL_DT_UNDEFINED;
}

// Null if it has none of that category.
const TypedKernel* narrowest_kernel(const Formula& formula, aclDataType dtype) {
  for (; dtype != ACL_DT_UNDEFINED; dtype = wider(dtype)) {
    const auto found = std::ranges::find(formula.kernels, dtype, &TypedKernel::type);
    if (found != formula.kernels.end()) return &*found;
  }
  return nullptr;
}

bool is_beyond(aclDataType integer_type, const Input& input) {
  return input.tensor() == nullptr && value_of<int64_t>(converted(input.scalar(), integer_type)) !=
                                          value_of<int64_t>(input.scalar());
}

bool is_one_number(const Input& input) {
  return input.tensor() == nullptr || is_one_element(*input.tensor());
}

// Which kernel serves some inputs, and how their values reach it and come back.
class Choice {
 public:
  Choice(const Formula& formula, std::span<const Input> inputs) : formula_(formula) {
    Promotion promotion;
    for (size_t i = 0; i + formula.attributes < inputs.size(); ++i) {
      if (formula.kernels[0].inputs[i] != ACL_BOOL) promotion.add(inputs[i]);
    }
    common_ = promotion.result();
    kernel_ = narrowest_kernel(formula, common_);
    if (category_of(common_) >= Category::kFloat) {
      if (kernel_ == nullptr) throw Error::of_dtype(text("it takes no {}", name_of(common_)));
      // A kernel for 16 bits would round a wider tensor of rank 0.
      if (!formula.compares && std::ranges::any_of(inputs, [&](const Input& input) {
            return input.tensor() != nullptr && input.dtype() != common_;
          })) {
        kernel_ = narrowest_kernel(formula, computing_type(common_));
      }
    } else if (kernel_ == nullptr) {
      kernel_ = narrowest_kernel(formula, common_ = ACL_FLOAT);
    } else if (!formula.compares && std::ranges::any_of(inputs, [&](const Input& input) {
                 return is_beyond(kernel_->type, input);
               })) {
      // A bound of -1 must not become 255.
      kernel_ = narrowest_kernel(formula, ACL_INT64);
    }
    // The kernels for vectors and for integers keep their attributes in registers.
    if (kernel_ != nullptr &&
        !std::ranges::all_of(inputs.last(formula.attributes), is_one_number)) {
      if (category_of(kernel_->type) < Category::kFloat) {
        fail(ACLNN_ERR_INNER, "its formula takes single numbers as attributes");
      }
      if (kernel_->on_float[0] != nullptr) kernel_ = narrowest_kernel(formula, ACL_DOUBLE);
    }
  }

  const TypedKernel& kernel() const { return *kernel_; }

  aclDataType result_type(size_t output) const {
    const aclDataType own = kernel_->outputs[output];
    if (own == kernel_->type) return common_;
    return own == real_type(kernel_->type) ? real_type(common_) : own;
  }

  Pipeline to_output(size_t output, const Operand& operand) const {
    const aclDataType result = result_type(output);
    if (category_of(operand.dtype) < category_of(result)) {
      throw Error::of_dtype(text("{} has dtype {}, which cannot hold the result, a {}",
                                 operand.name, name_of(operand.dtype), name_of(result)));
    }
    // Integers first wrap as their own type does.
    const aclDataType own = kernel_->outputs[output];
    return conversion(own, category_of(result) < Category::kFloat ? result : own, operand.dtype);
  }

  Pipeline from_tensor(size_t input, aclDataType dtype) const {
    const bool rounds = formula_.compares || category_of(common_) < Category::kFloat;
    return conversion(dtype, rounds && is_promoted(input) ? common_ : dtype,
                      kernel_->inputs[input]);
  }

  Scalar from_scalar(size_t input, const Scalar& scalar) const {
    const aclDataType own = kernel_->inputs[input];
    if (category_of(own) != Category::kComplex) require_real("a scalar", scalar, common_);
    return converted(formula_.compares && is_promoted(input) ? converted(scalar, common_) : scalar,
                     own);
  }

 private:
  static Pipeline conversion(aclDataType from, aclDataType by_way_of, aclDataType to) {
    Pipeline pipeline(bits_of(from));
    if (from != by_way_of) append_conversion(pipeline, from, by_way_of);
    if (by_way_of != to) append_conversion(pipeline, by_way_of, to);
    return pipeline;
  }

  bool is_promoted(size_t input) const {
    return input + formula_.attributes < kernel_->inputs.size() &&
           kernel_->inputs[input] != ACL_BOOL;
  }

  const Formula& formula_;
  aclDataType common_;
  const TypedKernel* kernel_;
};

// The formula's kernel for the outputs' 16-bit type, or null if some operand would need converting.
VectorKernel unconverted_kernel(const TypedKernel& kernel, std::span<const Input> inputs,
                                std::span<const Operand* const> outputs) {
  const aclDataType dtype = outputs[0]->dtype;
  if (dtype != ACL_BF16 && dtype != ACL_FLOAT16) return nullptr;
  for (const Operand* output : outputs) {
    if (output->dtype != dtype) return nullptr;
  }
  for (const Input& input : inputs) {
    // A formula of one input may rely on having only 16 bits to keep.
    if (input.dtype() != dtype && (inputs.size() == 1 || !is_one_number(input))) return nullptr;
  }
  const auto& by_target = dtype == ACL_BF16 ? kernel.on_bfloat16 : kernel.on_float16;
  return by_target[static_cast<int>(settings().simd)];
}

// `outputs` have their shapes and types.
FormulaPipeline pipeline_for(const Choice& choice, std::span<const Input> inputs,
                             std::span<const Operand* const> outputs) {
  const TypedKernel& kernel = choice.kernel();
  const auto target = static_cast<int>(settings().simd);
  const VectorKernel narrow = unconverted_kernel(kernel, inputs, outputs);
  const VectorKernel vectors = narrow != nullptr ? narrow : kernel.on_float[target];
  FormulaPipeline pipeline = vectors != nullptr
                                 ? FormulaPipeline(vectors)
                                 : FormulaPipeline(kernel.by_target[target], kernel.streams);
  const bool has_own_kernel = vectors == nullptr && kernel.streams;
  if (has_own_kernel) pipeline.forbid_repeats();
  for (size_t i = 0; i < outputs.size(); ++i) {
    pipeline.add_output(narrow != nullptr ? Pipeline(16) : choice.to_output(i, *outputs[i]));
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    if (input.tensor() == nullptr) {
      const Scalar value = choice.from_scalar(i, input.scalar());
      pipeline.add_scalar(std::span(value.bytes).first(bytes_of(value.dtype)));
    } else if (narrow != nullptr && input.dtype() == outputs[0]->dtype) {
      pipeline.add_input(Pipeline(16));
    } else {
      pipeline.add_input(choice.from_tensor(i, input.dtype()));
    }
  }
  return pipeline;
}

}  // namespace

Work map(const Formula& formula, std::initializer_list<Input> inputs,
         std::initializer_list<Output> outputs) {
  if (inputs.size() != formula.kernels[0].inputs.size() ||
      outputs.size() != formula.kernels[0].outputs.size()) {
    fail(ACLNN_ERR_INNER, "its formula takes another number of inputs or outputs");
  }
  std::array<const Operand*, kMaxRowOperands> tensors;  // The outputs come first.
  size_t count = outputs.size();
  for (const Input& input : inputs) {
    if (input.tensor() != nullptr) tensors[count++] = input.tensor();
  }
  const std::span sources = std::span(tensors).first(count).subspan(outputs.size());
  const auto is_like_first = [&](const Operand* source) {
    return std::ranges::equal(source->shape(), sources[0]->shape());
  };
  const bool broadcasts =
      sources.empty() || !std::ranges::all_of(sources.subspan(1), is_like_first);
  const std::optional<View> shape =
      broadcasts ? std::optional(broadcast_shape(sources)) : std::nullopt;

  const Choice choice(formula, inputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Output& output = outputs.begin()[i];
    const aclDataType dtype = choice.result_type(i);
    tensors[i] = broadcasts
                     ? &output.with_shape(shape->shape(), dtype, "that of the inputs, broadcast")
                     : &output.like(*sources[0], dtype);
  }
  return map_elements(pipeline_for(choice, inputs, std::span(tensors).first(outputs.size())),
                      std::span(tensors).first(count), choice.kernel().nanoseconds);
}

}  // namespace foothill
