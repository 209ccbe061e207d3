// Calls the operator twice as $CALL says, and prints the first element of each row of y.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "../../op_kernel/rows_tiling.h"
#include "acl/acl.h"
#include "aclnn_rows.h"

namespace {

template <class T>
aclTensor* tensor_of(const std::vector<T>& values, aclDataType dtype, void** data) {
  const int64_t length = values.size();
  const int64_t stride = 1;
  const size_t bytes = values.size() * sizeof(T);
  if (bytes > 0) {
    aclrtMalloc(data, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(*data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  }
  return aclCreateTensor(&length, 1, dtype, &stride, 0, ACL_FORMAT_ND, &length, 1, *data);
}

}  // namespace

int main() {
  const std::map<std::string, std::vector<Mode>> calls = {
      {"all", {Mode::kAll}},
      {"return at once", {Mode::kReturnAtOnce}},
      {"empty", {Mode::kReturnAtOnce}},
      {"skip a row", {Mode::kSkipRow}},
      {"in place", {Mode::kSkipRow}},
      {"scatter", {Mode::kScatter}},
      {"add to a row", {Mode::kAddToRow}},
      {"through a pointer", {Mode::kThroughPointer}},
      {"one half", {Mode::kUpperHalf}},
      {"both halves", {Mode::kUpperHalf, Mode::kLowerHalf}},
      {"after free", {Mode::kAfterFree}}};
  const std::string call = std::getenv("CALL");
  const std::vector<Mode>& modes = calls.at(call);
  std::vector<float> values(call == "empty" ? 0 : kRows * kColumns);
  const std::vector<float> zeros = values;
  std::iota(values.begin(), values.end(), 1);

  aclrtStream stream = nullptr;
  if (aclInit(nullptr) != 0 || aclrtSetDevice(0) != 0 || aclrtCreateStream(&stream) != 0) return 1;
  static void* data[4];
  aclTensor* x = tensor_of(values, ACL_FLOAT, &data[0]);
  aclTensor* y = call == "in place" ? x : tensor_of(zeros, ACL_FLOAT, &data[1]);
  aclTensor* index = call == "scatter" ? tensor_of<int32_t>({3}, ACL_INT32, &data[2]) : nullptr;
  aclTensor* spare = call == "all" ? tensor_of(zeros, ACL_FLOAT, &data[3]) : nullptr;
  const std::vector<int64_t> numbers = [&] {
    std::vector<int64_t> all;
    all.reserve(modes.size());
    for (const Mode mode : modes) all.push_back(static_cast<int64_t>(mode));
    return all;
  }();
  for (int run = 0; run < 2; ++run) {
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    if (aclnnRowsGetWorkspaceSize(x, index, numbers.data(), numbers.size(), y, spare, &bytes,
                                  &executor) != 0 ||
        aclnnRows(nullptr, bytes, executor, stream) != 0 || aclrtSynchronizeStream(stream) != 0) {
      std::puts(aclGetRecentErrMsg());
      return 1;
    }
  }

  std::printf("rows:");
  for (size_t first = 0; first < values.size(); first += kColumns) {
    float value = 0;
    const auto* result = static_cast<const float*>(data[y == x ? 0 : 1]);
    aclrtMemcpy(&value, sizeof(value), result + first, sizeof(value), ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf(" %g", value);
  }
  std::puts("");
  return 0;
}
