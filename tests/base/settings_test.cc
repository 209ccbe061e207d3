#include "base/settings.h"

#include <gtest/gtest.h>

#include <map>

#include "base/error.h"

namespace foothill {
namespace {

Settings parse(const std::string& name, const char* value) {
  return parse_settings([&](const char* asked) { return name == asked ? value : nullptr; });
}

std::string complaint(const char* name, const char* value) {
  try {
    parse(name, value);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Settings, AnEmptyValueMeansUnset) {
  for (const char* name : {"FOOTHILL_SOC", "FOOTHILL_THREADS", "FOOTHILL_DEVICES",
                           "FOOTHILL_MEMORY", "FOOTHILL_SIMD", "FOOTHILL_CHECK"}) {
    EXPECT_EQ(parse(name, " \t"), parse("", nullptr)) << name;
  }
}

TEST(Settings, KeywordsIgnoreCaseAndSpaces) {
  EXPECT_STREQ(parse("FOOTHILL_SOC", " ASCEND310p3\r\n").chip->name, "Ascend310P3");
  EXPECT_EQ(parse("FOOTHILL_SIMD", " Scalar ").simd, Simd::kScalar);
  for (const char* one : {"on", "TRUE", " Yes", "1"})
    EXPECT_EQ(parse("FOOTHILL_THREADS", one).threads, 1);
}

TEST(Settings, FamilyNames) {
  const std::map<std::string, ChipFamily> families = {
      {"ascend910", ChipFamily::k910A},  {"ascend910b", ChipFamily::kA2},
      {"Ascend910B", ChipFamily::kA2},   {"ascend910_93", ChipFamily::kA3},
      {"ascend310p", ChipFamily::k310P}, {"ascend310b", ChipFamily::k310B},
      {"ascend950", ChipFamily::k950}};
  for (const auto& [name, family] : families) {
    EXPECT_EQ(parse("FOOTHILL_SOC", name.c_str()).chip->family, family) << name;
  }
}

TEST(Settings, Sizes) {
  const std::map<std::string, uint64_t> sizes = {{"4096", 4096},
                                                 {"8G", uint64_t{8} << 30},
                                                 {"512 MiB", 512 << 20},
                                                 {"1.5kb", 1536},
                                                 {"1T", uint64_t{1} << 40}};
  for (const auto& [written, bytes] : sizes) {
    EXPECT_EQ(parse("FOOTHILL_MEMORY", written.c_str()).device_memory, bytes) << written;
  }
}

TEST(Settings, FailuresAndFiles) {
  EXPECT_EQ(parse("FOOTHILL_FAIL", "aclrtMalloc, task:2+ TASK/aclnnCast:3:-7").failures,
            (std::vector<PlannedFailure>{
                {"aclrtmalloc"}, {"", true, 2, true}, {"aclnncast", true, 3, false, -7}}));
  EXPECT_EQ(parse("FOOTHILL_TRACE", " My Runs/Out.json ").trace_file, "My Runs/Out.json");
  EXPECT_EQ(parse("FOOTHILL_TRACE", "On").trace_file, "trace.json");
  EXPECT_EQ(parse("FOOTHILL_TRACE", "off").trace_file, "");
}

TEST(Settings, SimdIsOnlyACeiling) {
  EXPECT_EQ(parse("FOOTHILL_SIMD", kSimdNames[std::size(kSimdNames) - 1]).simd, best_simd());
}

TEST(Settings, BadValuesAreNamedWithTheValidOnes) {
  struct Case {
    const char* name;
    std::vector<const char*> values;
    const char* rule;
  };
  for (const Case& bad : std::vector<Case>{
           {"FOOTHILL_SOC", {"910B3", "Ascend910Z"}, "Ascend910B3"},
           {"FOOTHILL_THREADS", {"0", "-1", "2x", "1.5", "99999999999"}, "from 1 to 1024"},
           {"FOOTHILL_DEVICES", {"0", "17"}, "from 1 to 16"},
           {"FOOTHILL_MEMORY", {"0", "G", "-1G", "8X", "8GG", "1,5G", "nan", "inf", "9999T"}, "8G"},
           {"FOOTHILL_SIMD", {"sse2"}, "scalar"},
           {"FOOTHILL_CHECK", {"2", "race", "nan,0"}, "nan and workspace"},
           {"FOOTHILL_SUPPRESS", {"on"}, "must name a file"},
           {"FOOTHILL_FAIL",
            {"1", "aclrtMalloc:", "aclrtMalloc:0", "aclrtMalloc:-1", "aclrtMalloc:1:0",
             "aclrtMalloc:1:OOM", "aclrtMalloc:1:2:3", "aclrtMalloc=3", "task/", ":3"},
            "NAME[:N[:CODE]]"}}) {
    for (const char* value : bad.values) {
      const std::string message = complaint(bad.name, value);
      EXPECT_TRUE(message.starts_with(text("{} is \"{}\"", bad.name, value))) << message;
      EXPECT_NE(message.find(bad.rule), std::string::npos) << message;
    }
  }
}

}  // namespace
}  // namespace foothill
