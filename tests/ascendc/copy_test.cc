#include <cmath>

#include "support/kernel_session.h"

namespace foothill::test {
namespace {

using namespace AscendC;

TEST(Copy, GapsOfDataCopyCountBlocks) {
  const GlobalArray<float> x(counting(128));
  const GlobalArray<float> y(64);
  on_cores(1, [&] {
    Locals locals;
    const auto a = locals.filled<float>(64, -1);
    DataCopy(a, x.tensor()[3], {2, 2, 3, 1});
    EXPECT_EQ(values_of(a, 40), numbers(40, [](int i) {
                return i < 16 ? i + 3 : i < 24 ? -1 : i + 19;
              }));
    const auto b = locals.empty<float>(16);
    DataCopy(b, a[24], 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y.tensor(), b, DataCopyParams(2, 1, 0, 4));
  });
  EXPECT_EQ(y.values(), numbers(64, [](int i) {
              return i < 8 ? 43 + i : i >= 40 && i < 48 ? 11 + i : 0;
            }));
}

TEST(Copy, PaddedBurstsTakeWholeBlocksAndWriteExactBytes) {
  const GlobalArray<half> x(counting(40, 1));
  const GlobalArray<half> y(12);
  on_cores(1, [&] {
    Locals locals;
    const auto a = locals.filled<half>(48, -1);
    DataCopyPad(a, x.tensor(), {2, 6, 4, 1, 0}, {true, 1, 2, 9});
    EXPECT_EQ(values_of(a), numbers(48, [](int i) {
                const int lane = i % 32;
                return lane >= 16 ? -1 : lane < 1 || lane > 3 ? 9 : lane + (i < 32 ? 0 : 5);
              }));
    DataCopyPad(y.tensor()[1], a, {2, 8, 1, 2, 0});

    PipeBarrier<PIPE_ALL>();
    DataCopyPad(a, x.tensor(), DataCopyParams{2, 6, 0, 0}, DataCopyPadParams{});
    const Numbers found = values_of(a);
    EXPECT_EQ(found[16], 4);
    EXPECT_TRUE(std::isnan(found[3]) && std::isnan(found[31])) << "the rest of a block is garbage";
    DataCopyPad(a, x.tensor(), {1, 2, 0, 0}, {true, 0, 1, 0x4000});
    EXPECT_EQ(values_of(a, 2), (Numbers{1, 2}));
    DataCopyPad<half, PaddingMode::Compact>(a, x.tensor(), {3, 4, 2, 0, 0}, {});
    EXPECT_EQ(values_of(a, 6), (Numbers{1, 2, 4, 5, 7, 8}));
  });
  EXPECT_EQ(y.values(), (Numbers{0, 9, 1, 2, 3, 0, 9, 6, 7, 8, 0, 0}));
}

TEST(Copy, AtomicModesCombineAcrossCores) {
  const GlobalArray<float> sums(8);
  const GlobalArray<int32_t> most(8);
  const GlobalArray<half> least(16);
  on_cores(5, [&] {
    Locals locals;
    if (GetBlockIdx() == 0) InitGlobalMemory(least.tensor(), 16, 100);
    if (GetBlockIdx() == 1) InitOutput<float>(sums.tensor(), 8, 0.5);
    SyncAll();
    SetAtomicAdd<float>();
    DataCopy(sums.tensor(), locals.filled<float>(8, GetBlockIdx()), 8);
    SetAtomicMax<int32_t>();
    DataCopy(most.tensor(), locals.filled<int32_t>(8, GetBlockIdx() * 7 % 5), 8);
    SetAtomicMin<half>();
    DataCopy(least.tensor(), locals.filled<half>(16, 3 + GetBlockIdx()), 16);
    SetAtomicNone();
  });
  EXPECT_EQ(sums.values(), Numbers(8, 10.5));
  EXPECT_EQ(most.values(), Numbers(8, 4));
  EXPECT_EQ(least.values(), Numbers(16, 3));
}

TEST(Queue, IsFirstInFirstOutAndBuffersLieEndToEnd) {
  on_cores(1, [] {
    TPipe pipe;
    TQue<QuePosition::VECIN, 2> queue;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(queue, 3, 33);
    pipe.InitBuffer(buffer, 128);
    EXPECT_EQ(GetTPipePtr(), &pipe);
    const auto first = queue.AllocTensor<uint8_t>();
    const auto second = queue.AllocTensor<uint8_t>();
    EXPECT_EQ(first.GetSize(), 64);
    EXPECT_EQ(second.GetPhyAddr() - first.GetPhyAddr(), 64);
    EXPECT_EQ(buffer.GetWithOffset<uint8_t>(32, 32).GetPhyAddr() - first.GetPhyAddr(), 3 * 64 + 32);
    queue.EnQue(second);
    queue.EnQue<uint8_t>(first);
    EXPECT_TRUE(queue.HasIdleBuffer() && !queue.VacantInQue());
    EXPECT_EQ(queue.DeQue<uint8_t>().GetPhyAddr(), second.GetPhyAddr());
    EXPECT_EQ(queue.GetTensorCountInQue(), 1);

    first(3) = 42;
    pipe.Reset();
    pipe.InitBuffer(buffer, 32);
    EXPECT_EQ(buffer.Get<uint8_t>().GetValue(3), 42);
  });
}

TEST(Queue, ABoundQueueCarriesDataStraightThrough) {
  const GlobalArray<int8_t> x(counting(96));
  const GlobalArray<int8_t> y(96);
  on_cores(1, [&] {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, 1, 32);
    for (int offset = 0; offset < 96; offset += 32) {
      const auto in = queue.AllocTensor<int8_t>();
      DataCopy(in, x.tensor()[offset], 32);
      queue.EnQue(in);
      const auto out = queue.DeQue<int8_t>();
      DataCopy(y.tensor()[offset], out, 32);
      queue.FreeTensor(out);
    }
  });
  EXPECT_EQ(y.values(), x.values());
}

TEST(Debugging, PrintsInTheOrderOfTheCores) {
  testing::internal::CaptureStdout();
  on_cores(2, [] {
    Locals locals;
    const auto tensor = locals.empty<half>(16);
    Duplicate(tensor, 0.5, 2);
    printf("%ld %.2f\n", GetBlockIdx(), half{1.25});
    if (GetBlockIdx() == 1) DumpTensor(tensor, 7, 3);
  });
  EXPECT_EQ(
      testing::internal::GetCapturedStdout(),
      "0 1.25\n1 1.25\nDumpTensor 7: 3 x half in local memory, on vector core 1\n  0.5 0.5 ?\n");
}

}  // namespace
}  // namespace foothill::test
