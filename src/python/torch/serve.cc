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

// One of our operator's parameters that is no result.
struct Input {
  int place;
  const Parameter& parameter;
  const Argument& argument;
  View& view;
};

void for_each_input(const OperatorSpec& callee, Request& request,
                    FunctionRef<void(const Input&)> visit) {
  for (int place = 0, theirs = 0; place < std::ssize(callee.parameters); ++place) {
    if (callee.parameters[place].access == Access::kWrite) continue;
    visit({place, callee.parameters[place], request.arguments[theirs], request.tensors[theirs]});
    ++theirs;
  }
}

// Valid calls must be turned away here, since a refusal's exception takes microseconds.
bool describe_tensor(const Input& input, const View& first) {
  const auto& [place, parameter, argument, view] = input;
  if (parameter.kind != ParameterKind::kTensor) return true;
  if (!is_defined(argument.tensor)) return parameter.optional;
  return describe(argument.tensor, view) && parameter.dtypes.contains(view.dtype) &&
         (parameter.dtypes.contains(ACL_FLOAT)
              ? view.dtype == first.dtype && view.dtype != ACL_INT64
              : view.dtype == ACL_INT64);
}

void give(const Input& input, DirectCall& call) {
  const auto& [place, parameter, argument, view] = input;
  const IntArray& integers = argument.integers;
  if (parameter.kind == ParameterKind::kTensor) {
    if (view.dtype == ACL_DT_UNDEFINED) return;
    void* data = nullptr;
    (parameter.access == Access::kUpdate ? abi().data_to_write : abi().data_to_read)(
        argument.tensor, &data);
    call.add_tensor(place, view, data);
  } else if (parameter.kind == ParameterKind::kIntArray) {
    // The request outlives the call, so nothing needs to own the array.
    call.binder().set_array(place, {std::shared_ptr<void>(), &integers});
  } else if (parameter.kind == ParameterKind::kBoolArray) {
    call.binder().set_array(place, std::make_shared<BoolArray>(integers.begin(), integers.end()));
  } else if (parameter.kind == ParameterKind::kScalar) {
    call.binder().set_scalar(place, scalar_of(*argument.real));
  } else {
    // A scale or a divisor that is absent becomes 0, which means the same to our operators.
    call.binder().set_number(place,
                             argument.real ? Number(*argument.real) : Number(argument.integer));
  }
}

View laid_out_as(Verdict verdict, View result, const View& first) {
  if (verdict != Verdict::kLikeFirstArgument) {
    const bool has_channels_last = verdict == Verdict::kChannelsLast && result.rank == 4;
    return laid_out(result, has_channels_last ? kChannelsLastOrder : kRowMajor);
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
  Request request{arguments, {}};
  bool is_taken = has_memory(route, arguments);
  for_each_input(callee, request, [&](const Input& input) {
    is_taken = is_taken && describe_tensor(input, request.tensors[0]);
  });
  const Verdict verdict = is_taken ? route.judge(request) : Verdict::kLeaveToPyTorch;
  if (verdict == Verdict::kLeaveToPyTorch) return false;

  try {
    DirectCall call(callee, {.conventions = Conventions::kPyTorch}, callee.parameters.size());
    for_each_input(callee, request, [&](const Input& input) { give(input, call); });
    const size_t first_output = call.operands().size();
    for (int place = 0; place < std::ssize(callee.parameters); ++place) {
      if (callee.parameters[place].access == Access::kWrite) call.binder().add_open_output(place);
    }
    call.plan([&](const View& result) { return laid_out_as(verdict, result, request.tensors[0]); });
    const ThreadCountScope as_many_as_pytorch(pytorchs_thread_count());
    if (route.must_be_finite == MustBeFinite::kInput && !is_surely_finite(call, call.operands()[0]))
      return false;
    const int32_t dtype = torch_dtype_of(arguments[0].tensor);
    const std::span outputs = std::span(call.operands()).subspan(first_output);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].dtype == ACL_DT_UNDEFINED) {  // A gradient that was not asked for.
        results[i] = undefined_tensor();
      } else {
        call.set_data(
            outputs[i],
            allocate(outputs[i], outputs[i].dtype == ACL_INT64 ? abi().int64 : dtype, results[i]));
      }
    }
    call.run();
    return route.must_be_finite != MustBeFinite::kResult || is_surely_finite(call, outputs[0]);
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace foothill::python::torch
