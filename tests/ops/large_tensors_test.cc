#include <malloc.h>
#include <sys/mman.h>

#include <fstream>

#include "support/operator_session.h"

namespace foothill::test {
namespace {

// Memory that takes pages only where it is touched.
template <class T>
class Sparse {
 public:
  explicit Sparse(size_t count)
      : bytes_(count * sizeof(T)),
        data_(static_cast<T*>(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    if (data_ == MAP_FAILED) throw std::bad_alloc();
  }
  ~Sparse() { munmap(data_, bytes_); }
  Sparse(const Sparse&) = delete;
  Sparse& operator=(const Sparse&) = delete;

  T* data() const { return data_; }
  T& operator[](size_t index) const { return data_[index]; }

 private:
  size_t bytes_;
  T* data_;
};

// E8: no offset may be held in 32 bits. The last row starts at element 2^32.
class FarRows : public OperatorSession {
 protected:
  static constexpr int64_t kRows = 5;
  static constexpr int64_t kPitch = int64_t{1} << 30;
  static constexpr int64_t kColumn = 7;

  FarRows() {
    for (int64_t row = 0; row < kRows; ++row)
      in[row * kPitch + kColumn] = aclFloatToFloat16(static_cast<float>(-1 - row));
  }

  aclTensor* rows_of(const Sparse<aclFloat16>& memory, int64_t columns) {
    return tensor(memory.data(), {kRows, columns}, ACL_FLOAT16, {kPitch, 1});
  }

  Floats result(int64_t column = kColumn) const {
    Floats values(kRows);
    for (int64_t row = 0; row < kRows; ++row)
      values[row] = aclFloat16ToFloat(out[row * kPitch + column]);
    return values;
  }

