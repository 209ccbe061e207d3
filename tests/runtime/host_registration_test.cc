#include <sys/mman.h>

#include "support/session.h"

namespace foothill::test {
namespace {

constexpr size_t kPage = 65536;
constexpr int kInvalid = ACL_ERROR_INVALID_PARAM;
constexpr uint32_t kPinned = ACL_HOST_REG_PINNED;
constexpr uint32_t kMapped = ACL_HOST_REG_MAPPED;

class HostRegistration : public Session {
 protected:
  ~HostRegistration() override { munmap(own, 4 * kPage); }

  static aclrtMemLocationType location_of(const void* pointer) {
    aclrtPtrAttributes attributes{};
    EXPECT_OK(aclrtPointerGetAttributes(pointer, &attributes));
    return attributes.location.type;
  }

  uint8_t* const own = static_cast<uint8_t*>(
      mmap(nullptr, 4 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

TEST_F(HostRegistration, MemoryIsPinnedWhileItIsRegistered) {
  const auto device = on_device(std::vector<uint8_t>{0, 5});
  EXPECT_OK(aclrtHostRegisterV2(own + 3, 100, kPinned));
  EXPECT_EQ(location_of(own + 2), ACL_MEM_LOCATION_TYPE_UNREGISTERED);
  EXPECT_EQ(location_of(own + 102), ACL_MEM_LOCATION_TYPE_HOST);
  EXPECT_EQ(location_of(own + 103), ACL_MEM_LOCATION_TYPE_UNREGISTERED);
  Gate gate(stream);
  EXPECT_OK(aclrtMemcpyAsync(&device[0], 1, own + 3, 1, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  EXPECT_OK(aclrtMemcpyAsync(own + 4, 1, &device[1], 1, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  own[3] = 7;
  EXPECT_EQ(own[4], 0);
  const auto opener = gate.open_soon();
  EXPECT_OK(aclrtHostUnregister(own + 3));
  EXPECT_EQ(device[0], 7);
  EXPECT_EQ(own[4], 5);
  EXPECT_EQ(location_of(own + 3), ACL_MEM_LOCATION_TYPE_UNREGISTERED);
  EXPECT_OK(aclrtMemcpy(own, 200, own + 200, 200, ACL_MEMCPY_HOST_TO_HOST));
}

TEST_F(HostRegistration, UnregisteringWaitsForNoWorkButItsOwn) {
  const auto device = on_device(std::vector<uint8_t>{5});
  for (uint8_t* start : {own, own + 1, own + 2}) EXPECT_OK(aclrtHostRegisterV2(start, 1, kPinned));
  Gate first(stream);
  EXPECT_OK(aclrtMemcpyAsync(own, 1, device.data(), 1, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  Gate second(stream);
  EXPECT_OK(aclrtMemcpyAsync(own + 2, 1, device.data(), 1, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  EXPECT_OK(aclrtHostUnregister(own + 1));
  const auto opener = first.open_soon();
  EXPECT_OK(aclrtHostUnregister(own));
  EXPECT_EQ(own[0], 5);
  EXPECT_EQ(own[2], 0);
  second.open();
  EXPECT_OK(aclrtHostUnregister(own + 2));
  EXPECT_EQ(own[2], 5);
}

TEST_F(HostRegistration, AHostFunctionMayUnregisterWhatItsStreamHasUsed) {
  const auto device = on_device(std::vector<uint8_t>{5});
  EXPECT_OK(aclrtHostRegisterV2(own, 1, kMapped));
  EXPECT_OK(aclrtMemcpyAsync(own, 1, device.data(), 1, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  const auto unregister = [](void* start) { EXPECT_OK(aclrtHostUnregister(start)); };
  EXPECT_OK(aclrtLaunchHostFunc(stream, unregister, own));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(location_of(own), ACL_MEM_LOCATION_TYPE_UNREGISTERED);
}

TEST_F(HostRegistration, ACopyThatLeavesTheRegisteredBytesIsPageable) {
  const auto device = on_device(std::vector<uint8_t>(2));
  EXPECT_OK(aclrtHostRegisterV2(own, 1, kPinned));
  Gate gate(stream);
  own[1] = 1;
  EXPECT_OK(aclrtMemcpyAsync(device.data(), 2, own, 2, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  own[1] = 2;
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(device[1], 1);
  EXPECT_OK(aclrtHostUnregister(own));
}

TEST_F(HostRegistration, AnOperatorUsesMappedMemoryThroughItsDevicePointer) {
  void* whole = nullptr;
  void* inner = nullptr;
  EXPECT_OK(aclrtHostRegister(own, kPage, ACL_HOST_REGISTER_MAPPED, &whole));
  EXPECT_OK(aclrtHostGetDevicePointer(own + 4, &inner, 0));
  auto* values = reinterpret_cast<float*>(own);
  values[0] = 5;
  launch_shrink({static_cast<float*>(whole), 1}, {static_cast<float*>(inner), 1}, stream);
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(values[1], 4);
  EXPECT_OK(aclrtHostUnregister(own));
  EXPECT_TRUE(refused(aclrtHostGetDevicePointer(own, &inner, 0), kInvalid, {"not registered"}));
}

TEST_F(HostRegistration, WholePagesOfPinnedMemoryAreAlignedAndCanBeMapped) {
  void* small = nullptr;
  void* pinned = nullptr;
  void* device = nullptr;
  EXPECT_OK(aclrtMallocHost(&small, 8));
  EXPECT_OK(aclrtMallocHost(&pinned, 4096));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(pinned) % 4096, 0);
  EXPECT_TRUE(refused(aclrtHostRegisterV2(pinned, 4097, kMapped), kInvalid, {"4096 bytes"}));
  EXPECT_OK(aclrtHostRegisterV2(pinned, 4096, kMapped));
  EXPECT_OK(aclrtHostGetDevicePointer(pinned, &device, 0));
  EXPECT_OK(aclrtHostUnregister(pinned));
  EXPECT_EQ(location_of(pinned), ACL_MEM_LOCATION_TYPE_HOST);
  EXPECT_OK(aclrtHostRegisterV2(pinned, 4096, kMapped));
  EXPECT_OK(aclrtFreeHost(pinned));
  EXPECT_TRUE(refused(aclrtHostUnregister(pinned), kInvalid, {"not registered"}));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(pinned, 4096, kMapped), kInvalid, {"freed"}));
  EXPECT_OK(aclrtFreeHost(small));
}

TEST_F(HostRegistration, RegistrationsMayTouchButNotOverlap) {
  uint8_t* middle = own + kPage;
  EXPECT_OK(aclrtHostRegisterV2(middle, kPage, kPinned | kMapped));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(middle, 8, kPinned), kInvalid, {"registered already"}));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(own, kPage + 1, kPinned), kInvalid, {"overlap"}));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(own, 3 * kPage, kPinned), kInvalid, {"overlap"}));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(middle + kPage - 1, 8, kPinned), kInvalid, {"overlap"}));
  EXPECT_OK(aclrtHostRegisterV2(own, kPage, kPinned));
  EXPECT_OK(aclrtHostRegisterV2(middle + kPage, kPage, kPinned));
  EXPECT_TRUE(refused(aclrtHostUnregister(middle + 1), kInvalid, {"must be its start"}));
  EXPECT_TRUE(refused(aclrtFreeHost(middle), kInvalid, {"aclrtHostUnregister"}));
  for (uint8_t* start : {own, middle, middle + kPage}) EXPECT_OK(aclrtHostUnregister(start));
  EXPECT_TRUE(refused(aclrtHostUnregister(middle), kInvalid, {"not registered"}));
}

TEST_F(HostRegistration, BadArgumentsAreRefused) {
  void* device = nullptr;
  EXPECT_TRUE(refused(aclrtHostRegisterV2(nullptr, 8, kPinned), kInvalid, {"ptr is null"}));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(own, 0, kPinned), kInvalid, {"size is 0"}));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(own, UINT64_MAX, kPinned), kInvalid, {"size"}));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(own, 8, 0), kInvalid, {"flag is 0x0"}));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(own, 8, kPinned | 1), kInvalid, {"flag"}));
  EXPECT_TRUE(refused(aclrtHostRegister(own, 8, static_cast<aclrtHostRegisterType>(1), &device),
                      kInvalid, {"type is 1"}));
  EXPECT_TRUE(refused(aclrtHostRegister(own, 8, ACL_HOST_REGISTER_MAPPED, nullptr), kInvalid,
                      {"devPtr is null"}));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(on_device({1.0F}).data(), 4, kPinned), kInvalid,
                      {"device memory"}));
  EXPECT_TRUE(refused(aclrtHostRegisterV2(reinterpret_cast<void*>(4096), 8, kPinned), kInvalid,
                      {"has no memory"}));
  EXPECT_TRUE(refused(aclrtHostUnregister(nullptr), kInvalid, {"ptr is null"}));
  EXPECT_OK(aclrtHostRegisterV2(own, 8, kPinned));
  EXPECT_TRUE(refused(aclrtHostGetDevicePointer(own, &device, 0), kInvalid, {"MAPPED"}));
  EXPECT_TRUE(refused(aclrtHostGetDevicePointer(own, &device, 1), kInvalid, {"flag is 1"}));
  EXPECT_EQ(device, nullptr);
  EXPECT_OK(aclrtHostUnregister(own));
}

}  // namespace
}  // namespace foothill::test
