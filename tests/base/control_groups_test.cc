#include "base/control_groups.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace foothill {
namespace {

template <class Quota>
auto quota_with(Quota quota_under, const std::map<std::string, std::string>& files) {
  namespace fs = std::filesystem;
  const fs::path root = testing::TempDir() + "foothill-cgroups-" + std::to_string(getpid());
  for (const auto& [name, contents] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << contents;
  }
  const auto quota = quota_under(root);
  fs::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheTightestOfTheGroupAndItsParents) {
  EXPECT_EQ(quota_with(cpu_quota, {{"proc/self/cgroup", "0::/a/b\n"},
                                   {"sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
                                   {"sys/fs/cgroup/a/b/cpu.max", "800000 100000\n"}}),
            3);
  EXPECT_EQ(quota_with(cpu_quota, {{"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/x\n"},
                                   {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
                                   {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1);
  EXPECT_EQ(quota_with(cpu_quota,
                       {{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}),
            std::nullopt);
}

TEST(MemoryQuota, IsTheTightestOfTheGroupAndItsParents) {
  EXPECT_EQ(quota_with(memory_quota, {{"proc/self/cgroup", "0::/a/b/c\n"},
                                      {"sys/fs/cgroup/a/memory.max", "9000000000\n"},
                                      {"sys/fs/cgroup/a/b/memory.max", "5000000000\n"},
                                      {"sys/fs/cgroup/a/b/c/memory.max", "max\n"},
                                      {"sys/fs/cgroup/other/memory.max", "4096\n"}}),
            5'000'000'000);
  EXPECT_EQ(quota_with(memory_quota,
                       {{"proc/self/cgroup", "4:memory:/a/b\n3:cpu:/other\n0::/\n"},
                        {"sys/fs/cgroup/memory/a/memory.limit_in_bytes", "8192\n"},
                        {"sys/fs/cgroup/memory/a/b/memory.limit_in_bytes", "9223372036854771712\n"},
                        {"sys/fs/cgroup/memory/other/memory.limit_in_bytes", "4096\n"}}),
            8192);
}

TEST(MemoryQuota, IsFoundInAContainerThatSeesOnlyItsOwnGroup) {
  EXPECT_EQ(quota_with(memory_quota, {{"proc/self/cgroup", "4:memory:/docker/x\n"},
                                      {"sys/fs/cgroup/memory/memory.limit_in_bytes", "65536\n"},
                                      {"sys/fs/cgroup/memory/memory.stat",
                                       "cache 12\nhierarchical_memory_limit 16384\nrss 5\n"}}),
            16384);
}

TEST(MemoryQuota, IsNothingWithoutALimit) {
  EXPECT_EQ(quota_with(memory_quota,
                       {{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/memory.max", "max\n"}}),
            std::nullopt);
  EXPECT_EQ(quota_with(memory_quota, {{"sys/fs/cgroup/memory.max", "4096\n"}}), std::nullopt);
}

}  // namespace
}  // namespace foothill
