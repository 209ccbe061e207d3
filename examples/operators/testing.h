// What the projects' tests share: checks, seeded numbers, tensors on the device, and calls of a
// project's operator and of the built-in one that it stands in for.
#ifndef EXAMPLES_OPERATORS_TESTING_H_
#define EXAMPLES_OPERATORS_TESTING_H_

#include <dlfcn.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnn/aclnn_base.h"
#include "foothill/foothill.h"

namespace check {

using Number = long double;  // It holds every float and every int64_t.
using Numbers = std::vector<Number>;
using Shape = std::vector<int64_t>;

// Checks.

inline int failures = 0;
inline std::string currentCase;  // Printed with each failure.
inline const std::string seed = std::getenv("SEED") != nullptr ? std::getenv("SEED") : "1";

inline void Fail(const char* file, int line, const char* what) {
  std::printf("%s:%d: %s [%s] with SEED=%s\n", file, line, what, currentCase.c_str(), seed.c_str());
  ++failures;
}

inline int ExitStatus() { return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE; }

#define EXPECT(...) \
  ((__VA_ARGS__) ? void() : check::Fail(__FILE__, __LINE__, "expected " #__VA_ARGS__))

inline void Require(int status) {
  if (status == 0) return;
  std::printf("status %d: %s [%s] with SEED=%s\n", status, aclGetRecentErrMsg(),
              currentCase.c_str(), seed.c_str());
  std::exit(EXIT_FAILURE);
}

// Whether `holds(actual[i], expected[i], i)` for every i. It prints the first that does not.
template <typename Relation>
bool Everywhere(const Numbers& actual, const Numbers& expected, const Relation& holds) {
  if (actual.size() != expected.size()) return false;
  for (size_t i = 0; i < actual.size(); ++i) {
    if ((std::isnan(actual[i]) && std::isnan(expected[i])) || holds(actual[i], expected[i], i)) {
      continue;
    }
    std::printf("element %zu is %.20Lg, but should be %.20Lg\n", i, actual[i], expected[i]);
    return false;
  }
  return true;
}

// The two zeros differ. Any NaN matches any other.
inline bool Same(const Numbers& actual, const Numbers& expected) {
  return Everywhere(actual, expected, [](Number left, Number right, size_t /*index*/) {
    return left == right && std::signbit(left) == std::signbit(right);
  });
}

// `bound(i)` is the most by which element i may differ.
template <typename Bound>
bool Near(const Numbers& actual, const Numbers& expected, const Bound& bound) {
  return Everywhere(actual, expected, [&](Number left, Number right, size_t index) {
    return left == right || (std::isfinite(right) && std::abs(left - right) <= bound(index));
  });
}

// Types.

struct Type {
  aclDataType id;
  const char* name;
  size_t bytes;
  int digits;  // Of a floating type's significand, and else 0.
};

constexpr Type kFloat = {ACL_FLOAT, "float", 4, 24};
constexpr Type kHalf = {ACL_FLOAT16, "float16", 2, 11};
constexpr Type kBfloat16 = {ACL_BF16, "bfloat16", 2, 8};
constexpr Type kDouble = {ACL_DOUBLE, "double", 8, 53};
constexpr Type kInt8 = {ACL_INT8, "int8", 1, 0};
constexpr Type kUint8 = {ACL_UINT8, "uint8", 1, 0};
constexpr Type kInt16 = {ACL_INT16, "int16", 2, 0};
constexpr Type kInt32 = {ACL_INT32, "int32", 4, 0};
constexpr Type kInt64 = {ACL_INT64, "int64", 8, 0};
constexpr Type kBool = {ACL_BOOL, "bool", 1, 0};
constexpr Type kReals[] = {kFloat, kHalf, kBfloat16};

// The most that one rounding to float changes a value, as a part of it.
constexpr Number kRoundoff = 0x1p-24;

// At least the distance between neighbours of `type` near `value`, float16's subnormals included.
inline Number Spacing(Type type, Number value) {
  return std::ldexp(std::max(std::abs(value), 0x1p-14L), 1 - type.digits);
}

template <typename To, typename From>
To BitCast(From from) {
  To to{};
  std::memcpy(&to, &from, std::min(sizeof(To), sizeof(From)));
  return to;
}

// An element's bits. A value that the type lacks becomes one near it, or for integers wraps.
inline uint64_t Encode(Type type, Number value) {
  if (type.digits == 0) return static_cast<int64_t>(value);
  if (type.id == ACL_DOUBLE) return BitCast<uint64_t>(static_cast<double>(value));
  if (type.id == ACL_FLOAT16) return aclFloatToFloat16(static_cast<float>(value));
  return BitCast<uint32_t>(static_cast<float>(value)) >> (type.id == ACL_BF16 ? 16 : 0);
}

inline Number Decode(Type type, uint64_t bits) {
  if (type.id == ACL_DOUBLE) return BitCast<double>(bits);
  if (type.id == ACL_FLOAT16) return aclFloat16ToFloat(static_cast<aclFloat16>(bits));
  if (type.digits > 0) return BitCast<float>(bits << (type.id == ACL_BF16 ? 16 : 0));
  if (type.id == ACL_UINT8 || type.id == ACL_BOOL) return static_cast<uint8_t>(bits);
  const size_t unused = 64 - 8 * type.bytes;
  return static_cast<int64_t>(bits << unused) >> unused;
}

// Random numbers.

inline std::mt19937_64 generator(std::stoull(seed));

// Both include their bounds.
inline int64_t Integer(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(generator() % (high - low + 1));
}
inline Number Real(Number low, Number high) {
  return low + (high - low) * static_cast<Number>(generator()) / UINT64_MAX;
}

// Mostly from [-2, 2]. One in eight is a zero, an infinity, NaN, or at or just beside `edge`.
inline Number RealAround(Number edge) {
  const Number special[] = {0, INFINITY, NAN, edge, edge * (1 + 0x1p-23), edge * (1 + 0x1p-7)};
  return (Integer(0, 7) > 0 ? Real(0, 2) : special[Integer(0, 5)]) * (Integer(0, 1) * 2 - 1);
}

inline int64_t Count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

template <typename Source>
Numbers Draw(const Shape& shape, const Source& next) {
  Numbers values(Count(shape));
  for (Number& value : values) value = next();
  return values;
}

// Empty, rank 0, around a block and a repeat, rank 8, and ragged at random.
inline std::vector<Shape> AwkwardShapes() {
  return {{0},
          {3, 0, 2},
          {},
          {7},
          {64},
          {5, 13},
          {2, 1, 3, 1, 2, 2, 1, 5},
          {Integer(1, 1000)},
          {Integer(2, 40), Integer(2, 40), Integer(2, 40)}};
}

inline std::string Text(const Shape& shape) {
  std::string text = " [";
  for (const int64_t size : shape) text += (text.size() > 2 ? ", " : "") + std::to_string(size);
  return text + "]";
}

// The device.

inline aclrtStream stream = nullptr;

struct Device {
  Device() {
    Require(aclInit(nullptr));
    Require(aclrtSetDevice(0));
    Require(aclrtCreateStream(&stream));
  }
  ~Device() {
    Require(aclrtDestroyStream(stream));
    Require(aclrtResetDevice(0));
    Require(aclFinalize());
  }
};

// A strided view starts at an offset, has its axes in reverse order, and skips every other element.
enum Layout { kContiguous, kStrided };

// Its memory has no byte to spare, so that the device's rules report any overrun.
class Tensor {
 public:
  Tensor(Type type, const Shape& shape, Layout layout = kContiguous, const Numbers& values = {},
         aclFormat format = ACL_FORMAT_ND)
      : type_(type), shape_(shape), strides_(shape.size()), offset_(layout == kStrided ? 3 : 0) {
    int64_t stride = layout == kStrided ? 2 : 1;
    for (size_t i = 0; i < shape.size(); ++i) {
      const size_t axis = layout == kStrided ? i : shape.size() - 1 - i;
      strides_[axis] = stride;
      stride *= shape[axis];
    }
    const int64_t elements = offset_ + stride;
    bytes_ = elements * type.bytes;
    std::vector<uint8_t> image(bytes_, kUnwritten);
    for (size_t i = 0; i < values.size(); ++i) {
      const uint64_t bits = Encode(type, values[i]);
      std::memcpy(&image[Place(i)], &bits, type.bytes);
    }
    if (bytes_ > 0) {
      Require(aclrtMalloc(&memory_, bytes_, ACL_MEM_MALLOC_HUGE_FIRST));
      Require(aclrtMemcpy(memory_, bytes_, image.data(), bytes_, ACL_MEMCPY_HOST_TO_DEVICE));
    }
    const Shape storage = layout == kStrided ? Shape{elements} : shape;
    handle_ = aclCreateTensor(shape.data(), shape.size(), type.id, strides_.data(), offset_, format,
                              storage.data(), storage.size(), memory_);
  }
  ~Tensor() {
    Require(aclDestroyTensor(handle_));
    if (memory_ != nullptr) Require(aclrtFree(memory_));
  }
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;

  operator aclTensor*() const { return handle_; }

  // It also checks that nothing was written between the view's elements.
  Numbers Read() const {
    std::vector<uint8_t> image(bytes_);
    if (bytes_ > 0) {
      Require(aclrtMemcpy(image.data(), bytes_, memory_, bytes_, ACL_MEMCPY_DEVICE_TO_HOST));
    }
    Numbers values(Count(shape_));
    for (size_t i = 0; i < values.size(); ++i) {
      uint8_t* element = &image[Place(i)];
      uint64_t bits = 0;
      std::memcpy(&bits, element, type_.bytes);
      std::memset(element, kUnwritten, type_.bytes);
      values[i] = Decode(type_, bits);
    }
    EXPECT(image == std::vector<uint8_t>(bytes_, kUnwritten));
    return values;
  }

 private:
  static constexpr uint8_t kUnwritten = 0x5B;

  // In bytes.
  size_t Place(int64_t index) const {
    int64_t place = offset_;
    for (size_t axis = shape_.size(); axis-- > 1; index /= shape_[axis]) {
      place += index % shape_[axis] * strides_[axis];
    }
    return (place + (shape_.empty() ? 0 : index * strides_[0])) * type_.bytes;
  }

  Type type_;
  Shape shape_;
  Shape strides_;
  int64_t offset_;
  size_t bytes_ = 0;
  void* memory_ = nullptr;
  aclTensor* handle_ = nullptr;
};

// Operators.

inline uint64_t lastWorkspaceSize = 0;

// A call makes both phases and waits. It returns the status of the first phase.
template <typename FirstPhase, typename SecondPhase>
struct Operator {
  template <typename... Arguments>
  aclnnStatus operator()(const Arguments&... arguments) const {
    aclOpExecutor* executor = nullptr;
    const aclnnStatus status = plan(arguments..., &lastWorkspaceSize, &executor);
    if (status != 0) return status;
    void* workspace = nullptr;
    if (lastWorkspaceSize > 0) {
      Require(aclrtMalloc(&workspace, lastWorkspaceSize, ACL_MEM_MALLOC_HUGE_FIRST));
    }
    Require(run(workspace, lastWorkspaceSize, executor, stream));
    Require(aclrtSynchronizeStream(stream));
    if (workspace != nullptr) Require(aclrtFree(workspace));
    return 0;
  }

  FirstPhase* plan;
  SecondPhase* run;
};

// It makes sure that the functions are the project's, or a test would compare like with like.
template <typename FirstPhase, typename SecondPhase>
Operator<FirstPhase, SecondPhase> Custom(FirstPhase* plan, SecondPhase* run) noexcept {
  Dl_info library{};
  EXPECT(dladdr(reinterpret_cast<void*>(plan), &library) != 0 &&
         std::strstr(library.dli_fname, "libcust_opapi.so") != nullptr);
  return {plan, run};
}

template <typename FirstPhase, typename SecondPhase>
Operator<FirstPhase, SecondPhase> Builtin(const char* plan, const char* run) noexcept {
  return {reinterpret_cast<FirstPhase*>(foothillGetBuiltinOperator(plan)),
          reinterpret_cast<SecondPhase*>(foothillGetBuiltinOperator(run))};
}

#define CUSTOM(name) check::Custom(name##GetWorkspaceSize, name)
#define BUILTIN(name) \
  check::Builtin<decltype(name##GetWorkspaceSize), decltype(name)>(#name "GetWorkspaceSize", #name)

constexpr aclnnStatus kNullPointer = 161001;
constexpr aclnnStatus kInvalid = 161002;

}  // namespace check

#endif
