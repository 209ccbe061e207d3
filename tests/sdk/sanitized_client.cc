// A correct program with threads, host functions, callbacks and large operators, for building with
// ThreadSanitizer. With an argument, two of its host functions race.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_mm.h"

namespace {

constexpr int64_t kSide = 256;
constexpr size_t kCount = kSide * kSide;
constexpr size_t kBytes = kCount * sizeof(float);
constexpr int kThreads = 3;
constexpr int kRounds = 6;

void require(bool holds) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", aclGetRecentErrMsg());
  _exit(1);
}

void require_success(int status) { require(status == 0); }

aclTensor* square_at(void* memory, aclDataType dtype) {
  const int64_t dims[] = {kSide, kSide};
  return aclCreateTensor(dims, 2, dtype, nullptr, 0, ACL_FORMAT_ND, dims, 2, memory);
}

struct Batch {
  int value = 0;
  void* host = nullptr;
  int sightings = 0;
};

void produce(void* argument) {
  const auto& batch = *static_cast<Batch*>(argument);
  std::fill_n(static_cast<float*>(batch.host), kCount, static_cast<float>(batch.value));
}

void consume(void* argument) {
  auto& batch = *static_cast<Batch*>(argument);
  const auto* results = static_cast<int32_t*>(batch.host);
  require(std::count(results, results + kCount, batch.value * batch.value * kSide) == kCount);
  ++batch.sightings;
}

void square_and_cast(void* factors, void* products, aclrtStream stream) {
  aclTensor* factor = square_at(factors, ACL_FLOAT);
  aclTensor* product = square_at(products, ACL_FLOAT);
  aclTensor* whole = square_at(factors, ACL_INT32);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  require_success(aclnnMmGetWorkspaceSize(factor, factor, product, 0, &size, &executor));
  require_success(aclnnMm(nullptr, size, executor, stream));
  require_success(aclnnCastGetWorkspaceSize(product, ACL_INT32, whole, &size, &executor));
  require_success(aclnnCast(nullptr, size, executor, stream));
  for (aclTensor* tensor : {factor, product, whole}) require_success(aclDestroyTensor(tensor));
}

// Each round takes memory that another thread may just have freed.
void run_round(int value, aclrtStream upload, aclrtStream compute) {
  Batch batch{value};
  void* factors = nullptr;
  void* products = nullptr;
  aclrtEvent event = nullptr;
  require_success(aclrtMallocHost(&batch.host, kBytes));
  std::fill_n(static_cast<float*>(batch.host), kCount, 0.0F);
  require_success(aclrtMalloc(&factors, kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
  require_success(aclrtMalloc(&products, kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
  require_success(aclrtCreateEvent(&event));

  require_success(aclrtLaunchHostFunc(upload, produce, &batch));
  require_success(
      aclrtMemcpyAsync(factors, kBytes, batch.host, kBytes, ACL_MEMCPY_HOST_TO_DEVICE, upload));
  require_success(aclrtRecordEvent(event, upload));
  require_success(aclrtStreamWaitEvent(compute, event));
  square_and_cast(factors, products, compute);
  require_success(
      aclrtMemcpyAsync(batch.host, kBytes, factors, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, compute));
  require_success(aclrtLaunchHostFunc(compute, consume, &batch));
  require_success(aclrtLaunchCallback(consume, &batch, ACL_CALLBACK_BLOCK, compute));
  require_success(aclrtRecordEvent(event, compute));
  if (value % 2 == 0) require_success(aclrtSynchronizeStream(compute));
  for (auto status = ACL_EVENT_RECORDED_STATUS_NOT_READY;
       status != ACL_EVENT_RECORDED_STATUS_COMPLETE; usleep(1000)) {
    require_success(aclrtQueryEventStatus(event, &status));
  }
  consume(&batch);
  require(batch.sightings == 3);

  require_success(aclrtDestroyEvent(event));
  require_success(aclrtFree(factors));
  require_success(aclrtFree(products));
  require_success(aclrtFreeHost(batch.host));
}

void run_rounds(pthread_t listener) {
  aclrtStream upload = nullptr;
  aclrtStream compute = nullptr;
  require_success(aclrtSetDevice(0));
  require_success(aclrtCreateStream(&upload));
  require_success(aclrtCreateStream(&compute));
  require_success(aclrtSubscribeReport(listener, compute));
  for (int round = 1; round <= kRounds; ++round) run_round(round, upload, compute);
  require_success(aclrtUnSubscribeReport(listener, compute));
  require_success(aclrtDestroyStream(upload));
  require_success(aclrtDestroyStream(compute));
}

int contested = 0;

// Relaxed atomics order nothing, so both are sure to be running, with no order between them.
void race(void* /*unused*/) {
  static std::atomic<int> arrived = 0;
  static std::atomic<int> finished = 0;
  const int turn = arrived.fetch_add(1, std::memory_order_relaxed);
  while (arrived.load(std::memory_order_relaxed) < 2 ||
         finished.load(std::memory_order_relaxed) < turn) {
    usleep(1000);
  }
  ++contested;
  finished.fetch_add(1, std::memory_order_relaxed);
}

void race_on_two_streams() {
  for (int i = 0; i < 2; ++i) {
    aclrtStream stream = nullptr;
    require_success(aclrtCreateStream(&stream));
    require_success(aclrtLaunchHostFunc(stream, race, nullptr));
  }
  require_success(aclrtSynchronizeDevice());
}

}  // namespace

int main(int count, char** /*words*/) {
  require_success(aclInit(nullptr));
  require_success(aclrtSetDevice(0));
  if (count > 1) race_on_two_streams();

  std::atomic<bool> is_over = false;
  std::thread listener([&] {
    require_success(aclrtSetDevice(0));
    while (!is_over) aclrtProcessReport(10);
  });
  std::vector<std::thread> threads(kThreads);
  for (std::thread& thread : threads) thread = std::thread(run_rounds, listener.native_handle());
  for (std::thread& thread : threads) thread.join();
  is_over = true;
  listener.join();
  require_success(aclFinalize());
}
