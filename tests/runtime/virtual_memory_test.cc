#include "support/session.h"

namespace foothill::test {
namespace {

constexpr size_t kGranule = size_t{2} << 20;
constexpr int kInvalid = ACL_ERROR_INVALID_PARAM;

class VirtualMemory : public Session {
 protected:
  void SetUp() override {
    Session::SetUp();
    ASSERT_OK(
        aclrtReserveMemAddress(reinterpret_cast<void**>(&start), size_t{64} << 30, 0, nullptr, 1));
  }

  void TearDown() override {
    EXPECT_OK(aclrtReleaseMemAddress(start));
    Session::TearDown();
  }

  aclrtDrvMemHandle physical(size_t granules) {
    aclrtDrvMemHandle made = nullptr;
    EXPECT_OK(aclrtMallocPhysical(&made, granules * kGranule, &prop, 0));
    return made;
  }

  static size_t free_bytes() {
    size_t free = 0;
    size_t total = 0;
    EXPECT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
    return free;
  }

  aclrtPhysicalMemProp prop{ACL_MEM_HANDLE_TYPE_NONE,
                            ACL_MEM_ALLOCATION_TYPE_PINNED,
                            ACL_HBM_MEM_HUGE,
                            {0, ACL_MEM_LOCATION_TYPE_DEVICE},
                            0};
  uint8_t* start = nullptr;
};

static_assert(sizeof(aclrtPhysicalMemProp) == 32 && offsetof(aclrtPhysicalMemProp, location) == 12);

TEST_F(VirtualMemory, WorkSpansAdjacentMappingsAndStopsAtAGap) {
  size_t granule = 0;
  EXPECT_OK(
      aclrtMemGetAllocationGranularity(&prop, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, &granule));
  EXPECT_EQ(granule, kGranule);
  for (size_t i = 0; i < 2; ++i) {
    aclrtDrvMemHandle handle = physical(1);
    EXPECT_OK(aclrtMapMem(start + i * kGranule, kGranule, 0, handle, 0));
    EXPECT_OK(aclrtFreePhysical(handle));
  }
  launch_fill({start + kGranule - 2, 4}, 7, stream);
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(copy_of(std::span(start + kGranule - 2, 4)), std::vector<uint8_t>(4, 7));
  EXPECT_TRUE(refused(aclrtMemset(start + 2 * kGranule - 2, 4, 0, 4), kInvalid,
                      {"nothing is mapped at byte 4194304"}));
  aclrtPtrAttributes attributes;
  EXPECT_OK(aclrtPointerGetAttributes(start + 5, &attributes));
  EXPECT_EQ(attributes.location.type, ACL_MEM_LOCATION_TYPE_DEVICE);
  EXPECT_OK(aclrtUnmapMem(start));
  EXPECT_TRUE(refused(aclrtMemset(start, 4, 0, 4), kInvalid, {"nothing is mapped at byte 0"}));
  EXPECT_OK(aclrtUnmapMem(start + kGranule));
}

TEST_F(VirtualMemory, PhysicalMemoryOnTheHostIsPinnedAndTakesNoneOfTheDevices) {
  aclrtDrvMemHandle on_device = physical(1);
  const size_t free_before = free_bytes();
  prop.location.type = ACL_MEM_LOCATION_TYPE_HOST;
  aclrtDrvMemHandle on_host = physical(1);
  EXPECT_EQ(free_bytes(), free_before);
  EXPECT_OK(aclrtMapMem(start, kGranule, 0, on_host, 0));
  EXPECT_OK(aclrtMapMem(start + kGranule, kGranule, 0, on_device, 0));
  aclrtPtrAttributes attributes;
  EXPECT_OK(aclrtPointerGetAttributes(start + kGranule - 1, &attributes));
  EXPECT_EQ(attributes.location.type, ACL_MEM_LOCATION_TYPE_HOST);
  EXPECT_OK(aclrtPointerGetAttributes(start + kGranule, &attributes));
  EXPECT_EQ(attributes.location.type, ACL_MEM_LOCATION_TYPE_DEVICE);
  start[0] = 8;
  EXPECT_OK(aclrtMemcpy(start + kGranule, 1, start, 1, ACL_MEMCPY_HOST_TO_DEVICE));
  EXPECT_EQ(start[kGranule], 8);
  EXPECT_TRUE(refused(aclrtMemset(start + kGranule - 2, 4, 0, 4), kInvalid,
                      {"host and device memory meet at byte 2097152"}));
  for (uint8_t* mapped : {start, start + kGranule}) EXPECT_OK(aclrtUnmapMem(mapped));
  for (aclrtDrvMemHandle handle : {on_host, on_device}) EXPECT_OK(aclrtFreePhysical(handle));
  EXPECT_TRUE(refused(aclrtMallocPhysical(&on_host, size_t{1} << 50, &prop, 0),
                      ACL_ERROR_RT_MEMORY_ALLOCATION, {"the host has only"}));
  prop.location.id = 1;
  EXPECT_TRUE(refused(aclrtMallocPhysical(&on_host, kGranule, &prop, 0), kInvalid, {"id"}));
}

TEST_F(VirtualMemory, UnmappingWaitsAndTheContentsMoveWithTheMemory) {
  const size_t free_before = free_bytes();
  aclrtDrvMemHandle handle = physical(3);
  EXPECT_EQ(free_bytes(), free_before - 3 * kGranule);
  EXPECT_OK(aclrtMapMem(start, kGranule, kGranule, handle, 0));
  Gate gate(stream);
  launch_fill({start, kGranule}, 9, stream);
  const std::jthread opener = gate.open_soon();
  EXPECT_OK(aclrtUnmapMem(start));
  EXPECT_TRUE(gate.is_open());

  uint8_t* elsewhere = start + 10 * kGranule;
  EXPECT_OK(aclrtMapMem(elsewhere, 3 * kGranule, 0, handle, 0));
  EXPECT_EQ(std::count(elsewhere + kGranule, elsewhere + 2 * kGranule, 9), kGranule);
  EXPECT_OK(aclrtFreePhysical(handle));
  EXPECT_EQ(free_bytes(), free_before - 3 * kGranule);
  EXPECT_OK(aclrtUnmapMem(elsewhere));
  EXPECT_EQ(free_bytes(), free_before);
}

TEST_F(VirtualMemory, Refusals) {
  aclrtDrvMemHandle handle = physical(2);
  void* other = nullptr;
  EXPECT_TRUE(refused(aclrtMallocPhysical(&other, 100, &prop, 0), kInvalid, {"size is 100"}));
  EXPECT_TRUE(refused(aclrtMallocPhysical(&other, kGranule << 40, &prop, 0),
                      ACL_ERROR_RT_MEMORY_ALLOCATION));
  EXPECT_TRUE(refused(aclrtMallocPhysical(&other, kGranule, &prop, 1), kInvalid, {"flags is 1"}));
  EXPECT_TRUE(refused(aclrtReserveMemAddress(&other, 0, 0, nullptr, 0), kInvalid, {"size is 0"}));
  EXPECT_TRUE(
      refused(aclrtReserveMemAddress(&other, 1, 3, nullptr, 0), kInvalid, {"alignment is 3"}));
  EXPECT_TRUE(refused(aclrtReserveMemAddress(&other, 1, 0, start, 0), kInvalid, {"expectPtr"}));
  EXPECT_TRUE(
      refused(aclrtMapMem(&other, kGranule, 0, handle, 0), kInvalid, {"no live reservation"}));
  EXPECT_TRUE(refused(aclrtMapMem(start + 1, kGranule, 0, handle, 0), kInvalid, {"multiple of"}));
  EXPECT_TRUE(refused(aclrtMapMem(start, 2 * kGranule, kGranule, handle, 0), kInvalid,
                      {"handle has only"}));
  EXPECT_TRUE(refused(aclrtUnmapMem(start), kInvalid, {"no mapping starts"}));
  EXPECT_OK(aclrtMapMem(start, kGranule, 0, handle, 0));
  EXPECT_TRUE(refused(aclrtMapMem(start, kGranule, kGranule, handle, 0), kInvalid, {"are mapped"}));
  EXPECT_TRUE(refused(aclrtMapMem(start + kGranule, kGranule, 0, handle, 0),
                      ACL_ERROR_RT_FEATURE_NOT_SUPPORT));
  EXPECT_TRUE(refused(aclrtReleaseMemAddress(start), kInvalid, {"aclrtUnmapMem first"}));
  EXPECT_TRUE(refused(aclrtFree(start), kInvalid, {"aclrtReleaseMemAddress"}));
  EXPECT_OK(aclrtUnmapMem(start));
  EXPECT_OK(aclrtFreePhysical(handle));
  EXPECT_TRUE(refused(aclrtFreePhysical(handle), ACL_ERROR_RT_INVALID_HANDLE));
  prop.location.id = 5;
  EXPECT_TRUE(
      refused(aclrtMallocPhysical(&other, kGranule, &prop, 0), ACL_ERROR_RT_INVALID_DEVICEID));
}

TEST_F(VirtualMemory, AReleasedReservationIsAlignedAsAskedAndRecognisedAfterwards) {
  for (int i = 0; i < 40; ++i) {
    void* other = nullptr;
    EXPECT_OK(aclrtReserveMemAddress(&other, 1, 1 << 30, nullptr, 0));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(other) % (1 << 30), 0);
    EXPECT_OK(aclrtReleaseMemAddress(other));
    EXPECT_TRUE(refused(aclrtMemset(other, 1, 0, 1), kInvalid, {"freed"}));
  }
}

TEST_F(VirtualMemory, AGraphIsRefusedWhileItsMemoryIsUnmapped) {
  aclrtDrvMemHandle handle = physical(1);
  aclmdlRI graph = nullptr;
  EXPECT_OK(aclrtMapMem(start, kGranule, 0, handle, 0));
  EXPECT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
  launch_fill({start, 1}, 3, stream);
  EXPECT_OK(aclmdlRICaptureEnd(stream, &graph));
  EXPECT_OK(aclrtUnmapMem(start));
  EXPECT_TRUE(
      refused(aclmdlRIExecuteAsync(graph, stream), kInvalid, {"the graph's aclrtMemsetAsync"}));
  EXPECT_OK(aclrtMapMem(start, kGranule, 0, handle, 0));
  EXPECT_OK(aclmdlRIExecuteAsync(graph, nullptr));
  EXPECT_EQ(*start, 3);
  EXPECT_OK(aclmdlRIDestroy(graph));
  EXPECT_OK(aclrtUnmapMem(start));
  EXPECT_OK(aclrtFreePhysical(handle));
}

}  // namespace
}  // namespace foothill::test
