// Checks the arguments, and gives every tensor the axes batch, head, position and one more.
#include <algorithm>

#include "loops/axes.h"
#include "loops/elementwise/broadcast.h"
#include "loops/matrix/shared_type.h"
#include "loops/promotion.h"
#include "ops/attention/attention.h"
#include "ops/attention/layouts.h"
#include "ops/attention/plans.h"

namespace foothill {
namespace {

// Of the inputs, and of the output.
std::pair<Layout, Layout> layouts_named(std::string_view name) {
  using enum Layout;
  if (name == "BNSD") return {kBnsd, kBnsd};
  if (name == "BSND") return {kBsnd, kBsnd};
  if (name == "BSH") return {kBsh, kBsh};
  if (name == "BNSD_BSND") return {kBnsd, kBsnd};
  refuse("inputLayout is \"{}\", but must be BSH, BSND, BNSD or BNSD_BSND", name);
}

const Operand& only_member(const char* name, OperandList list) {
  if (list.size() != 1) refuse("{} has {} tensors, but must have one", name, list.size());
  return list[0];
}

// With a row for each query and a column for each key. It may have more of both.
Operand for_each_score(const Operand& given, const Attention& attention) {
  const Operand scores = scores_of(attention);
  if (given.rank < 2 || given.rank > 4 || given.dims[given.rank - 2] < scores.dims[2] ||
      given.dims[given.rank - 1] < scores.dims[3]) {
    refuse("{} has shape {}, but it must have rank 2 to 4, and at least {} rows and {} columns",
           given.name, list_text(given.shape()), scores.dims[2], scores.dims[3]);
  }
  const Operand cut = narrowed(narrowed(given, given.rank - 2, 0, scores.dims[2]), given.rank - 1,
                               0, scores.dims[3]);
  return broadcast_to(cut.rank == 3 ? with_new_axis(cut, 1) : cut, scores);
}

std::vector<int64_t> lengths_for(const char* name, const IntArray* given, const Operand& whole) {
  if (given == nullptr || given->empty()) return {};
  if ((given->size() != 1 && std::ssize(*given) != whole.dims[0]) || std::ranges::min(*given) < 0 ||
      std::ranges::max(*given) > whole.dims[2]) {
    refuse("{} is {}, but must have {} entries or one for all, from 0 to {}", name,
           list_text(*given), whole.dims[0], whole.dims[2]);
  }
  return *given;
}

}  // namespace

Work plan_fused_infer_attention_score_v2(
    const Operand& query, OperandList key, OperandList value, const Operand* pse_shift,
    const Operand* atten_mask, const IntArray* actual_seq_lengths,
    const IntArray* actual_seq_lengths_kv, int64_t num_heads, double scale, int64_t pre_tokens,
    int64_t next_tokens, std::string_view input_layout, int64_t num_key_value_heads,
    int64_t sparse_mode, int64_t inner_precise, int64_t block_size, int64_t antiquant_mode,
    bool softmax_lse_flag, int64_t key_antiquant_mode, int64_t value_antiquant_mode, Output out,
    Output softmax_lse) {
  require_within("sparseMode", sparse_mode, 1);
  require_within("innerPrecise", inner_precise, 3);
  require_within("blockSize", block_size, 0);
  require_within("antiquantMode", antiquant_mode, 0);
  require_within("keyAntiquantMode", key_antiquant_mode, 0);
  require_within("valueAntiquantMode", value_antiquant_mode, 0);
  if (num_heads < 1) refuse("numHeads is {}, but must be positive", num_heads);
  const int64_t key_heads = num_key_value_heads == 0 ? num_heads : num_key_value_heads;
  if (key_heads < 1 || num_heads % key_heads != 0) {
    refuse("numKeyValueHeads is {}, but must be 0 or divide numHeads, {}", key_heads, num_heads);
  }
  const auto [layout, out_layout] = layouts_named(input_layout);
  const Operand queries = as_bnsd(query, layout, num_heads);
  const Operand keys = as_bnsd(only_member("key", key), layout, key_heads);
  const Operand values = as_bnsd(only_member("value", value), layout, key_heads);
  const aclDataType dtype = shared_type({&queries, &keys, &values});
  const Operand& result = out.given_or(result_shape(queries, values, out_layout), dtype);
  Attention attention{queries, keys, values, as_bnsd(result, out_layout, num_heads), scale};
  require_matching_heads(attention);
  attention.query_lengths = lengths_for("actualSeqLengths", actual_seq_lengths, attention.query);
  attention.key_lengths = lengths_for("actualSeqLengthsKv", actual_seq_lengths_kv, attention.key);

  if (pse_shift != nullptr) attention.bias = for_each_score(*pse_shift, attention);
  if (atten_mask != nullptr) attention.mask = for_each_score(*atten_mask, attention);
  if (sparse_mode == 1 && atten_mask == nullptr)
    refuse("attenMask is null, but sparseMode 1 needs it");
  if (attention.mask && sparse_mode == 0) attention.band = Band::around(0, pre_tokens, next_tokens);
  if (attention.query.dims[2] == 1 &&
      (attention.band.first > 0 || attention.band.last < attention.key.dims[2] - 1)) {
    refuse(
        "preTokens is {} and nextTokens {}, but with one query they must let it see every key, "
        "since its position is not known",
        pre_tokens, next_tokens);
  }
  if (softmax_lse_flag) {
    if (!softmax_lse) fail(ACLNN_ERR_PARAM_NULLPTR, "softmaxLse is null");
    View expected = attention.query;
    expected.dims[3] = 1;
    attention.log_sum =
        softmax_lse.with_shape(expected.shape(), computing_type(dtype), "which is [B, N, S, 1]");
  }
  return work_of(attention);
}

}  // namespace foothill
