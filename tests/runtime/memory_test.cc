#include <numeric>
#include <set>

#include "support/session.h"

namespace foothill::test {
namespace {

using Memory = Session;
using Bytes = std::vector<uint8_t>;

constexpr aclrtMemMallocPolicy kPolicy = ACL_MEM_MALLOC_HUGE_FIRST;
constexpr aclrtMemcpyKind kAny = ACL_MEMCPY_DEFAULT;
constexpr size_t kMiB = 1 << 20;
const aclError kInvalid = ACL_ERROR_INVALID_PARAM;

aclrtPtrAttributes attributes_of(const void* pointer) {
  aclrtPtrAttributes attributes{};
  EXPECT_OK(aclrtPointerGetAttributes(pointer, &attributes));
  return attributes;
}

TEST_F(Memory, EachDeviceHasItsOwnLimit) {
  restart_with({{"FOOTHILL_MEMORY", "8M"}, {"FOOTHILL_DEVICES", "2"}});
  void* first = nullptr;
  void* second = nullptr;
  size_t free = 0;
  size_t total = 0;
  EXPECT_OK(aclrtMalloc(&first, 5 * kMiB, kPolicy));
  EXPECT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  EXPECT_EQ(free, 3 * kMiB);
  EXPECT_EQ(total, 8 * kMiB);
  EXPECT_TRUE(refused(aclrtMalloc(&second, 4 * kMiB, kPolicy), ACL_ERROR_RT_MEMORY_ALLOCATION,
                      {"aclrtMalloc", "4194304", "3145728"}));
  EXPECT_TRUE(refused(aclrtMalloc(&second, SIZE_MAX, kPolicy), ACL_ERROR_RT_MEMORY_ALLOCATION));
  EXPECT_TRUE(refused(aclrtMallocHost(&second, SIZE_MAX), ACL_ERROR_RT_MEMORY_ALLOCATION));
  EXPECT_EQ(second, nullptr);

  EXPECT_OK(aclrtSetDevice(1));
  EXPECT_OK(aclrtMallocCached(&second, 8 * kMiB, kPolicy));
  EXPECT_EQ(attributes_of(second).location.id, 1);
  EXPECT_OK(aclrtFree(second));
  EXPECT_OK(aclrtFree(first));
  EXPECT_OK(aclrtSetDevice(0));
  EXPECT_OK(aclrtMallocAlign32(&first, 8 * kMiB, kPolicy));
  EXPECT_OK(aclrtFree(first));
}

TEST_F(Memory, BadRequestsAreRefused) {
  void* pointer = nullptr;
  size_t size = 0;
  EXPECT_TRUE(refused(aclrtMalloc(&pointer, 0, kPolicy), kInvalid, {"size is 0"}));
  EXPECT_TRUE(refused(aclrtMalloc(&pointer, 8, static_cast<aclrtMemMallocPolicy>(8)), kInvalid,
                      {"policy"}));
  EXPECT_TRUE(refused(aclrtGetMemInfo(static_cast<aclrtMemAttr>(12), &size, &size), kInvalid,
                      {"attr is 12"}));
}

TEST_F(Memory, PointersAreClassified) {
  void* pinned = nullptr;
  void* small_pages = nullptr;
  EXPECT_OK(aclrtMallocHost(&pinned, 100));
  EXPECT_OK(aclrtMalloc(&small_pages, 4 * kMiB,
                        static_cast<aclrtMemMallocPolicy>(ACL_MEM_MALLOC_NORMAL_ONLY |
                                                          ACL_MEM_TYPE_HIGH_BAND_WIDTH)));
  const auto device = on_device(Bytes(4 * kMiB));
  EXPECT_EQ(attributes_of(pinned).location.type, ACL_MEM_LOCATION_TYPE_HOST);
  EXPECT_EQ(attributes_of(&device.back()).location.type, ACL_MEM_LOCATION_TYPE_DEVICE);
  EXPECT_EQ(attributes_of(Bytes(8).data()).location.type, ACL_MEM_LOCATION_TYPE_UNREGISTERED);
  EXPECT_EQ(attributes_of(device.data()).pageSize, 2 * kMiB);
  EXPECT_EQ(attributes_of(small_pages).pageSize, getpagesize());
  EXPECT_EQ(reinterpret_cast<uintptr_t>(pinned) % 512, 0);
  EXPECT_OK(aclrtFreeHost(pinned));
  EXPECT_OK(aclrtFree(small_pages));
}

TEST_F(Memory, BadFreesAndFreedPointersAreRefused) {
  for (const size_t size : {size_t{64}, 600 * kMiB}) {
    void* pointer = nullptr;
    int local = 0;
    EXPECT_OK(aclrtMalloc(&pointer, size, kPolicy));
    EXPECT_TRUE(refused(aclrtFree(nullptr), kInvalid, {"devPtr is null"}));
    EXPECT_TRUE(refused(aclrtFree(&local), kInvalid, {"did not allocate"}));
    EXPECT_TRUE(refused(aclrtFree(static_cast<char*>(pointer) + 8), kInvalid, {"8 bytes into"}));
    EXPECT_TRUE(refused(aclrtFreeHost(pointer), kInvalid, {"device memory"}));
    EXPECT_OK(aclrtFree(pointer));
    EXPECT_TRUE(refused(aclrtFree(pointer), kInvalid, {"aclrtFree", "already been freed"}));
    EXPECT_TRUE(refused(aclrtMemcpy(&local, 4, pointer, 4, kAny), kInvalid, {"src", "freed"}));
  }
}

TEST_F(Memory, AFreeWaitsForQueuedWorkWithoutBlocking) {
  void* doomed = nullptr;
  EXPECT_OK(aclrtMalloc(&doomed, 4, kPolicy));
  *static_cast<float*>(doomed) = 5;
  const auto out = on_device({0.0F});
  Gate gate(stream);
  launch_shrink({static_cast<float*>(doomed), 1}, out, stream);
  EXPECT_OK(aclrtFree(doomed));
  EXPECT_NE(on_device({-9.0F}).data(), doomed);
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(out[0], 4);
  EXPECT_EQ(on_device({0.0F}).data(), doomed);
}

TEST_F(Memory, ACopyOrFillPastAnAllocationWritesNothing) {
  const auto device = on_device(Bytes(10, 1));
  Bytes host(32, 2);
  EXPECT_TRUE(refused(aclrtMemcpy(device.data(), 32, host.data(), 11, kAny), kInvalid,
                      {"aclrtMemcpy", "dst", "[0, 11)", "10 bytes"}));
  EXPECT_TRUE(refused(aclrtMemcpyAsync(host.data(), 32, &device[4], 7, kAny, stream), kInvalid,
                      {"src", "[4, 11)"}));
  EXPECT_TRUE(refused(aclrtMemcpy(device.data(), 4, host.data(), 5, kAny), kInvalid,
                      {"count is 5", "destMax"}));
  EXPECT_TRUE(refused(aclrtMemcpy(device.data(), SIZE_MAX, host.data(), SIZE_MAX, kAny), kInvalid));
  EXPECT_TRUE(refused(aclrtMemcpy(device.data(), 4, nullptr, 4, kAny), kInvalid, {"src is null"}));
  EXPECT_TRUE(
      refused(aclrtMemcpy(device.data(), 4, host.data(), 4, static_cast<aclrtMemcpyKind>(8)),
              kInvalid, {"kind is 8"}));
  EXPECT_TRUE(
      refused(aclrtMemcpy2d(device.data(), 4, host.data(), 4, 3, 3, kAny), kInvalid, {"[0, 11)"}));
  EXPECT_TRUE(refused(aclrtMemcpy2d(device.data(), 2, host.data(), 4, 3, 1, kAny), kInvalid,
                      {"width is 3"}));
  EXPECT_TRUE(refused(aclrtMemset(device.data(), 32, 0, 11), kInvalid, {"[0, 11)"}));
  EXPECT_TRUE(refused(aclrtMemsetAsync(device.data(), 4, 0, 5, stream), kInvalid, {"maxCount"}));
  EXPECT_OK(aclrtMemcpy(nullptr, 0, nullptr, 0, kAny));
  EXPECT_EQ(copy_of(device), Bytes(10, 1));
  EXPECT_EQ(host, Bytes(32, 2));
}

TEST_F(Memory, TheAddressJustPastAnAllocationIsStillItsOwn) {
  void* device = nullptr;
  void* pinned = nullptr;
  EXPECT_OK(aclrtMallocAlign32(&device, 4096, kPolicy));
  EXPECT_OK(aclrtMallocHost(&pinned, 4096));
  for (void* start : {device, pinned}) {
    EXPECT_TRUE(refused(aclrtMemset(static_cast<char*>(start) + 4096, 8, 0, 8), kInvalid,
                        {"[4096, 4104)"}));
  }
  EXPECT_OK(aclrtFree(device));
  EXPECT_OK(aclrtFreeHost(pinned));
}

TEST_F(Memory, AllocatingRunsQueuedWorkBeforeOutgrowingTheDevice) {
  restart_with({{"FOOTHILL_MEMORY", "64M"}});
  std::set<void*> blocks;
  for (int round = 0; round < 10; ++round) {
    void* block = nullptr;
    EXPECT_OK(aclrtMalloc(&block, 48 * kMiB, kPolicy));
    EXPECT_OK(aclrtMemsetAsync(block, 48 * kMiB, round, 48 * kMiB, stream));
    EXPECT_OK(aclrtFree(block));
    blocks.insert(block);
  }
  EXPECT_EQ(blocks.size(), 1);
}

TEST_F(Memory, AFreeAddsNoWorkToAStream) {
  void* block = nullptr;
  aclrtEvent last = new_event();
  EXPECT_OK(aclrtMalloc(&block, 8, kPolicy));
  Gate gate(stream);
  EXPECT_OK(aclrtRecordEvent(last, stream));
  EXPECT_OK(aclrtFree(block));
  gate.open();
  EXPECT_OK(aclrtSynchronizeEvent(last));
  EXPECT_TRUE(is_idle(stream));
}

TEST_F(Memory, LargeCopiesMayOverlap) {
  std::vector<int> values(500'001);
  std::iota(values.begin(), values.end(), 0);
  const auto device = on_device(values);
  const size_t bytes = device.size_bytes() - sizeof(int);
  EXPECT_OK(aclrtMemcpy(&device[1], bytes, device.data(), bytes, ACL_MEMCPY_DEVICE_TO_DEVICE));
  EXPECT_TRUE(std::equal(device.begin() + 1, device.end(), values.begin()));
  EXPECT_OK(aclrtMemset(device.data(), bytes, 0x1FF, bytes));
  EXPECT_EQ(std::count(device.begin(), device.end(), -1), 500'000);
}

TEST_F(Memory, PitchedCopiesLeaveTheGaps) {
  const Bytes host = {1, 2, 3, 4, 5};
  const auto device = on_device(Bytes(6));
  EXPECT_OK(aclrtMemcpy2d(device.data(), 4, host.data(), 3, 2, 2, ACL_MEMCPY_HOST_TO_DEVICE));
  EXPECT_EQ(copy_of(device), (Bytes{1, 2, 0, 0, 4, 5}));
  Bytes back(4);
  EXPECT_OK(aclrtMemcpy2dAsync(back.data(), 2, device.data(), 4, 2, 2, ACL_MEMCPY_DEVICE_TO_HOST,
                               stream));
  EXPECT_EQ(back, (Bytes{1, 2, 4, 5}));
}

TEST_F(Memory, APageableSourceIsReadAtTheCallAndAPinnedOneInStreamOrder) {
  const auto device = on_device(Bytes(2));
  uint8_t pageable = 1;
  void* pinned = nullptr;
  EXPECT_OK(aclrtMallocHost(&pinned, 1));
  Gate gate(stream);
  EXPECT_OK(aclrtMemcpyAsync(device.data(), 1, &pageable, 1, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  EXPECT_OK(
      aclrtMemcpyAsyncWithCondition(&device[1], 1, pinned, 1, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  pageable = *static_cast<uint8_t*>(pinned) = 2;
  EXPECT_EQ(copy_of(device), Bytes(2));
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(copy_of(device), (Bytes{1, 2}));
  EXPECT_OK(aclrtFreeHost(pinned));
}

TEST_F(Memory, APageableDestinationBlocksAndABlockingCopyWaitsForNoStream) {
  const auto device = on_device(Bytes{1});
  uint8_t host = 0;
  Gate gate(stream);
  launch_fill(device, 2, stream);
  EXPECT_OK(aclrtMemcpy(&host, 1, device.data(), 1, ACL_MEMCPY_DEVICE_TO_HOST));
  EXPECT_EQ(host, 1);
  const auto opener = gate.open_soon();
  EXPECT_OK(aclrtMemcpyAsync(&host, 1, device.data(), 1, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  EXPECT_EQ(host, 2);
}

TEST_F(Memory, TheConditionalCopyBlocksForAPageableSource) {
  const auto device = on_device(Bytes{1});
  const uint8_t host = 3;
  Gate gate(stream);
  const auto opener = gate.open_soon();
  EXPECT_OK(
      aclrtMemcpyAsyncWithCondition(device.data(), 1, &host, 1, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  EXPECT_EQ(device[0], 3);
}

}  // namespace
}  // namespace foothill::test
