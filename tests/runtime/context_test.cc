#include "support/session.h"

namespace foothill::test {
namespace {

using Devices = Session;
using Contexts = Session;

TEST_F(Devices, CountAndChoice) {
  restart_with({{"FOOTHILL_DEVICES", "3"}});
  uint32_t count = 0;
  int32_t device = -1;
  EXPECT_OK(aclrtGetDeviceCount(&count));
  EXPECT_EQ(count, 3);
  EXPECT_OK(aclrtSetDevice(2));
  EXPECT_TRUE(refused(aclrtSetDevice(3), ACL_ERROR_RT_INVALID_DEVICEID, {"is 3"}));
  EXPECT_TRUE(refused(aclrtResetDevice(-1), ACL_ERROR_RT_INVALID_DEVICEID, {"is -1"}));
  EXPECT_OK(aclrtGetDevice(&device));
  EXPECT_EQ(device, 2);
}

TEST_F(Devices, ReachEachOthersMemory) {
  restart_with({{"FOOTHILL_DEVICES", "2"}});
  int32_t can = -1;
  EXPECT_OK(aclrtDeviceCanAccessPeer(&can, 0, 1));
  EXPECT_EQ(can, 1);
  const auto here = on_device({5.0F});
  EXPECT_OK(aclrtSetDevice(1));
  const auto there = on_device({0.0F});
  for (int i = 0; i < 2; ++i) EXPECT_OK(aclrtDeviceEnablePeerAccess(0, 0));
  EXPECT_OK(aclrtMemcpy(there.data(), 4, here.data(), 4, ACL_MEMCPY_DEVICE_TO_DEVICE));
  EXPECT_EQ(there[0], 5);
  EXPECT_OK(aclrtDeviceDisablePeerAccess(0));
  EXPECT_TRUE(refused(aclrtDeviceEnablePeerAccess(1, 0), ACL_ERROR_INVALID_PARAM, {"own device"}));
  EXPECT_TRUE(refused(aclrtDeviceEnablePeerAccess(0, 1), ACL_ERROR_INVALID_PARAM, {"flags is 1"}));
  EXPECT_TRUE(refused(aclrtDeviceCanAccessPeer(&can, 0, 2), ACL_ERROR_RT_INVALID_DEVICEID));
}

TEST_F(Devices, DescribeTheChip) {
  const auto attribute = [](aclrtDevAttr attr) {
    int64_t value = 0;
    EXPECT_OK(aclrtGetDeviceInfo(0, attr, &value));
    return value;
  };
  EXPECT_STREQ(aclrtGetSocName(), "Ascend910B3");
  EXPECT_EQ(attribute(ACL_DEV_ATTR_CUBE_CORE_NUM), 20);
  restart_with({{"FOOTHILL_SOC", "Ascend910B1"}, {"FOOTHILL_MEMORY", "1G"}});
  EXPECT_STREQ(aclrtGetSocName(), "Ascend910B1");
  EXPECT_EQ(attribute(ACL_DEV_ATTR_AICORE_CORE_NUM), 24);
  EXPECT_EQ(attribute(ACL_DEV_ATTR_LOCAL_MEM_PER_VECTOR_CORE), 192 << 10);
  EXPECT_EQ(attribute(ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE), 1 << 30);
  int64_t value = 0;
  EXPECT_OK(aclGetDeviceCapability(0, ACL_DEVICE_INFO_VECTOR_CORE_NUM, &value));
  EXPECT_EQ(value, 48);
  EXPECT_TRUE(refused(aclGetDeviceCapability(0, ACL_DEVICE_INFO_UNDEFINED, &value),
                      ACL_ERROR_INVALID_PARAM));
  EXPECT_TRUE(refused(aclrtGetDeviceInfo(0, static_cast<aclrtDevAttr>(7), &value),
                      ACL_ERROR_INVALID_PARAM));
  aclrtRunMode mode = ACL_DEVICE;
  EXPECT_OK(aclrtGetRunMode(&mode));
  EXPECT_EQ(mode, ACL_HOST);
}

TEST_F(Devices, AResetFinishesWorkAndLeavesEverythingUsable) {
  const auto values = on_device({3.0F});
  for (const auto reset : {aclrtResetDevice, aclrtResetDeviceForce}) {
    Gate gate(stream);
    launch_shrink(values, values, stream);
    const auto opener = gate.open_soon();
    EXPECT_OK(reset(0));
    EXPECT_TRUE(is_idle(stream));
  }
  EXPECT_EQ(values[0], 1);
  EXPECT_NE(new_stream(), nullptr);
}

TEST_F(Devices, SynchronizingWaitsForThatDeviceOnly) {
  restart_with({{"FOOTHILL_DEVICES", "2"}});
  Gate gate(stream);
  EXPECT_TRUE(refused(aclrtSynchronizeDeviceWithTimeout(1), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT));
  EXPECT_OK(aclrtSetDevice(1));
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_OK(aclrtSetDevice(0));
  const auto opener = gate.open_soon();
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_TRUE(is_idle(stream));
}

TEST_F(Contexts, ANewThreadHasNoneUntilItIsGivenOne) {
  aclrtContext shared = nullptr;
  EXPECT_OK(aclrtGetCurrentContext(&shared));
  std::thread([&] {
    aclrtContext context = &context;
    void* made = nullptr;
    int32_t device = -1;
    EXPECT_TRUE(
        refused(aclrtGetCurrentContext(&context), ACL_ERROR_RT_CONTEXT_NULL, {"aclrtSetDevice"}));
    EXPECT_EQ(context, nullptr);
    EXPECT_TRUE(refused(aclrtGetDevice(&device), ACL_ERROR_RT_CONTEXT_NULL));
    EXPECT_TRUE(
        refused(aclrtMalloc(&made, 8, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_CONTEXT_NULL));
    EXPECT_TRUE(refused(aclrtCreateStream(&made), ACL_ERROR_RT_CONTEXT_NULL));
    EXPECT_TRUE(refused(aclrtCreateEvent(&made), ACL_ERROR_RT_CONTEXT_NULL));
    EXPECT_OK(aclrtSetCurrentContext(shared));
    EXPECT_OK(aclrtGetDevice(&device));
  }).join();
}

TEST_F(Contexts, OnlyExplicitOnesAreDestroyed) {
  aclrtContext usual = nullptr;
  aclrtContext made = nullptr;
  aclrtContext current = nullptr;
  EXPECT_OK(aclrtGetCurrentContext(&usual));
  EXPECT_TRUE(refused(aclrtDestroyContext(usual), ACL_ERROR_INVALID_PARAM, {"default"}));
  EXPECT_OK(aclrtCreateContext(&made, 0));
  EXPECT_OK(aclrtGetCurrentContext(&current));
  EXPECT_EQ(current, made);
  aclrtStream inside = new_stream();
  Gate gate(inside);
  const auto opener = gate.open_soon();
  EXPECT_OK(aclrtDestroyContext(made));
  EXPECT_TRUE(is_idle(inside));
  EXPECT_TRUE(refused(aclrtGetCurrentContext(&current), ACL_ERROR_RT_CONTEXT_NULL));
  EXPECT_TRUE(refused(aclrtDestroyContext(made), ACL_ERROR_RT_INVALID_HANDLE, {"destroyed"}));
  EXPECT_TRUE(refused(aclrtSetCurrentContext(made), ACL_ERROR_RT_INVALID_HANDLE));
  EXPECT_OK(aclrtSetCurrentContext(usual));
}

TEST_F(Contexts, OptionsAreStoredAndReadBack) {
  aclrtContext context = nullptr;
  int64_t value = -1;
  EXPECT_OK(aclrtCreateContext(&context, 0));
  EXPECT_OK(aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value));
  EXPECT_EQ(value, 0);
  EXPECT_OK(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 3));
  EXPECT_OK(aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 0));
  EXPECT_TRUE(refused(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 4), ACL_ERROR_INVALID_PARAM,
                      {"value is 4"}));
  EXPECT_TRUE(refused(aclrtSetSysParamOpt(static_cast<aclSysParamOpt>(9), 1),
                      ACL_ERROR_INVALID_PARAM, {"opt is 9"}));
  EXPECT_OK(aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value));
  EXPECT_EQ(value, 3);
  EXPECT_OK(aclrtGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value));
  EXPECT_EQ(value, 0);
  EXPECT_OK(aclrtDestroyContext(context));
}

