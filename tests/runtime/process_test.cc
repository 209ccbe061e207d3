#include <cmath>
#include <filesystem>
#include <fstream>

#include "aclnn/aclnn_base.h"
#include "support/session.h"

namespace foothill::test {
namespace {

using Process = Session;

TEST_F(Process, InitCountsReferences) {
  uint64_t left = 9;
  EXPECT_OK(aclInit(""));
  EXPECT_OK(aclFinalizeReference(&left));
  EXPECT_EQ(left, 1);
  EXPECT_OK(aclFinalizeReference(nullptr));
  EXPECT_TRUE(refused(aclFinalize(), ACL_ERROR_REPEAT_FINALIZE, {"aclFinalize"}));
  EXPECT_OK(aclInit(nullptr));
}

TEST_F(Process, FinalizingFinishesQueuedWorkAndLeavesHandlesValid) {
  for (const auto finalize : {aclnnFinalize, aclFinalize}) {
    EXPECT_OK(aclnnInit(nullptr));
    Gate gate(stream);
    const auto opener = gate.open_soon();
    EXPECT_OK(finalize());
    EXPECT_TRUE(is_idle(stream));
  }
  EXPECT_OK(aclInit(nullptr));
}

TEST_F(Process, TheLatestErrorBelongsToTheThreadAndIsClearedByReading) {
  EXPECT_EQ(aclrtSetDevice(5), ACL_ERROR_RT_INVALID_DEVICEID);
  std::thread([] {
    EXPECT_STREQ(aclGetRecentErrMsg(), "");
    EXPECT_OK(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
  }).join();
  EXPECT_STREQ(
      aclGetRecentErrMsg(),
      "aclrtSetDevice: the device id is 5, but must be from 0 to 0 (see FOOTHILL_DEVICES)");
  EXPECT_STREQ(aclGetRecentErrMsg(), "");
  EXPECT_EQ(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), ACL_ERROR_RT_INVALID_DEVICEID);
  EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), ACL_ERROR_RT_INVALID_DEVICEID);
  EXPECT_OK(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
  EXPECT_TRUE(refused(aclrtGetLastError(static_cast<aclrtLastErrLevel>(3)), ACL_ERROR_INVALID_PARAM,
                      {"level is 3"}));
}

TEST_F(Process, Version) {
  int32_t parts[3] = {};
  EXPECT_TRUE(refused(aclrtGetVersion(&parts[0], &parts[1], nullptr), ACL_ERROR_INVALID_PARAM));
  EXPECT_EQ(parts[0], 0);
  EXPECT_OK(aclrtGetVersion(&parts[0], &parts[1], &parts[2]));
  EXPECT_EQ(std::vector(parts, parts + 3), (std::vector{1, 15, 0}));
}

TEST_F(Process, DataTypeSizes) {
  EXPECT_EQ(aclDataTypeSize(ACL_BF16), 2);
  EXPECT_EQ(aclDataTypeSize(ACL_COMPLEX128), 16);
  EXPECT_EQ(aclDataTypeSize(ACL_INT4), 1);
  EXPECT_EQ(aclDataTypeSize(ACL_STRING), 0);
}

TEST_F(Process, HalfConversionsFollowTheStandard) {
  const auto value_of = [](int code) {
    const int exponent = code >> 10;
    return std::ldexp(static_cast<float>((code & 1023) + (exponent > 0 ? 1024 : 0)),
                      std::max(exponent, 1) - 25);
  };
  for (int code = 0; code < 0x7C00; ++code) {
    const float tie = (value_of(code) + value_of(code + 1)) / 2;
    ASSERT_EQ(aclFloat16ToFloat(code | 0x8000), -value_of(code));
    ASSERT_EQ(aclFloatToFloat16(std::nextafter(tie, 0.0F)), code);
    ASSERT_EQ(aclFloatToFloat16(-tie), (code + code % 2) | 0x8000);
    ASSERT_EQ(aclFloatToFloat16(std::nextafter(tie, INFINITY)), code + 1);
  }
  EXPECT_EQ(aclFloat16ToFloat(0x7C00), INFINITY);
  EXPECT_TRUE(std::isnan(aclFloat16ToFloat(aclFloatToFloat16(NAN))));
}

class InitFile : public Session {
 protected:
  static aclError init_with(const std::string& contents) {
    const std::string path = testing::TempDir() + "foothill-" + std::to_string(getpid()) + ".json";
    std::ofstream(path) << contents;
    const aclError status = aclInit(path.c_str());
    std::filesystem::remove(path);
    return status;
  }

  static int device_of_a_new_thread() {
    int32_t device = -1;
    std::thread([&] { aclrtGetDevice(&device); }).join();
    return device;
  }
};

TEST_F(InitFile, NamesTheDefaultDevice) {
  for (const char* contents :
       {R"({"defaultDevice": {"default_device": "1"}})",
        "\xEF\xBB\xBF{\r\n// a comment\r\n\"defaultDevice\": {\"default_device\": 1}}\r\n"}) {
    restart_with({{"FOOTHILL_DEVICES", "2"}});
    EXPECT_EQ(device_of_a_new_thread(), -1);
    EXPECT_OK(init_with(contents));
    EXPECT_EQ(device_of_a_new_thread(), 1);
  }
}

TEST_F(InitFile, WarnsOnlyOfSectionsThatAskForSomething) {
  testing::internal::CaptureStderr();
  for (const char* contents : {"", "{}", R"({"dump": {}})"}) EXPECT_OK(init_with(contents));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  testing::internal::CaptureStderr();
  EXPECT_OK(init_with(R"({"profiler": {"switch": "on"}})"));
  EXPECT_TRUE(
      testing::internal::GetCapturedStderr().starts_with("foothill: warning: \"profiler\""));
}

TEST_F(InitFile, BadFilesAreRefused) {
  EXPECT_TRUE(refused(aclInit("/no/such.json"), ACL_ERROR_INVALID_FILE, {"/no/such.json"}));
  EXPECT_TRUE(refused(aclInit("/"), ACL_ERROR_INVALID_FILE, {"directory"}));
  EXPECT_TRUE(refused(init_with("{\n\"a\" 1}"), ACL_ERROR_PARSE_FILE, {"line 2"}));
  EXPECT_TRUE(refused(init_with("[]"), ACL_ERROR_PARSE_FILE, {"array"}));
  EXPECT_TRUE(
      refused(init_with(std::string("\xFF\xFE{\0}\0", 6)), ACL_ERROR_PARSE_FILE, {"UTF-8"}));
  EXPECT_TRUE(
      refused(init_with(R"({"defaultDevice": 0})"), ACL_ERROR_PARSE_FILE, {"default_device"}));
  EXPECT_TRUE(
      refused(init_with(R"({"defaultDevice": {"default_device": "x"}})"), ACL_ERROR_PARSE_FILE));
  EXPECT_TRUE(refused(init_with(R"({"defaultDevice": {"default_device": "4"}})"),
                      ACL_ERROR_RT_INVALID_DEVICEID));
}

}  // namespace
}  // namespace foothill::test
