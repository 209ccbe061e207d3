// Calls operators through the public API for tests/support/runner.py.
//
// A request is a line of JSON followed by the bytes of its buffers. So is the reply, but it has
// only the buffers that have changed.
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>
#include <vector>

#include "acl/acl.h"
#include "base/parallel_statistics.h"
#include "foothill/foothill.h"
#include "support/guarded_buffer.h"
#include "support/operator_calls.h"

namespace foothill::test {
namespace {

using nlohmann::json;
using Ints = std::vector<int64_t>;

// In checking mode every buffer must be device memory.
const bool is_checked = std::getenv("FOOTHILL_CHECK") != nullptr;

void check(int status) {
  if (status != 0) throw std::runtime_error(aclGetRecentErrMsg());
}

// Faults on small pages would take most of the time of a large request. It is only advice.
void prefer_huge_pages(void* data, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t page = getpagesize();
  if (size >= kHugePage && std::align(page, page, data, size) != nullptr)
    madvise(data, size / page * page, MADV_HUGEPAGE);
}

class Request {
 public:
  // `sent` keeps the bytes of the request. Its memory serves one request after another.
  Request(const json& request, std::vector<char>& sent) : request_(request), sent_(sent) {
    size_t total = 0;
    for (const json& buffer : request["buffers"]) total += buffer["size"].get<size_t>();
    if (sent.size() < total) sent.resize(total);
    std::cin.read(sent.data(), static_cast<std::streamsize>(total));

    const char* bytes = sent.data();
    for (const json& buffer : request["buffers"]) {
      const size_t size = buffer["size"];
      void* data = nullptr;
      if (buffer["place"] == "device" || is_checked) {
        check(aclrtMalloc(&data, std::max<size_t>(size, 1), ACL_MEM_MALLOC_HUGE_FIRST));
        cleanups_.emplace_back([=] { return aclrtFree(data); });
      } else {
        data = guarded_.emplace_back(size, buffer["place"] == "after guard").data();
        prefer_huge_pages(data, size);
      }
      buffers_.emplace_back(static_cast<char*>(data), size);
      check(aclrtMemcpy(data, size, bytes, size, ACL_MEMCPY_DEFAULT));
      bytes += size;
    }
  }

  void answer(aclrtStream stream) {
    const int64_t shared_before = shared_job_count();
    const int status = call(stream);
    json reply{{"status", status}, {"message", aclGetRecentErrMsg()}};
    reply["threaded"] = shared_job_count() > shared_before;
    reply["shapes"] = status == 0 ? view_shapes() : json::object();
    std::vector<std::span<const char>> changed;
    reply["changed"] = json::array();
    const char* before = sent_.data();
    for (const std::span<char> buffer : buffers_) {
      const std::span<const char> after = readable(buffer);
      const bool differs = !after.empty() && std::memcmp(after.data(), before, after.size()) != 0;
      reply["changed"].push_back(differs);
      if (differs) changed.push_back(after);
      before += after.size();
    }
    std::cout << reply << '\n';
    for (const std::span<const char> bytes : changed)
      std::cout.write(bytes.data(), std::ssize(bytes));
    for (const auto& cleanup : cleanups_) check(cleanup());
    std::cout.flush();
  }

 private:
  // Checking mode keeps the host out of device memory.
  std::span<const char> readable(std::span<char> buffer) {
    if (!is_checked) return buffer;
    std::vector<char>& copy = copies_.emplace_back(buffer.size());
    check(aclrtMemcpy(copy.data(), copy.size(), buffer.data(), copy.size(), ACL_MEMCPY_DEFAULT));
    return copy;
  }

  template <class Handle>
  Value own(const json& argument, Handle* handle, aclnnStatus (*destroy)(const Handle*)) {
    if (handle == nullptr) throw std::runtime_error(aclGetRecentErrMsg());
    if (argument.value("stale", false)) {
      check(destroy(handle));
    } else {
      cleanups_.emplace_back([=] { return destroy(handle); });
    }
    return {.handle = handle};
  }

  aclTensor* tensor_of(const json& argument) {
    if (argument.is_null()) return nullptr;
    const Ints dims = argument["dims"];
    const Ints strides = argument["strides"];
    const Ints storage = argument["storage"];
    void* data = argument["buffer"].is_null() ? nullptr : buffers_.at(argument["buffer"]).data();
    return aclCreateTensor(dims.data(), dims.size(), argument["dtype"], strides.data(),
                           argument["offset"], argument["format"],
                           storage.empty() ? nullptr : storage.data(), storage.size(), data);
  }

