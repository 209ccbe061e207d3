// Conversion steps that only move bits: copies, fills, nibbles, and the parts of complex numbers.
#include <cstring>
#include <tuple>

#include "kernels/convert.h"
#include "kernels/convert_steps.h"
#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/convert_layout.cc"
#include <hwy/foreach_target.h>

#include "kernels/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

struct Unchanged {
  HWY_INLINE VBits operator()(VBits value) const { return value; }
};

template <int kBits>
void copy(const Row& row) {
  if constexpr (kBits >= 8) {
    if (row.stream) return map_raw_row<uint32_t, kBits / 8>(row, Unchanged());
  }
  std::memmove(row.out, row.in, row.count * kBits / 8);
}

void fill(const Blocks& blocks) {
  constexpr size_t kVectors = kCacheLineBytes / sizeof(VBits);
  VBits line[kVectors];
  for (size_t i = 0; i < kVectors; ++i)
    line[i] = load(Bits(), blocks.operands[1].data + i * sizeof(VBits));
  const auto [out, bytes, stream] = std::tuple(
      blocks.operands[0].data, blocks.operands[0].bytes_for(blocks.count), blocks.stream);
  for (size_t at = 0; at < bytes; at += kCacheLineBytes) {
    for (size_t i = 0; i < kVectors; ++i) store(line[i], out + at + i * sizeof(VBits), stream);
  }
}

// Codes 0 to 7 and their negatives, as FLOAT8_E5M2.
alignas(16) constexpr uint8_t kE2M1[16] = {0x00, 0x38, 0x3C, 0x3E, 0x40, 0x42, 0x44, 0x46,
                                           0x80, 0xB8, 0xBC, 0xBE, 0xC0, 0xC2, 0xC4, 0xC6};
alignas(16) constexpr uint8_t kE1M2[16] = {0x00, 0x34, 0x38, 0x3A, 0x3C, 0x3D, 0x3E, 0x3F,
                                           0x80, 0xB4, 0xB8, 0xBA, 0xBC, 0xBD, 0xBE, 0xBF};

template <const uint8_t* kTable>
void unpack(const Row& row) {
  const auto [in, out, count] = std::tuple(row.in, row.out, row.count);
#if HWY_TARGET == HWY_SCALAR
  for (size_t i = 0; i < count; ++i) {
    out[i] = std::byte{kTable[std::to_integer<int>(in[i / 2] >> (i % 2 * 4)) & 0xF]};
  }
#else
  const hn::ScalableTag<uint8_t> bytes;
  const hn::ScalableTag<uint16_t> pairs;
  for (size_t i = 0; i < count; i += kQuad) {
    const auto packed = load_widened<uint8_t>(pairs, in + i / 2);
    const auto codes = (packed | hn::ShiftLeft<4>(packed)) & hn::Set(pairs, 0x0F0F);
    store(hn::TableLookupBytes(hn::LoadDup128(bytes, kTable), hn::BitCast(bytes, codes)), out + i);
  }
#endif
}

void pack(const Row& row) {
  const auto [in, out, count] = std::tuple(row.in, row.out, row.count);
  const hn::ScalableTag<uint16_t> pairs;
  for (size_t i = 0; i < count; i += 2 * hn::MaxLanes(pairs)) {
    const auto codes = load(pairs, in + i) & hn::Set(pairs, 0x0F0F);
    store(hn::TruncateTo(hn::Rebind<uint8_t, decltype(pairs)>(), codes | hn::ShiftRight<4>(codes)),
          out + i / 2);
  }
}

template <class Part>
void real_part(const Row& row) {
  const auto [in, out, count] = std::tuple(row.in, row.out, row.count);
  for (size_t i = 0; i < count * sizeof(Part); i += sizeof(Part)) {
    store_unaligned(load_unaligned<Part>(in + 2 * i), out + i);
  }
}

template <class Part>
void with_zero_imaginary_part(const Row& row) {
  const auto [in, out, count] = std::tuple(row.in, row.out, row.count);
  for (size_t i = 0; i < count * sizeof(Part); i += sizeof(Part)) {
    store_unaligned(load_unaligned<Part>(in + i), out + 2 * i);
    store_unaligned(Part{0}, out + 2 * i + sizeof(Part));
  }
}

RowKernel copy_kernel(int bits) {
  constexpr RowKernel kBySize[] = {copy<4>, copy<8>, copy<16>, copy<32>, copy<64>, copy<128>};
  return kBySize[std::countr_zero(bits / 4U)];
}

RowKernel unpack_kernel(aclDataType from) {
  return from == ACL_FLOAT4_E2M1 ? unpack<kE2M1> : unpack<kE1M2>;
}

RowKernel real_part_kernel(int bits) {
  return bits == 16 ? real_part<uint16_t> : bits == 32 ? real_part<uint32_t> : real_part<uint64_t>;
}

RowKernel zero_imaginary_kernel(int bits) {
  if (bits == 16) return with_zero_imaginary_part<uint16_t>;
  return bits == 32 ? with_zero_imaginary_part<uint32_t> : with_zero_imaginary_part<uint64_t>;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

RowKernel copy_elements(int bits) { return FOOTHILL_DISPATCH(copy_kernel)(bits); }

FormulaKernel fill_kernel() { return FOOTHILL_DISPATCH(fill); }

RowKernel unpack_float4(aclDataType from) { return FOOTHILL_DISPATCH(unpack_kernel)(from); }

RowKernel pack_nibbles() { return FOOTHILL_DISPATCH(pack); }

RowKernel take_real_part(int part_bits) { return FOOTHILL_DISPATCH(real_part_kernel)(part_bits); }

RowKernel add_zero_imaginary_part(int part_bits) {
  return FOOTHILL_DISPATCH(zero_imaginary_kernel)(part_bits);
}

}  // namespace foothill
#endif
