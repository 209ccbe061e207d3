// A matrix product in raw cube code: c = a * b, where a is m by k, b is k by n, and all are
// row-major. The sizes may be ragged. matrix_product.cpp and dense_layer.cpp use it.
#pragma once

#include "kernel_operator.h"

class CubeProduct {
  template <class T>
  using Local = AscendC::LocalTensor<T>;
  using TPosition = AscendC::TPosition;

 public:
  static constexpr uint32_t kTile = 64;

  __aicore__ inline CubeProduct(AscendC::TPipe& pipe, GM_ADDR a, GM_ADDR b, GM_ADDR c, uint32_t n,
                                uint32_t k)
      : n_(n), k_(k) {
    a_.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(a));
    b_.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(b));
    c_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(c));
    pipe.InitBuffer(a1_, 2, kTile * kTile * sizeof(half));
    pipe.InitBuffer(b1_, 2, kTile * kTile * sizeof(half));
    pipe.InitBuffer(a2_, 2, kTile * kTile * sizeof(half));
    pipe.InitBuffer(b2_, 2, kTile * kTile * sizeof(half));
    pipe.InitBuffer(sums_, 2, kTile * kTile * sizeof(float));
  }

  // Computes up to kTile rows of c.
  __aicore__ inline void ComputeRows(uint32_t row, uint32_t rows) {
    for (uint32_t column = 0; column < n_; column += kTile) {
      const uint32_t columns = min(kTile, n_ - column);
      Local<float> sums = sums_.AllocTensor<float>();
      for (uint32_t term = 0; term < k_; term += kTile) {
        const uint32_t terms = min(kTile, k_ - term);
        Local<half> a = Load(a1_, a2_, a_[row * k_ + term], rows, terms, k_, false);
        Local<half> b = Load(b1_, b2_, b_[term * n_ + column], terms, columns, n_, true);
        AscendC::MmadParams product;
        product.m = Fractals(rows) * 16;  // Never 1, which would read `a` as a plain vector.
        product.n = columns;
        product.k = terms;
        product.cmatrixInitVal = term == 0;
        AscendC::Mmad(sums, a, b, product);
        AscendC::PipeBarrier<PIPE_M>();
        a2_.FreeTensor(a);
        b2_.FreeTensor(b);
      }
      sums_.EnQue(sums);

      sums = sums_.DeQue<float>();
      AscendC::FixpipeParamsV220 out;
      out.mSize = rows;
      out.nSize = columns;
      out.srcStride = Fractals(rows) * 16;
      out.dstStride = n_;
      AscendC::Fixpipe(c_[row * n_ + column], sums, out);
      sums_.FreeTensor(sums);
    }
  }

 private:
  // A fractal of half is 16 by 16.
  __aicore__ static inline uint32_t Fractals(uint32_t size) { return (size + 15) / 16; }

  // Takes a tile through L1, where fractals go down the rows first, to L0, where they go across.
  // L0B holds each fractal transposed.
  template <class L1Queue, class L0Queue>
  __aicore__ static inline Local<half> Load(L1Queue& l1Queue, L0Queue& l0Queue,
                                            const AscendC::GlobalTensor<half>& tile, uint32_t rows,
                                            uint32_t columns, uint32_t pitch, bool transposes) {
    AscendC::Nd2NzParams copy;
    copy.ndNum = 1;
    copy.nValue = rows;
    copy.dValue = columns;
    copy.srcDValue = pitch;
    copy.dstNzC0Stride = Fractals(rows) * 16;
    copy.dstNzNStride = 1;
    Local<half> l1 = l1Queue.template AllocTensor<half>();
    AscendC::DataCopy(l1, tile, copy);
    l1Queue.EnQue(l1);

    l1 = l1Queue.template DeQue<half>();
    Local<half> l0 = l0Queue.template AllocTensor<half>();
    AscendC::LoadData2DParams load;
    load.repeatTimes = Fractals(columns);
    load.srcStride = Fractals(rows);
    load.ifTranspose = transposes;
    for (uint32_t i = 0; i < Fractals(rows); ++i)
      AscendC::LoadData(l0[i * Fractals(columns) * 256], l1[i * 256], load);
    l1Queue.FreeTensor(l1);
    l0Queue.EnQue(l0);
    return l0Queue.template DeQue<half>();
  }

  uint32_t n_;
  uint32_t k_;
  AscendC::GlobalTensor<half> a_;
  AscendC::GlobalTensor<half> b_;
  AscendC::GlobalTensor<float> c_;
  AscendC::TQue<TPosition::A1, 1> a1_;
  AscendC::TQue<TPosition::B1, 1> b1_;
  AscendC::TQue<TPosition::A2, 1> a2_;
  AscendC::TQue<TPosition::B2, 1> b2_;
  AscendC::TQue<TPosition::CO1, 1> sums_;
};