TEST_F(Contexts, NullOutParametersAreRefused) {
  size_t size = 0;
  for (const aclError status :
       {aclrtGetDeviceCount(nullptr), aclrtGetDevice(nullptr), aclrtGetRunMode(nullptr),
        aclrtGetDeviceInfo(0, ACL_DEV_ATTR_L2_CACHE_SIZE, nullptr), aclrtCreateContext(nullptr, 0),
        aclrtGetCurrentContext(nullptr), aclrtSetCurrentContext(nullptr),
        aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, nullptr), aclrtCreateStream(nullptr),
        aclrtStreamQuery(stream, nullptr), aclrtStreamGetId(stream, nullptr),
        aclrtCreateEvent(nullptr), aclrtQueryEvent(new_event(), nullptr),
        aclrtQueryEventStatus(new_event(), nullptr),
        aclrtQueryEventWaitStatus(new_event(), nullptr), aclrtMallocHost(nullptr, 8),
        aclrtMalloc(nullptr, 8, ACL_MEM_MALLOC_HUGE_FIRST),
        aclrtGetMemInfo(ACL_HBM_MEM, &size, nullptr), aclrtPointerGetAttributes(&size, nullptr)}) {
    EXPECT_EQ(status, ACL_ERROR_INVALID_PARAM);
  }
  EXPECT_EQ(size, 0);
}

}  // namespace
}  // namespace foothill::test
