#include "python/torch/serve.h"

#include <sys/mman.h>

#include <atomic>
#include <cstring>

#include "base/arithmetic.h"
#include "base/block_pool.h"
#include "base/parallel.h"

namespace foothill::python::torch {
namespace {

bool is_defined(Tensor* tensor) {
  bool defined = false;
  if (tensor != nullptr) abi().is_defined(tensor, &defined);
  return defined;
}

int32_t torch_dtype_of(Tensor* tensor) {
  int32_t dtype = 0;
  abi().dtype(tensor, &dtype);
  return dtype;
}

// A storage can be freed or shrunk under its views, and a wrapper's has a size but no address.
bool lies_in_storage(Tensor* tensor) {
  const Abi& torch = abi();
  int64_t rank = 0;
  int64_t* sizes = nullptr;
  int64_t* strides = nullptr;
  int64_t first = 0;
  torch.rank(tensor, &rank);
  torch.sizes(tensor, &sizes);
  torch.strides(tensor, &strides);
  torch.storage_offset(tensor, &first);
  uint64_t last = first;  // PyTorch has no negative strides, and has checked for overflow.
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (sizes[axis] == 0) return true;
    last += static_cast<uint64_t>(sizes[axis] - 1) * strides[axis];
  }
  const size_t size = torch.element_bytes(torch_dtype_of(tensor));
  int64_t held = 0;
  void* data = nullptr;
  torch.storage_bytes(tensor, &held);
  torch.data_to_read(tensor, &data);
  return (last + 1) * size <= static_cast<uint64_t>(held) &&
         reinterpret_cast<uintptr_t>(data) != first * size;
}

// False if a tensor lacks memory that PyTorch can do without.
bool has_memory(const Route& route, const ArgumentArray& arguments) {
  bool has_all = true;
  for (int i = 0; i < std::ssize(arguments); ++i) {
    if (!is_defined(arguments[i].tensor) || lies_in_storage(arguments[i].tensor)) continue;
    if (i != route.gives_only_shape) {
      throw std::runtime_error(
          text("{}: argument {} has elements that its storage has no memory for", route.aten_name,
               i + 1));
    }
    has_all = false;
  }
  return has_all;
}

// False for a tensor that no route takes.
bool describe(Tensor* tensor, View& view) {
  view.dtype = dtype_of(torch_dtype_of(tensor));
  int64_t rank = 0;
  abi().rank(tensor, &rank);
  if (view.dtype == ACL_DT_UNDEFINED || rank > kMaxRank) return false;
  int64_t* sizes = nullptr;
  int64_t* strides = nullptr;
  abi().sizes(tensor, &sizes);
  abi().strides(tensor, &strides);
  view.rank = static_cast<int>(rank);
  std::copy_n(sizes, rank, view.dims.begin());
  std::copy_n(strides, rank, view.strides.begin());
  return view.count() > 0;
}

// An operator's outputs come last, except for those that work in place, which have no route.
std::span<const Parameter> inputs_of(const OperatorSpec& spec) {
  return {spec.parameters.begin(),
          std::ranges::find(spec.parameters, Access::kWrite, &Parameter::access)};
}

// Valid calls must be turned away here, since a refusal's exception takes microseconds.
bool describe_tensors(std::span<const Parameter> inputs, Request& request) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].kind != ParameterKind::kTensor) continue;
    Tensor* tensor = request.arguments[i].tensor;
    if (inputs[i].optional && !is_defined(tensor)) continue;
    View& view = request.tensors[i];
    if (!is_defined(tensor) || !describe(tensor, view) || !inputs[i].dtypes.contains(view.dtype) ||
        (view.dtype != ACL_INT64 && view.dtype != request.tensors[0].dtype)) {
      return false;
    }
  }
  return true;
}

void give_inputs(std::span<const Parameter> inputs, const Request& request, DirectCall& call) {
  for (int i = 0; i < std::ssize(inputs); ++i) {
    const Argument& argument = request.arguments[i];
    if (inputs[i].kind == ParameterKind::kTensor) {
      if (request.tensors[i].dtype == ACL_DT_UNDEFINED) continue;
      void* data = nullptr;
      abi().data_to_read(argument.tensor, &data);
      call.add_tensor(i, request.tensors[i], data);
    } else if (inputs[i].kind == ParameterKind::kIntArray) {
      // The request outlives the call, so nothing needs to own the array.
      call.binder().set_array(i, {std::shared_ptr<void>(), &argument.integers});
    } else if (inputs[i].kind == ParameterKind::kScalar) {
      call.binder().set_scalar(i, scalar_of(*argument.real));
    } else {
      // A scale that is absent becomes 0, which means the same to our operators.
      call.binder().set_number(i,
                               argument.real ? Number(*argument.real) : Number(argument.integer));
    }
  }
}

