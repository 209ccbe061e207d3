#include <set>
#include <thread>
#include <tuple>

#include "support/kernel_session.h"

namespace foothill::test {
namespace {

using namespace AscendC;

constexpr int kLine = 16;  // int32_t elements in a cache line.

void publish(const GlobalTensor<int32_t>& place, int32_t value) {
  place.SetValue(0, value);
  DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(place);
}

Numbers first_of_each_line(const GlobalArray<int32_t>& array) {
  const Numbers all = array.values();
  return numbers(all.size() / kLine, [&](int i) { return all[i * kLine]; });
}

// Each core takes its neighbour's value, twice over, with `barrier` between the steps.
template <class Barrier>
void check_rotation(const Barrier& barrier) {
  constexpr int kCores = 40;
  const GlobalArray<int32_t> values(kCores * kLine);
  on_cores(kCores, [&] {
    Locals locals;
    int32_t value = GetBlockIdx();
    for (int step = 0; step < 2; ++step) {
      publish(values.tensor()[GetBlockIdx() * kLine], value);
      barrier(locals);
      value = values.tensor().GetValue((GetBlockIdx() + 1) % kCores * kLine);
      barrier(locals);
    }
    publish(values.tensor()[GetBlockIdx() * kLine], value);
  });
  EXPECT_EQ(first_of_each_line(values), numbers(kCores, [](int i) { return (i + 2) % kCores; }));
}

TEST(Cores, EachKindOfBarrierOrdersThem) {
  check_rotation([](Locals&) { SyncAll(); });
  const GlobalArray<int32_t> flags(40 * 8);
  check_rotation([&](Locals& locals) { SyncAll(flags.tensor(), locals.empty<int32_t>(40 * 8)); });
  check_rotation([](Locals&) {
    CrossCoreSetFlag<0, PIPE_MTE3>(3);
    CrossCoreWaitFlag(3);
  });
}

TEST(Cores, ABarrierOfTheAuthorsOwnOrdersThem) {
  const GlobalArray<int32_t> counter(8);
  int rounds[40] = {};
  check_rotation([&](Locals& locals) {
    const auto block = locals.filled<int32_t>(8, 1);
    SetAtomicAdd<int32_t>();
    DataCopy(counter.tensor(), block, 8);
    SetAtomicNone();
    const int wanted = 40 * ++rounds[GetBlockIdx()];
    do {
      PipeBarrier<PIPE_ALL>();
      DataCopy(block, counter.tensor(), 8);
      PipeBarrier<PIPE_ALL>();
    } while (block.GetValue(0) < wanted);
  });
}

TEST(Cores, SoDoesABarrierWithAFlagForEachCore) {
  const GlobalArray<int32_t> flags(40 * kLine);
  int rounds[40] = {};
  check_rotation([&](Locals&) {
    const int round = ++rounds[GetBlockIdx()];
    publish(flags.tensor()[GetBlockIdx() * kLine], round);
    for (int core = 0; core < 40; ++core) {
      while (flags.tensor().GetValue(core * kLine) < round) {
      }
    }
  });
}

TEST(Cores, AChainOfFlagsWorksInEitherDirection) {
  for (const int step : {1, -1}) {
    for (const bool polls : {true, false}) {
      const GlobalArray<int32_t> sums(6 * kLine);
      const GlobalArray<int32_t> flags(6 * kLine);
      on_cores(6, [&] {
        Locals locals;
        const auto scratch = locals.empty<int32_t>(8);
        const int64_t before = GetBlockIdx() - step;
        int32_t sum = 0;
        if (before >= 0 && before < 6) {
          if (!polls) IBWait(flags.tensor(), scratch, before, 0);
          while (polls && flags.tensor().GetValue(before * kLine) == 0) {
            DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE>(flags.tensor());
          }
          sum = sums.tensor().GetValue(before * kLine);
        }
        publish(sums.tensor()[GetBlockIdx() * kLine], sum + 1);
        if (polls) {
          publish(flags.tensor()[GetBlockIdx() * kLine], 1);
        } else {
          IBSet(flags.tensor(), scratch, GetBlockIdx(), 0);
        }
      });
      EXPECT_EQ(first_of_each_line(sums),
                numbers(6, [&](int i) { return step > 0 ? i + 1 : 6 - i; }));
    }
  }
}

TEST(Cores, AMixedKernelHasTwoVectorCoresForEachCubeCore) {
  using Seen = std::tuple<bool, int64_t, int64_t, int64_t, int64_t, int32_t>;
  std::set<Seen> seen;
  const GlobalArray<int32_t> gifts(2 * kLine);
  on_cores(2, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    KERNEL_TASK_TYPE(0, KERNEL_TYPE_MIX_AIC_1_2);
    KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIC_ONLY);
    const GlobalTensor<int32_t> gift = gifts.tensor()[get_block_idx() * kLine];
    if ASCEND_IS_AIC {
      publish(gift, 10 + GetBlockIdx());
      CrossCoreSetFlag<2, PIPE_FIX>(0);
    } else {
      CrossCoreWaitFlag(0);
    }
    seen.insert({g_coreType == AIC, GetBlockIdx(), GetSubBlockIdx(), GetTaskRation(), GetBlockNum(),
                 gift.GetValue(0)});
    SyncAll<false>();
  });
  EXPECT_EQ(seen, (std::set<Seen>{{false, 0, 0, 2, 2, 10},
                                  {false, 1, 1, 2, 2, 10},
                                  {false, 2, 0, 2, 2, 11},
                                  {false, 3, 1, 2, 2, 11},
                                  {true, 0, 0, 1, 2, 10},
                                  {true, 1, 0, 1, 2, 11}}));
}

TEST(Cores, ThereMayBeFarMoreBlocksThanCores) {
  int64_t sum = 0;
  on_cores(65535, [&] { sum += block_idx; });
  EXPECT_EQ(sum, int64_t{65534} * 65535 / 2);
}

TEST(Cores, ThreadsLaunchAtOnce) {
  std::vector<std::thread> threads;
  int64_t arrivals[4] = {};
  for (int64_t& count : arrivals) {
    threads.emplace_back([&count] {
      const auto kernel = [&] {
        ++count;
        SyncAll();
        EXPECT_EQ(count % 8, 0);
        SyncAll();
      };
      for (int i = 0; i < 50; ++i) ICPU_RUN_KF(kernel, 8);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const int64_t count : arrivals) EXPECT_EQ(count, 400);
}

TEST(Cores, TilingKeyDataAndWorkspaceReachTheKernel) {
  struct Tiling {
    int32_t first;
    int32_t second;
  };
  const GlobalArray<int32_t> tiling(Numbers{3, 4});
  const GlobalArray<uint8_t> workspace((16 << 20) + 64);
  const auto kernel = [](GM_ADDR space, GM_ADDR data) {
    REGISTER_TILING_DEFAULT(Tiling);
    GET_TILING_DATA(whole, data);
    GET_TILING_DATA_MEMBER(Tiling, second, part, data);
    EXPECT_TRUE(!TILING_KEY_IS(1) && TILING_KEY_IS(7));
    EXPECT_EQ(whole.first * 10 + part, 34);
    SetSysWorkspace(space);
    EXPECT_EQ(GetUserWorkspace(space), space + (16 << 20));
    EXPECT_NE(GetSysWorkSpacePtr(), nullptr);
  };
  ICPU_SET_TILING_KEY(7);
  ICPU_RUN_KF(kernel, 1, workspace.data(), static_cast<void*>(tiling.data()));
  ICPU_SET_TILING_KEY(0);
}

}  // namespace
}  // namespace foothill::test
