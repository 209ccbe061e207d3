// Tensors placed by address, raw pointers, pools, and the other forms of queues and copies.
#include "support/kernel_session.h"

namespace foothill::test {
namespace {

using namespace AscendC;

TEST(Memory, TensorsPlacedByAddressMeetWhereTheirBytesDo) {
  const GlobalArray<float> x(counting(32));
  std::vector<Numbers> found;
  on_cores(1, [&] {
    const LocalTensor<float> all(TPosition::VECIN, 1024, 32);
    DataCopy(all, x.tensor(), 32);
    LocalTensor<float> by_fields;
    by_fields.address_.logicPos = static_cast<uint8_t>(TPosition::VECOUT);
    by_fields.address_.bufferAddr = 1024 + 32;
    LocalTensor<float> by_pointer;
    TBuffAddr address;
    address.bufferAddr = reinterpret_cast<uint64_t>(all[16].GetPhyAddr());
    by_pointer.SetAddr(address);
    LocalTensor<float> by_offset;
    by_offset.InitBuffer(1024 + 96, 2);
    LocalTensor<float> by_tensor;
    by_tensor.SetAddrWithOffset(all, 4);
    found = {values_of(by_fields, 2),
             values_of(by_pointer[1], 2),
             values_of(by_offset),
             values_of(by_tensor, 1),
             {reinterpret_cast<float*>(get_imm(1024))[5]},
             {1.0 * all.GetPosition(), 1.0 * all.GetLength()}};
  });
  EXPECT_EQ(found, (std::vector<Numbers>{
                       {8, 9}, {17, 18}, {24, 25}, {4}, {5}, {1.0 * int(TPosition::VECIN), 128}}));
}

TEST(Memory, AnAllocatorPlacesTensorsInWholeBlocks) {
  Numbers found;
  on_cores(1, [&] {
    LocalMemAllocator<Hardware::UB> allocator;
    const auto a = allocator.Alloc<half, 3>();
    const auto b = allocator.Alloc<TPosition::VECIN, float>(9);
    const auto c = LocalMemAllocator<Hardware::L1>().Alloc<half>(16);
    found = {1.0 * a.GetSize(), 1.0 * b.address_.bufferAddr, 1.0 * allocator.GetCurAddr(),
             1.0 * c.GetPosition()};
  });
  EXPECT_EQ(found, (Numbers{3, 32, 96, 1.0 * int(TPosition::A1)}));
}

TEST(Memory, TheStackIsWhatNoBufferHas) {
  Numbers found;
  on_cores(1, [&] {
    Locals locals;
    const auto a = locals.filled<float>(64, 1);
    LocalTensor<float> rest;
    PopStackBuffer<float, TPosition::LCM>(rest);
    Duplicate(rest, 2, rest.GetSize());
    found = {values_of(a)[63], rest.GetValue(0), 1.0 * rest.GetLength()};
  });
  EXPECT_EQ(found, (Numbers{1, 2, 192 * 1024 - 256}));
}

TEST(Memory, PoolsShareAndReuseTheirBytes) {
  Numbers found;
  on_cores(1, [&] {
    Locals locals;
    locals.filled<float>(8, 0);
    TBufPool<TPosition::VECCALC> first;
    TBufPool<TPosition::VECCALC> second;
    TBufPool<TPosition::VECIN, 8> inner;
    locals.pipe.InitBufPool(first, 1024);
    locals.pipe.InitBufPool(second, 512, first);
    TBuf<> buffer;
    TQue<TPosition::VECIN, 1> queue;
    const auto note = [&](const LocalTensor<float>& tensor) {
      found.push_back(tensor.address_.bufferAddr);
    };
    first.InitBuffer(buffer, 40);
    note(buffer.AllocTensor<float>());
    first.InitBufPool(inner, 256);
    inner.InitBuffer(queue, 2, 128);
    note(queue.AllocTensor<float>());
    note(queue.AllocTensor<float>());
    second.InitBuffer(buffer, 512);
    buffer.EnQue(buffer.Get<float>());
    note(buffer.DeQue<float>());
    for (int round = 0; round < 100; ++round) {
      first.Reset();
      first.InitBuffer(buffer, 1024);
    }
    note(buffer.Get<float>());
    note(locals.empty<float>(8));
  });
  EXPECT_EQ(found, (Numbers{32, 96, 224, 32, 32, 1056}));
}

TEST(Memory, AQueueOfDepthZeroWorksInPlaceAndKeepsTags) {
  const GlobalArray<float> x(counting(16));
  const GlobalArray<float> y(16);
  on_cores(1, [&] {
    TPipe pipe;
    static constexpr TQueConfig kHints = {};
    TQue<TPosition::VECIN, 0, &kHints> queue;
    pipe.InitBuffer(queue, 2, 32);
    LocalTensor<float> tensors[2];
    for (int i = 0; i < 2; ++i) {
      queue.AllocTensor<float>(tensors[i]);
      DataCopy(tensors[i], x.tensor()[8 * i], 8);
      tensors[i].SetUserTag(100 * (i + 1));
      queue.EnQue(tensors[i]);
    }
    for (const int i : {1, 0}) {
      queue.DeQue<float>(tensors[i]);
      Adds(tensors[i], tensors[i], tensors[i].GetUserTag(), 8);
      TQueSync<PIPE_V, PIPE_MTE3> sync;
      sync.SetFlag(0);
      sync.WaitFlag(0);
      DataCopy(y.tensor()[8 * i], tensors[i], 8);
      queue.FreeTensor(tensors[i]);
    }
    queue.FreeAllEvent();
  });
  EXPECT_EQ(y.values(), numbers(16, [](int i) { return i + (i < 8 ? 100 : 200); }));
}

TEST(Memory, AGlobalTensorCanBeSeenAsAnotherType) {
  const GlobalArray<uint16_t> x(Numbers{1, 2, 3, 4});
  Numbers found;
  on_cores(1, [&] {
    GlobalTensor<uint16_t> narrow;
    narrow.SetGlobalBuffer(x.tensor().GetPhyAddr(), 4);
    const GlobalTensor<uint32_t> wide = narrow.ReinterpretCast<uint32_t>();
    found = {1.0 * wide.GetSize(), 1.0 * wide.GetValue(1)};
  });
  EXPECT_EQ(found, (Numbers{2, 3 + 4 * 65536}));
}

TEST(Memory, SlicesTakeTheirShapeFromThemselvesOrTheTensor) {
  const GlobalArray<float> x(counting(5 * 30));
  Numbers found;
  on_cores(1, [&] {
    Locals locals;
    auto a = locals.filled<float>(48, -1);
    const uint32_t shape[] = {24, 2};
    a.SetShapeInfo(ShapeInfo(2, shape));
    const SliceInfo to[] = {{8, 23, 0, 1}, {0, 1, 0, 1}};
    const SliceInfo from[] = {{2, 20, 3, 1, 30}, {1, 4, 2, 1, 5}};
    DataCopy(a, x.tensor(), to, from, 2);
    found = values_of(a, GetShapeSize(a.GetShapeInfo()));
  });
  EXPECT_EQ(found, numbers(48, [](int i) {
              const int column = i % 24 - 8;
              return column < 0 ? -1 : (i < 24 ? 30 : 120) + 2 + column + (column < 8 ? 0 : 3);
            }));
}

TEST(Memory, PaddingHasItsTypeDeducedOrItsValueSet) {
  const GlobalArray<float> x(counting(16, 1));
  Numbers found;
  on_cores(1, [&] {
    Locals locals;
    const auto a = locals.empty<float>(24);
    const DataCopyPadExtParams pad = {true, 1, 4, 7.0F};
    DataCopyPad(a, x.tensor(), {1, 12, 0, 0, 0}, pad);
    SetPadValue(9.0F);
    DataCopyPad(a[8], x.tensor(), {1, 24, 0, 0, 0}, {false, 0, 2, 0});
    DataCopy(a[16], x.tensor()[8], {1, 1, 0, 0}, {});
    found = values_of(a);
  });
  EXPECT_EQ(found, (Numbers{7, 1, 2, 3, 7, 7,  7,  7,  1,  2,  3,  4,
                            5, 6, 9, 9, 9, 10, 11, 12, 13, 14, 15, 16}));
}

TEST(Memory, BuiltInCopiesWorkOnOffsetsAndPointers) {
  const GlobalArray<half> x(counting(64));
  const GlobalArray<half> y(48);
  on_cores(1, [&] {
    half* const in = x.tensor().GetPhyAddr();
    half* const out = y.tensor().GetPhyAddr();
    auto* const pointer = reinterpret_cast<half*>(get_imm(512));
    copy_gm_to_ubuf(static_cast<half*>(nullptr), in, 0, 2, 1, 2, 0);
    set_mov_pad_val(0x4000);
    copy_gm_to_ubuf_align_b16(static_cast<void*>(pointer + 32), in + 5, 0, 1, 6, 1, 1, 0, 0);
    PipeBarrier<PIPE_ALL>();
    copy_ubuf_to_ubuf(pointer, static_cast<half*>(nullptr), 0, 1, 2, 0, 0);
    PipeBarrier<PIPE_ALL>();
    copy_ubuf_to_gm(out, reinterpret_cast<half*>(512), 0, 1, 2, 0, 0);
    copy_ubuf_to_gm_align_b8(static_cast<void*>(out + 33), pointer + 32, 0, 1, 10, 0, 0, 0, 0);
  });
  const Numbers tail = {0, 2, 5, 6, 7, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
  EXPECT_EQ(y.values(), numbers(48, [&](int i) {
              return i < 16 ? i : i < 32 ? i + 32 : tail[i - 32];
            }));
}

TEST(Memory, AnAtomicModeHasATypeAndAnOperation) {
  const GlobalArray<float> y(Numbers(32, 2));
  on_cores(1, [&] {
    Locals locals;
    void* const three = locals.filled<float>(8, 3).GetPhyAddr();
    const auto put = [&](int block) {
      copy_ubuf_to_gm(static_cast<void*>(y.tensor().GetPhyAddr(8 * block)), three, 0, 1, 1, 0, 0);
    };
    set_atomic_f32();
    put(0);
    set_atomic_min();
    put(1);
    set_atomic_none();
    SetAtomicAdd<int32_t>();
    SetAtomicType<float>();
    put(2);
    InitSocState();
    put(3);
  });
  EXPECT_EQ(y.values(), numbers(32, [](int i) { return Numbers{5, 2, 5, 3}[i / 8]; }));
}

TEST(Memory, EachAtomicBuiltInNamesItsType) {
  const auto combined = [](auto zero, void (*set_type)(), void (*set_operation)()) {
    using T = decltype(zero);
    const GlobalArray<T> y(numbers(32 / sizeof(T), [](int i) { return i == 0 ? -2 : 7; }));
    on_cores(1, [&] {
      Locals locals;
      T* const three = locals.filled<T>(32 / sizeof(T), 3).GetPhyAddr();
      set_type();
      set_operation();
      copy_ubuf_to_gm(y.data(), three, 0, 1, 1, 0, 0);
      DisableDmaAtomic();
    });
    return Numbers{y.values()[0], y.values()[1]};
  };
  EXPECT_EQ(combined(int16_t{}, set_atomic_s16, set_atomic_max), (Numbers{3, 7}));
  EXPECT_EQ(combined(int32_t{}, set_atomic_s32, set_atomic_add), (Numbers{1, 10}));
  EXPECT_EQ(combined(half{}, set_atomic_f16, set_atomic_max), (Numbers{3, 7}));
  EXPECT_EQ(combined(bfloat16_t{}, set_atomic_bf16, set_atomic_add), (Numbers{1, 10}));
}

TEST(Memory, PaddedBuiltInCopiesPadByTheWidthInTheirName) {
  const GlobalArray<uint8_t> x(counting(4, 1));
  const GlobalArray<uint8_t> y(12);
  on_cores(1, [&] {
    void* const second = reinterpret_cast<void*>(32);
    set_mov_pad_val(9);
    copy_gm_to_ubuf_align_b8(static_cast<void*>(nullptr), x.data(), 0, 1, 3, 1, 0, 0, 0);
    copy_gm_to_ubuf_align_b32(second, x.data(), 0, 1, 4, 1, 0, 0, 0);
    PipeBarrier<PIPE_ALL>();
    copy_ubuf_to_gm_align_b16(y.data(), static_cast<void*>(nullptr), 0, 1, 4, 0, 0, 0, 0);
    copy_ubuf_to_gm_align_b32(y.data() + 4, second, 0, 1, 8, 0, 0, 0, 0);
  });
  EXPECT_EQ(y.values(), (Numbers{9, 1, 2, 3, 9, 0, 0, 0, 1, 2, 3, 4}));
}

}  // namespace
}  // namespace foothill::test