  static aclScalar* scalar_of(const json& argument) {
    if (argument.is_null()) return nullptr;
    std::vector<uint8_t> bytes = argument["bytes"];
    return aclCreateScalar(bytes.data(), argument["dtype"]);
  }

  // Of the arguments that the request asks about, by their places.
  json view_shapes() const {
    json shapes = json::object();
    for (const size_t place : request_["shapes_of"]) {
      int64_t* dims = nullptr;
      uint64_t rank = 0;
      check(aclGetViewShape(values_.at(place).as<aclTensor*>(), &dims, &rank));
      const std::unique_ptr<int64_t[]> owner(dims);
      shapes[std::to_string(place)] = Ints(dims, dims + rank);
    }
    return shapes;
  }

  Value value_of(const json& argument) {
    if (argument.is_null()) return {};
    if (argument.contains("dims")) return own(argument, tensor_of(argument), aclDestroyTensor);
    if (argument.contains("members")) {
      std::vector<const aclTensor*> members;
      for (const json& member : argument["members"]) members.push_back(tensor_of(member));
      return own(argument, aclCreateTensorList(members.data(), members.size()),
                 aclDestroyTensorList);
    }
    if (argument.contains("text")) {
      return {.handle = const_cast<char*>(argument["text"].get_ref<const std::string&>().c_str())};
    }
    if (argument.contains("bytes")) return own(argument, scalar_of(argument), aclDestroyScalar);
    if (argument.contains("scalars")) {
      std::vector<const aclScalar*> members;
      for (const json& member : argument["scalars"]) members.push_back(scalar_of(member));
      return own(argument, aclCreateScalarList(members.data(), members.size()),
                 aclDestroyScalarList);
    }
    if (argument.contains("bools")) {
      const size_t size = argument["bools"].size();
      const auto bools = std::make_unique<bool[]>(size);
      for (size_t i = 0; i < size; ++i) bools[i] = argument["bools"][i];
      return own(argument, aclCreateBoolArray(bools.get(), size), aclDestroyBoolArray);
    }
    if (argument.contains("float_bits")) {
      std::vector<float> floats;
      for (const uint32_t bits : argument["float_bits"])
        floats.push_back(std::bit_cast<float>(bits));
      return own(argument, aclCreateFloatArray(floats.data(), floats.size()), aclDestroyFloatArray);
    }
    if (argument.contains("ints")) {
      const Ints ints = argument["ints"];
      return own(argument, aclCreateIntArray(ints.data(), ints.size()), aclDestroyIntArray);
    }
    // JSON has no NaN or infinity, so a double comes as its bits.
    return {.integer = argument["integer"],
            .real = std::bit_cast<double>(argument["real_bits"].get<int64_t>())};
  }

  int call(aclrtStream stream) {
    for (const json& argument : request_["arguments"]) values_.push_back(value_of(argument));
    check(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC,
                                 request_["deterministic"].get<bool>() ? 1 : 0));
    const OperatorCall& call = operator_call(request_["operator"]);
    uint64_t workspace_size = 1;
    aclOpExecutor* executor = nullptr;
    if (const int status = call.plan(values_.data(), &workspace_size, &executor)) return status;
    if (request_["plan_only"]) return aclDestroyAclOpExecutor(executor);
    void* workspace = nullptr;
    if (is_checked && workspace_size > 0) {
      check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
      cleanups_.emplace_back([=] { return aclrtFree(workspace); });
    }
    if (const int status = call.launch(workspace, workspace_size, executor, stream)) return status;
    return aclrtSynchronizeStream(stream);
  }

  const json& request_;
  const std::vector<char>& sent_;
  std::vector<Value> values_;
  std::deque<std::vector<char>> copies_;
  std::deque<GuardedBuffer> guarded_;
  std::vector<std::span<char>> buffers_;
  std::vector<std::function<int()>> cleanups_;
};

void serve() {
  aclrtStream stream = nullptr;
  const char* simd = nullptr;
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&stream));
  check(foothillGetSimdName(&simd));
  std::cout << simd << '\n' << std::flush;
  std::vector<char> sent;
  for (std::string line; std::getline(std::cin, line);)
    Request(json::parse(line), sent).answer(stream);
  check(aclrtDestroyStream(stream));
  check(aclFinalize());
}

}  // namespace
}  // namespace foothill::test

int main() {
  std::ios::sync_with_stdio(false);
  try {
    foothill::test::serve();
  } catch (const std::exception& error) {
    std::cerr << "call_runner: " << error.what() << '\n';
    return 1;
  }
}
