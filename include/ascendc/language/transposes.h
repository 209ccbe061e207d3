// Transposes of 16 blocks at a time, and between the layouts NCHW and NHWC.
#pragma once

#include "ascendc/language/repeats.h"

namespace AscendC {

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(fhk::Whole n, fhk::Whole c, fhk::Whole h, fhk::Whole w,
                               TransposeType type)
      : nSize(n.value), cSize(c.value), hSize(h.value), wSize(w.value), transposeType(type) {}

  int64_t nSize = 0;
  int64_t cSize = 0;
  int64_t hSize = 0;
  int64_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

// The halves are for types of one byte. The strides count blocks.
struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dst_high, bool src_high, fhk::Whole repeat,
                                 fhk::Whole dst_repeat, fhk::Whole src_repeat)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(repeat.value),
        dstRepStride(dst_repeat.value),
        srcRepStride(src_repeat.value) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  int64_t repeatTimes = 1;
  int64_t dstRepStride = 0;
  int64_t srcRepStride = 0;
};

}  // namespace AscendC

#pragma GCC visibility push(default)
namespace foothill::kernel {

// Where each of 16 blocks starts.
struct BlockList {
  template <class T>
  FOOTHILL_INLINE BlockList(const AscendC::LocalTensor<T>* tensors) {
    for (int i = 0; i < 16; ++i) blocks[i] = local_of(tensors[i]);
  }
  template <class T>
  FOOTHILL_INLINE BlockList(T* const* pointers) {
    for (int i = 0; i < 16; ++i) blocks[i] = local_at(TPosition::VECCALC, pointers[i]);
  }
  FOOTHILL_INLINE BlockList(const uint64_t* addresses) {
    for (int i = 0; i < 16; ++i)
      blocks[i] = local_at(TPosition::VECCALC, reinterpret_cast<const void*>(addresses[i]));
  }

  Local blocks[16];
};

void transpose_images(Callee callee, const Local& dst, const Operand& src,
                      const AscendC::TransposeParamsExt& params);
void transpose_blocks(Element element, const BlockList& dst, const BlockList& src,
                      const AscendC::TransDataTo5HDParams& params);
// Each tensor holds 16 addresses.
void transpose_listed_blocks(Element element, const Local& dst, const Local& src,
                             const AscendC::TransDataTo5HDParams& params);

}  // namespace foothill::kernel
#pragma GCC visibility pop

namespace AscendC {

FOOTHILL_DECLARE_ROW(Transpose)

// Of 16 by 16 elements. The empty pack lets an author's own function win.
template <class T, class... None, class = std::enable_if_t<sizeof...(None) == 0>>
FOOTHILL_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               None... /*none*/) {
  fhk::transpose_images(fhk::rows::kTranspose, fhk::local_of(dst), fhk::operand(src), {});
}

template <class T>
FOOTHILL_INLINE void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const LocalTensor<uint8_t>& tmp, const TransposeParamsExt& params) {
  if (params.transposeType != TransposeType::TRANSPOSE_ND2ND_B16)
    fhk::use_as_scratch("Transpose", fhk::local_of(tmp));
  fhk::transpose_images(fhk::rows::kTranspose, fhk::local_of(dst), fhk::operand(src), params);
}

template <class T>
FOOTHILL_INLINE void TransDataTo5HD(const LocalTensor<T>* dst, const LocalTensor<T>* src,
                                    const TransDataTo5HDParams& params) {
  fhk::transpose_blocks(fhk::kElementOf<T>, dst, src, params);
}

template <class T>
FOOTHILL_INLINE void TransDataTo5HD(const uint64_t* dst, const uint64_t* src,
                                    const TransDataTo5HDParams& params) {
  fhk::transpose_blocks(fhk::kElementOf<T>, dst, src, params);
}

template <class T>
FOOTHILL_INLINE void TransDataTo5HD(const LocalTensor<uint64_t>& dst,
                                    const LocalTensor<uint64_t>& src,
                                    const TransDataTo5HDParams& params) {
  fhk::transpose_listed_blocks(fhk::kElementOf<T>, fhk::local_of(dst), fhk::local_of(src), params);
}

template <class T>
FOOTHILL_INLINE void TransDataTo5HDImpl(T* const* dst, T* const* src,
                                        const TransDataTo5HDParams& params) {
  fhk::transpose_blocks(fhk::kElementOf<T>, dst, src, params);
}

}  // namespace AscendC