  Sparse<aclFloat16> in{kRows * kPitch};
  Sparse<aclFloat16> out{kRows * kPitch};
};

TEST_F(FarRows, NllLoss) {
  const aclTensor* self = rows_of(in, kPitch);
  const aclTensor* target =
      tensor(on_device(std::vector<int64_t>(kRows, kColumn)).data(), {kRows}, ACL_INT64);
  aclTensor* total = tensor(&out[1], {1}, ACL_FLOAT16);
  nll_loss(self, target, 0, tensor(out.data(), {kRows}, ACL_FLOAT16, {kPitch}), total);
  EXPECT_EQ(result(0), (Floats{1, 2, 3, 4, 5}));
  nll_loss(self, target, 2, tensor(out.data(), {1}, ACL_FLOAT16), total);
  EXPECT_EQ(result(0)[0], 15);
  nll_loss(self, target, 1, tensor(out.data(), {1}, ACL_FLOAT16), total);
  EXPECT_EQ(result(0)[0], 3);
}

TEST_F(FarRows, ElementWiseOperators) {
  for (const int64_t columns : {8, 1000}) {
    softshrink(rows_of(in, columns), 1, rows_of(out, columns));
    EXPECT_EQ(result(), (Floats{0, -1, -2, -3, -4}));
    hard_shrink_grad(rows_of(in, columns), rows_of(in, columns), 2, rows_of(out, columns));
    EXPECT_EQ(result(), (Floats{0, 0, -3, -4, -5}));
    cast(rows_of(in, columns), ACL_FLOAT16, rows_of(out, columns));
    EXPECT_EQ(result(), (Floats{-1, -2, -3, -4, -5}));
  }
}

TEST_F(FarRows, BicubicBackward) {
  // With aligned corners, 8 columns fall exactly on the even ones of 15.
  for (const int far_axis : {0, 1, 2}) {
    std::vector<int64_t> dims = {1, 1, 1, 8};
    const std::vector<int64_t> strides = {kPitch, kPitch, kPitch, 1};
    dims[far_axis] = kRows;
    const std::vector<int64_t> wider = {dims[0], dims[1], dims[2], 15};
    out[(kRows - 1) * kPitch + 2 * kColumn] = 0;
    bicubic_backward(tensor(in.data(), dims, ACL_FLOAT16, strides), {dims[2], 8}, wider, true,
                     tensor(out.data(), wider, ACL_FLOAT16, strides));
    EXPECT_EQ(result(2 * kColumn), (Floats{-1, -2, -3, -4, -5}));
  }
}

// These outputs are larger than any cache that Foothill counts on, so they are streamed.
using LargeOutputs = OperatorSession;

TEST_F(LargeOutputs, OfElementWiseOperatorsAreRightAtAnyAlignment) {
  constexpr int64_t kCount = 4'300'001;
  Floats values(kCount + 3);
  for (int64_t i = 0; i < kCount; ++i) values[i] = static_cast<float>(i + 1);
  const auto in = on_device(values).first(kCount);
  const auto out = on_device(values).subspan(3);
  softshrink(tensor(in), 1, tensor(out));
  for (int64_t i = 0; i < kCount; ++i) ASSERT_EQ(out[i], static_cast<float>(i));
}

TEST_F(LargeOutputs, OfStridedOperandsAreRight) {
  constexpr int64_t kRows = 2100;
  constexpr int64_t kPitch = 4200;
  Floats values(kRows * kPitch);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i + 1);
  float* in = on_device(values).data();
  const auto out = on_device(values);
  for (const int64_t columns : {2048, 2099}) {
    for (const auto& strides : {std::vector<int64_t>{kPitch, 1}, {kPitch, 2}, {1, kPitch}}) {
      softshrink(tensor(in, {kRows, columns}, ACL_FLOAT, strides), 1,
                 tensor(out.data(), {kRows, columns}));
      int64_t wrong = 0;
      for (int64_t i = 0; i < kRows * columns; ++i) {
        const int64_t place = i / columns * strides[0] + i % columns * strides[1];
        wrong += out[i] != static_cast<float>(place) ? 1 : 0;
      }
      EXPECT_EQ(wrong, 0) << columns << " columns, a stride of " << strides[1];
    }
  }
}

TEST_F(LargeOutputs, OfBicubicBackwardAreRight) {
  constexpr int64_t kRows = 2000;
  constexpr int64_t kIn = 1500;
  constexpr int64_t kOut = 2 * kIn - 1;
  Floats values(kRows * kIn);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i);
  const auto out = on_device(Floats(kRows * kOut, -1));
  bicubic_backward(tensor(on_device(values).data(), {1, 1, kRows, kIn}), {kRows, kIn},
                   {1, 1, kRows, kOut}, true, tensor(out.data(), {1, 1, kRows, kOut}));
  for (int64_t i = 0; i < kRows * kOut; ++i) {
    ASSERT_EQ(out[i], i % kOut % 2 == 0 ? values[i / kOut * kIn + i % kOut / 2] : 0) << i;
  }
}

// Sanitizers and qemu-user have memory of their own, which the kernel counts as ours.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
int64_t kibibytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) {
  }
  int64_t value = 0;
  status >> value;
  return value;
}

TEST_F(LargeOutputs, NeedLittleScratchWhateverTheBatch) {
  restart_with({{"FOOTHILL_THREADS", "2"}});
  constexpr int64_t kCount = 1 << 24;
  float* in = on_device(Floats(kCount)).data();
  float* out = on_device(Floats(kCount)).data();
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // Resets the peak.
  const int64_t before = kibibytes("VmHWM:");

  const aclTensor* transposed = tensor(in, {4096, 4096}, ACL_FLOAT, {1, 4096});
  softshrink(transposed, 1, tensor(out, {4096, 4096}, ACL_FLOAT16));
  hard_shrink_grad(transposed, transposed, 1, tensor(out, {4096, 4096}));
  cast(transposed, ACL_BF16, tensor(out, {4096, 4096}, ACL_BF16));
  nll_loss(tensor(in, {kCount, 1}), tensor(in, {kCount}, ACL_INT32), 1, tensor(out, {}),
           tensor(out + 1, {}));
  bicubic_backward(tensor(in, {256, 256, 16, 16}), {16, 16}, {256, 256, 9, 9}, false,
                   tensor(out, {256, 256, 9, 9}));
  bicubic_backward(tensor(in, {1, 1, 4096, 4096}), {4096, 4096}, {1, 1, 3000, 3000}, false,
                   tensor(out, {1, 1, 3000, 3000}));
  ASSERT_GT(before, 0);
  EXPECT_LT(kibibytes("VmHWM:") - before, 4 << 10);
}
#endif

}  // namespace
}  // namespace foothill::test
