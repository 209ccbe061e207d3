// Masks, moves between lanes, loads and stores.
#include "support/session_950.h"

namespace foothill::test {
namespace {

using namespace AscendC;
using namespace AscendC::Reg;

#define EXPECT_EACH(values, count, formula) \
  EXPECT_EQ(values, numbers(count, [&]([[maybe_unused]] int i) { return formula; }))

TEST(RegisterMasks, AreMadeForEachWidth) {
  on_bench([](Bench& bench) {
    EXPECT_EACH(bench.read_mask<uint8_t>(CreateMask<float>()), 256, i % 4 == 0);
    EXPECT_EACH(bench.read_mask<half>(CreateMask<half, MaskPattern::VL3>()), 128, i < 3);
    EXPECT_EACH(bench.read_mask<half>(CreateMask<half, MaskPattern::M3>()), 128, i % 3 == 0);
    EXPECT_EACH(bench.read_mask<float>(CreateMask<float, MaskPattern::Q>()), 64, i < 16);
    EXPECT_EACH(bench.read_mask<float>(CreateMask<float, MaskPattern::ALLF>()), 64, 0);
    uint32_t count = 70;
    EXPECT_EACH(bench.read_mask<float>(UpdateMask<float>(count)), 64, 1);
    EXPECT_EACH(bench.read_mask<float>(UpdateMask<float>(count)), 64, i < 6);
    EXPECT_EQ(count, 0U);
    SetVectorMask<half>(2, 5);
    EXPECT_EACH(bench.read_mask<half>(MoveMask<half>()), 128, i == 0 || i == 2 || i == 65);
    MaskReg mask;
    MaskGenWithRegTensor<uint32_t, 1>(mask, bench.holding<uint32_t>(counting(64)));
    EXPECT_EACH(bench.read_mask<float>(mask), 64, i == 1 || i == 32 || i == 33);
  });
}

[[gnu::noinline]] MaskReg second_mask_for(uint32_t count) {
  UpdateMask<float>(count);
  return UpdateMask<float>(count);
}

TEST(RegisterMasks, GiveTheCountBackWhenTheScopeEnds) {
  on_bench([](Bench& bench) {
    uint32_t count = 100;
    MaskReg mask;
    __VEC_SCOPE__ {
      UpdateMask<float>(count);
      mask = second_mask_for(count + 30);
    }
    EXPECT_EQ(count, 100U);
    EXPECT_EACH(bench.read_mask<float>(mask), 64, i < 2);
  });
}

TEST(RegisterMasks, CombineAndMove) {
  on_bench([](Bench& bench) {
    const auto p = [](int i) { return i % 2 == 0; };
    const auto q = [](int i) { return i % 3 == 0; };
    const MaskReg a = bench.mask_where<half>(p);
    const MaskReg b = bench.mask_where<half>(q);
    const MaskReg on = CreateMask<half, MaskPattern::H>();
    MaskReg dst;
    MaskReg other;
    const auto got = [&] { return bench.read_mask<half>(dst); };
    MaskAnd(dst, a, b, on);
    EXPECT_EACH(got(), 128, i < 64 && p(i) && q(i));
    Or(dst, a, b, on);
    EXPECT_EACH(got(), 128, i < 64 && (p(i) || q(i)));
    MaskXor(dst, a, b, on);
    EXPECT_EACH(got(), 128, i < 64 && p(i) != q(i));
    MaskNot(dst, b, on);
    EXPECT_EACH(got(), 128, i < 64 && !q(i));
    MaskSel(dst, a, b, on);
    EXPECT_EACH(got(), 128, i < 64 ? p(i) : q(i));
    MaskMov(dst, b, on);
    EXPECT_EACH(got(), 128, i < 64 && q(i));
    MaskInterleave<half>(other, dst, a, b);
    EXPECT_EACH(got(), 128, i % 2 == 0 ? p(64 + i / 2) : q(64 + i / 2));
    MaskDeInterleave<half>(other, dst, other, dst);
    EXPECT_EACH(got(), 128, q(i));
    MaskUnPack<HighLowPart::HIGHEST>(other, b);
    EXPECT_EACH(bench.read_mask<float>(other), 64, q(64 + i));
    MaskPack(dst, other);
    EXPECT_EACH(got(), 128, i < 64 && q(64 + i));
  });
}

TEST(RegisterLanes, FillAndMove) {
  on_bench([](Bench& bench) {
    const MaskReg front = CreateMask<int16_t, MaskPattern::VL8>();
    RegTensor<int16_t> a;
    RegTensor<int16_t> b;
    RegTensor<int16_t> dst;
    Arange(a, 10);
    Arange<int16_t, IndexOrder::DECREASE_ORDER>(b, -1);
    Duplicate(dst, 4);
    Duplicate<int16_t, MaskMergeMode::MERGING>(dst, 5, front);
    EXPECT_EACH(bench.read(dst), 128, i < 8 ? 5 : 4);
    Move(dst, b, front);
    EXPECT_EACH(bench.read(dst), 128, i < 8 ? -1 - i : 4);
    Duplicate<int16_t, HighLowPart::HIGHEST>(dst, a, front);
    EXPECT_EACH(bench.read(dst), 128, i < 8 ? 137 : 0);
    Gather(dst, a, bench.holding<uint16_t>(numbers(128, [](int i) { return 3 * i; })));
    EXPECT_EACH(bench.read(dst), 128, 10 + 3 * i % 128);

    const MaskReg thirds = CreateMask<int16_t, MaskPattern::M3>();
    Squeeze(dst, a, thirds);
    EXPECT_EACH(bench.read(dst), 128, i < 43 ? 10 + 3 * i : 0);
    Unsqueeze(dst, thirds);
    EXPECT_EACH(bench.read(dst), 128, (i + 2) / 3);

    RegTensor<int32_t> wide;
    UnPack<int32_t, int16_t, HighLowPart::HIGHEST>(wide, b);
    EXPECT_EACH(bench.read(wide), 64, -65 - i);
    Pack<int16_t, int32_t, HighLowPart::HIGHEST>(dst, wide);
    EXPECT_EACH(bench.read(dst), 128, i < 64 ? 0 : -1 - i);

    Interleave(a, b, a, b);
    EXPECT_EACH(bench.read(b), 128, i % 2 == 0 ? 74 + i / 2 : -65 - i / 2);
    DeInterleave(a, b, a, b);
    EXPECT_EACH(bench.read(a), 128, 10 + i);
  });
}

TEST(RegisterCopies, LoadInEachDistribution) {
  on_bench([](Bench& bench) {
    uint16_t* memory = bench.memory<uint16_t>(counting(512));
    RegTensor<uint16_t> dst;
    RegTensor<uint16_t> odd;
    DataCopy<uint16_t, LoadDist::DIST_BRC_B16>(dst, memory + 3);
    EXPECT_EACH(bench.read(dst), 128, 3);
    DataCopy<uint16_t, LoadDist::DIST_US_B16>(dst, memory);
    EXPECT_EACH(bench.read(dst), 128, i / 2);
    DataCopy<uint16_t, LoadDist::DIST_DS_B16>(dst, memory);
    EXPECT_EACH(bench.read(dst), 128, 2 * i);
    DataCopy<uint16_t, LoadDist::DIST_BLK>(dst, memory + 16);
    EXPECT_EACH(bench.read(dst), 128, 16 + i % 16);
    DataCopy<uint16_t, LoadDist::DIST_E2B_B16>(dst, memory + 8);
    EXPECT_EACH(bench.read(dst), 128, 8 + i / 16);
    LoadAlign<uint16_t, LoadDist::DIST_UNPACK_B16>(dst, memory);
    EXPECT_EACH(bench.read(dst), 128, i % 2 == 0 ? i / 2 : 0);
    LoadAlign<uint16_t, LoadDist::DIST_UNPACK4_B8>(dst, memory);
    EXPECT_EACH(bench.read(dst), 128, i % 4 == 0 ? i / 4 : 0);
    LoadAlign(dst, memory, CreateAddrReg<uint16_t>(2, 16, 1, 64));
    EXPECT_EACH(bench.read(dst), 128, 96 + i);
    LoadAlign<uint16_t, DataCopyMode::DATA_BLOCK_COPY>(dst, memory, 3,
                                                       CreateMask<half, MaskPattern::H>());
    EXPECT_EACH(bench.read(dst), 128, i < 64 ? i / 16 * 48 + i % 16 : 0);
    for (int round = 0; round < 2; ++round) {
      LoadAlign<uint16_t, PostLiteral::POST_MODE_UPDATE, LoadDist::DIST_DINTLV_B16>(dst, odd,
                                                                                    memory, 256);
      EXPECT_EACH(bench.read(dst), 128, 256 * round + 2 * i);
      EXPECT_EACH(bench.read(odd), 128, 256 * round + 2 * i + 1);
    }

    MaskReg mask;
    uint8_t* const bits = bench.memory<uint8_t>(Numbers(64, 0b0001'0001));
    LoadAlign<uint8_t, MaskDist::DIST_US>(mask, bits);
    EXPECT_EACH(bench.read_mask<uint8_t>(mask), 256, i % 8 < 2);
    LoadAlign<uint8_t, MaskDist::DIST_DS>(mask, bits);
    EXPECT_EACH(bench.read_mask<uint8_t>(mask), 256, i % 2 == 0);
    StoreAlign<uint8_t, MaskDist::DIST_PACK>(bits, mask);
    EXPECT_EACH(Numbers(bits, bits + 32), 32, i < 16 ? 255 : 17);
  });
}

TEST(RegisterCopies, CountAMasksOffsetsInBytes) {
  on_bench([](Bench& bench) {
    uint32_t* const start = bench.memory<uint32_t>(Numbers(24));
    uint32_t* moving = start;
    MaskReg mask = CreateMask<uint8_t>();
    DataCopy(start, mask, CreateAddrReg<uint32_t>(1, 32));
    EXPECT_EACH(Numbers(start, start + 24), 24, i / 8 == 1 ? UINT32_MAX : 0);
    for (int round = 0; round < 3; ++round) {
      DataCopy<uint32_t, PostLiteral::POST_MODE_UPDATE>(mask, moving, 32);
      EXPECT_EACH(bench.read_mask<uint8_t>(mask), 256, round == 1);
    }
  });
}

TEST(RegisterCopies, StoreInEachDistribution) {
  on_bench([](Bench& bench) {
    const auto a = bench.holding<uint16_t>(counting(128, 1));
    const auto b = bench.holding<uint16_t>(counting(128, 500));
    const MaskReg all = CreateMask<half>();
    const auto stored = [&](const auto& store) {
      uint16_t* const memory = bench.memory<uint16_t>(Numbers(256));
      store(memory);
      return Numbers(memory, memory + 256);
    };
#define EXPECT_STORED(formula, ...) \
  EXPECT_EACH(stored([&](uint16_t* to) { __VA_ARGS__; }), 256, formula)
    EXPECT_STORED(i < 128 && i % 3 == 0 ? i + 1 : 0,
                  DataCopy(to, a, CreateMask<half, MaskPattern::M3>()));
    EXPECT_STORED(i == 5 ? 500 : 0,
                  DataCopy<uint16_t, StoreDist::DIST_FIRST_ELEMENT_B16>(to + 5, b, all));
    EXPECT_STORED(i < 32 ? 2 * i + 1 : 0, StoreAlign<uint16_t, StoreDist::DIST_PACK_B32>(
                                              to, a, CreateMask<float, MaskPattern::H>()));
    EXPECT_STORED(i < 32 ? 4 * i + 1 + 256 * (4 * i + 3) : 0,
                  StoreAlign<uint16_t, StoreDist::DIST_PACK4_B32>(to, a, all));
    EXPECT_STORED(i % 2 == 0 ? 1 + i / 2 : 500 + i / 2,
                  StoreAlign<uint16_t, StoreDist::DIST_INTLV_B16>(to, a, b, all));
    EXPECT_STORED(i < 128 ? 1 + i : 372 + i,
                  StoreAlign<uint16_t, PostLiteral::POST_MODE_UPDATE>(to, a, 64, all),
                  StoreAlign(to, b, CreateAddrReg<uint16_t>(1, 64), all));
    EXPECT_STORED(
        i / 32 * 16 + i % 16 + (i % 32 < 16 ? 1 : 500),
        StoreAlign<uint16_t, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::POST_MODE_UPDATE>(to, a, 2,
                                                                                           1, all),
        StoreAlign<uint16_t, DataCopyMode::DATA_BLOCK_COPY>(to, b, 2, all));
    EXPECT_STORED(i >= 3 && i < 10 ? i - 2 : 0, Store(to + 3, a, 7));
    EXPECT_STORED(i >= 1 && i <= 128 ? i + 499 : 0, Scatter(to, b, a, all));
#undef EXPECT_STORED
  });
}

TEST(RegisterCopies, CopyRunsThatAreNotAligned) {
  for (const int length : {1, 5, 8, 37, 64}) {
    on_bench([&](Bench& bench) {
      float* from = bench.memory<float>(counting(400)) + 3;
      float* const start = bench.memory<float>(Numbers(400, -1));
      float* to = start + 6;
      RegTensor<float> run;
      UnalignRegForLoad ahead;
      UnalignRegForStore behind;
      LoadUnAlignPre(ahead, from);
      for (int i = 0; i < 4; ++i) {
        LoadUnAlign(run, ahead, from, length);
        StoreUnAlign(to, run, behind, length);
      }
      StoreUnAlignPost(to, behind, 0);
      EXPECT_EACH(Numbers(start, start + 400), 400, i >= 6 && i < 6 + 4 * length ? i - 3 : -1);
      Load(run, from);
      EXPECT_EACH(bench.read(run), 64, 3 + 4 * length + i);
    });
  }
}

TEST(RegisterCopies, StoreSqueezedLanesOneAfterAnother) {
  on_bench([](Bench& bench) {
    int32_t* const to = bench.memory<int32_t>(Numbers(64, -1));
    RegTensor<int32_t> kept;
    UnalignReg behind;
    ClearSpr<SpecialPurposeReg::AR>();
    for (int round = 0; round < 2; ++round) {
      Arange(kept, 66 * round);
      GatherMask<int32_t, GatherMaskMode::STORE_REG>(kept, kept,
                                                     CreateMask<int32_t, MaskPattern::M3>());
      DataCopyUnAlign(to, kept, behind);
    }
    DataCopyUnAlignPost(to, behind);
    EXPECT_EQ(GetSpr<SpecialPurposeReg::AR>(), 44 * 4);
    EXPECT_EACH(Numbers(to, to + 64), 64, i < 44 ? 3 * i : -1);
  });
}

TEST(RegisterCopies, GatherElementsAndBlocks) {
  on_bench([](Bench& bench) {
    float* const memory = bench.memory<float>(counting(256));
    RegTensor<float> dst;
    // The lanes that are off have indices far outside.
    DataCopyGather(dst, memory,
                   bench.holding<uint32_t>(numbers(64, [](int i) { return i < 32 ? 7 * i : 1e9; })),
                   CreateMask<float, MaskPattern::H>());
    EXPECT_EACH(bench.read(dst), 64, i < 32 ? 7 * i : 0);
    GatherB(dst, memory,
            bench.holding<uint32_t>(numbers(64, [](int i) { return (63 - i) % 8 * 64; })),
            CreateMask<float, MaskPattern::VL4>());
    EXPECT_EACH(bench.read(dst), 64, i < 32 ? (7 - i / 8) * 16 + i % 8 : 0);
    RegTensor<uint16_t> widened;
    Gather(widened, bench.memory<uint8_t>(counting(256)),
           bench.holding<uint16_t>(counting(128, 100)), CreateMask<half>());
    EXPECT_EACH(bench.read(widened), 128, 100 + i);
  });
}

}  // namespace
}  // namespace foothill::test