View laid_out_as(Verdict verdict, View result, const View& first) {
  if (verdict != Verdict::kLikeFirstArgument) {
    return laid_out(result, verdict == Verdict::kChannelsLast ? kChannelsLastOrder : kRowMajor);
  }
  result.strides = first.strides;
  return result;
}

// Fresh pages cost more than our kernels do, and huge ones far less than small ones.
void ask_for_huge_pages(void* data, size_t bytes) {
  if (bytes < 2 * kHugePageBytes) return;
  const size_t lead = -reinterpret_cast<uintptr_t>(data) % kHugePageBytes;
  madvise(static_cast<std::byte*>(data) + lead, (bytes - lead) / kHugePageBytes * kHugePageBytes,
          MADV_HUGEPAGE);
}

// PyTorch allocates it, because a storage around memory of ours could not be resized.
void* allocate(const Operand& output, int32_t torch_dtype, OwnedTensor& result) {
  Tensor* tensor = nullptr;
  abi().new_tensor(output.rank, output.dims.data(), output.strides.data(), torch_dtype, abi().cpu,
                   -1, &tensor);
  result.reset(tensor);
  void* data = nullptr;
  abi().data_to_write(tensor, &data);
  ask_for_huge_pages(data, output.bytes.size());
  return data;
}

int pytorchs_thread_count() {
  uint32_t threads = 1;
  abi().thread_count(&threads);
  return static_cast<int>(threads);
}

// Each element's sign bit is set if its exponent is all ones, by the carry out of that exponent.
uint64_t non_finite_marks(const std::byte* data, int64_t bytes, uint64_t exponents) {
  const uint64_t lowest_bits = exponents & ~(exponents << 1);
  uint64_t marks = 0;
  int64_t place = 0;
  for (; place + 8 <= bytes; place += 8) {
    marks |= (load_unaligned<uint64_t>(data + place) & exponents) + lowest_bits;
  }
  uint64_t tail = 0;
  std::memcpy(&tail, data + place, bytes - place);
  return (marks | ((tail & exponents) + lowest_bits)) & ~exponents;
}

// It looks at a view's gaps too, which at worst leaves a call to PyTorch.
bool is_surely_finite(const DirectCall& call, const Operand& operand) {
  constexpr double kNanosecondsPerByte = 0.05;
  const int size = bytes_of(operand.dtype);
  const uint64_t exponents = operand.dtype == ACL_FLOAT     ? 0x7F800000'7F800000
                             : operand.dtype == ACL_FLOAT16 ? 0x7C00'7C00'7C00'7C00
                                                            : 0x7F80'7F80'7F80'7F80;
  const std::byte* first = call.data(operand) + operand.bytes.begin;
  std::atomic<uint64_t> marks = 0;
  parallel_for(operand.bytes.size() / size,
               static_cast<double>(operand.bytes.size()) * kNanosecondsPerByte,
               [&](int64_t begin, int64_t end) {
                 marks |= non_finite_marks(first + begin * size, (end - begin) * size, exponents);
               });
  return marks == 0;
}

}  // namespace

bool serve(const Route& route, const OperatorSpec& callee, const ArgumentArray& arguments,
           Results& results) {
  const std::span<const Parameter> inputs = inputs_of(callee);
  Request request{arguments, {}};
  if (!has_memory(route, arguments) || !describe_tensors(inputs, request)) return false;
  const Verdict verdict = route.judge(request);
  if (verdict == Verdict::kLeaveToPyTorch) return false;

  const auto first_output = static_cast<int>(inputs.size());
  const auto end = static_cast<int>(callee.parameters.size());
  try {
    DirectCall call(callee, {.conventions = Conventions::kPyTorch}, end);
    give_inputs(inputs, request, call);
    for (int i = first_output; i < end; ++i) call.binder().add_open_output(i);
    call.plan([&](const View& result) { return laid_out_as(verdict, result, request.tensors[0]); });
    const ThreadCountScope as_many_as_pytorch(pytorchs_thread_count());
    if (route.must_be_finite == MustBeFinite::kInput && !is_surely_finite(call, call.operands()[0]))
      return false;
    const int32_t dtype = torch_dtype_of(arguments[0].tensor);
    const std::span outputs = std::span(call.operands()).last(end - first_output);
    for (size_t i = 0; i < outputs.size(); ++i) {
      call.set_data(outputs[i], allocate(outputs[i], dtype, results[i]));
    }
    call.run();
    return route.must_be_finite != MustBeFinite::kResult || is_surely_finite(call, outputs[0]);
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace foothill::python::torch
