// Arguments of a direct launch that are left unwritten.
#include "rule_case.h"

namespace {

constexpr int kRow = 28;
constexpr int kRows = kElements / kRow;

void copy_row(Kernel& k, const LocalTensor<float>& row, int place) {
  // for row_left_out: warning unwritten-output: bytes \[336, 448\) of argument 2.*112 of its 1008
  // for rows_that_are_no_scatter: warning unwritten-output: bytes \[0, 112\) of argument 2
  // for rows_that_are_not_added: warning unwritten-output: bytes \[896, 1008\) of argument 2
  DataCopyPad(k.y[place * kRow], row, DataCopyExtParams{1, kRow * sizeof(float), 0, 0, 0});
}

CASE(row_left_out, kRows) {
  if (GetBlockIdx() != 3 || !faulty) copy_row(k, k.zeros(kRow), GetBlockIdx());
}

CASE(rows_that_are_no_scatter, 1) {
  const auto row = k.zeros(kRow);
  const int first = faulty ? 1 : 1 + row.ReinterpretCast<int32_t>().GetValue(0);
  for (int place = first; place < kRows; ++place) copy_row(k, row, place);
}

CASE(rows_that_are_not_added, 1) {
  const auto row = k.zeros(kRow);
  if (!faulty) SetAtomicAdd<float>();
  for (int place = 0; place + 1 < kRows; ++place) copy_row(k, row, place);
  SetAtomicNone();
}

CASE(row_written_through_a_pointer, 1) {
  const auto row = k.zeros(kRow);
  const DataCopyExtParams each{1, kRow * sizeof(float), 0, 0, 0};
  // warning unwritten-output: bytes \[0, 112\) of argument 2
  for (int place = 1; place < kRows; ++place) DataCopyPad(k.y[place * kRow], row, each);
  if (!faulty) *k.y.GetPhyAddr(5) = 1;
}

}  // namespace
