#include "loops/elementwise/copy.h"
#include "ops/attention/flash_call.h"
#include "ops/attention/plans.h"

namespace foothill {
namespace {

Work flash_attention(const FlashArguments& given, Output softmax_max, Output softmax_sum,
                     Output softmax_out, Output attention_out) {
  Steps steps;
  const FlashCall call(given, attention_out, steps);
  require_unused(softmax_out, "as the weights are never held");
  const std::array statistics{call.statistic(softmax_max), call.statistic(softmax_sum)};
  std::array written = statistics;
  for (Operand& each : written) {
    if (call.packs_statistics() && !each.is_contiguous()) {
      each = steps.temporary(each.shape(), each.dtype);
    }
  }
  for (const FlashSequence& sequence : call.sequences()) {
    steps.add(work_of(call.attention_of(sequence, written[0], written[1])));
  }
  for (size_t i = 0; i < written.size(); ++i) {
    if (written[i].slot != statistics[i].slot) steps.add(plan_copy(written[i], statistics[i]));
  }
  return steps.finish();
}

}  // namespace

Work plan_flash_attention_score_v3(
    const Operand& query, const Operand& key, const Operand& value, const Operand* pse,
    const Operand* drop_mask, const Operand* atten_mask, const Operand* sink,
    const IntArray* prefix, const IntArray* q_start_idx, const IntArray* kv_start_idx,
    double scale_value, double keep_prob, int64_t pre_tokens, int64_t next_tokens, int64_t head_num,
    std::string_view input_layout, int64_t inner_precise, int64_t sparse_mode, int64_t pse_type,
    Output softmax_max, Output softmax_sum, Output softmax_out, Output attention_out) {
  FlashArguments given{query,       key,      value,        pse,           drop_mask,
                       atten_mask,  prefix,   scale_value,  keep_prob,     pre_tokens,
                       next_tokens, head_num, input_layout, inner_precise, sparse_mode};
  given.sink = sink;
  given.q_start_idx = q_start_idx;
  given.kv_start_idx = kv_start_idx;
  given.pse_type = pse_type;
  return flash_attention(given, softmax_max, softmax_sum, softmax_out, attention_out);
}

Work plan_flash_attention_score_v4(
    const Operand& query, const Operand& key, const Operand& value, const Operand* pse,
    const Operand* drop_mask, const Operand* atten_mask, const Operand* sink,
    const IntArray* prefix, const IntArray* actual_seq_q_len, const IntArray* actual_seq_kv_len,
    const IntArray* q_start_idx, const IntArray* kv_start_idx, double scale_value, double keep_prob,
    int64_t pre_tokens, int64_t next_tokens, int64_t head_num, std::string_view input_layout,
    int64_t inner_precise, int64_t sparse_mode, int64_t out_dtype, int64_t pse_type,
    std::string_view softmax_layout, int64_t seed, int64_t offset, Output softmax_max,
    Output softmax_sum, Output softmax_out, Output attention_out) {
  FlashArguments given{query,       key,      value,        pse,           drop_mask,
                       atten_mask,  prefix,   scale_value,  keep_prob,     pre_tokens,
                       next_tokens, head_num, input_layout, inner_precise, sparse_mode};
  given.sink = sink;
  given.q_start_idx = q_start_idx;
  given.kv_start_idx = kv_start_idx;
  given.pse_type = pse_type;
  given.actual_seq_q_len = actual_seq_q_len;
  given.actual_seq_kv_len = actual_seq_kv_len;
  given.softmax_layout = softmax_layout;
  given.out_dtype = out_dtype;
  given.stream = {static_cast<uint64_t>(seed), static_cast<uint64_t>(offset)};
  return flash_attention(given, softmax_max, softmax_sum, softmax_out, attention_out);
}

Work plan_flash_attention_var_len_score_v4(
    const Operand& query, const Operand& key, const Operand& value, const Operand* pse,
    const Operand* drop_mask, const Operand* atten_mask, const IntArray* prefix,
    const IntArray* actual_seq_q_len, const IntArray* actual_seq_kv_len, double scale_value,
    double keep_prob, int64_t pre_tokens, int64_t next_tokens, int64_t head_num,
    std::string_view input_layout, int64_t inner_precise, int64_t sparse_mode,
    std::string_view softmax_layout, Output softmax_max, Output softmax_sum, Output softmax_out,
    Output attention_out) {
  FlashArguments given{query,       key,      value,        pse,           drop_mask,
                       atten_mask,  prefix,   scale_value,  keep_prob,     pre_tokens,
                       next_tokens, head_num, input_layout, inner_precise, sparse_mode};
  given.actual_seq_q_len = actual_seq_q_len;
  given.actual_seq_kv_len = actual_seq_kv_len;
  given.softmax_layout = softmax_layout;
  return flash_attention(given, softmax_max, softmax_sum, softmax_out, attention_out);
}

}  // namespace foothill
