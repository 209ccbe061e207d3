#include "loops/elementwise/copy.h"
#include "loops/reduce/sums.h"
#include "ops/attention/flash_call.h"
#include "ops/attention/plans.h"

namespace foothill {
namespace {

// The gradient of the result, and the outputs of the forward call.
struct ForwardResults {
  const Operand& dy;
  const Operand& softmax_max;
  const Operand& softmax_sum;
  const Operand* softmax;
  const Operand& attention;
};

struct GradientOutputs {
  Output dq;
  Output dk;
  Output dv;
  Output dpse;
  Output dsink = {};
};

// Null if the caller has no such input, or does not want its gradient.
const Operand* optional_gradient(Output output, const Operand* input) {
  if (input == nullptr) require_unused(output, "as its input is null");
  return input != nullptr && output ? &output.like(*input) : nullptr;
}

Work flash_gradients(const FlashArguments& given, const ForwardResults& forward,
                     const GradientOutputs& outputs) {
  Steps steps;
  const FlashCall call(given, forward.attention, steps);
  require_unused(forward.softmax, "as the weights are computed again");
  require_same_shape(forward.dy, forward.attention);
  std::array statistics{call.statistic(forward.softmax_max), call.statistic(forward.softmax_sum)};
  for (Operand& each : statistics) {
    if (!call.packs_statistics() || each.is_contiguous()) continue;
    const Operand copy = steps.temporary(each.shape(), each.dtype);
    steps.add(plan_copy(each, copy));
    each = copy;
  }

  const int64_t key_heads = call.whole().key.dims[kHead];
  const Operand dy = as_bnsd(forward.dy, call.layout(), given.head_num);
  const Operand dq = as_bnsd(outputs.dq.like(given.query), call.layout(), given.head_num);
  const Operand dk = as_bnsd(outputs.dk.like(given.key), call.layout(), key_heads);
  const Operand dv = as_bnsd(outputs.dv.like(given.value), call.layout(), key_heads);
  const Operand* dpse = optional_gradient(outputs.dpse, given.pse);
  const Operand* dsink = optional_gradient(outputs.dsink, given.sink);
  std::optional<Operand> sink_terms;
  if (dsink != nullptr) {
    const std::array<int64_t, 4> shape{dq.dims[kBatch], dq.dims[kHead], dq.dims[kPosition], 1};
    sink_terms = steps.temporary(shape, ACL_DOUBLE);
  }

  for (const FlashSequence& sequence : call.sequences()) {
    AttentionGradients own{sequence.queries_of(dy), sequence.queries_of(dq), sequence.keys_of(dk),
                           sequence.keys_of(dv)};
    if (dpse != nullptr) own.bias = *dpse;
    if (sink_terms) own.sink = sequence.queries_of(*sink_terms);
    steps.add(work_of(call.attention_of(sequence, statistics[0], statistics[1]), own));
  }
  if (sink_terms)
    steps.add(sum_along(*sink_terms, 1 << kBatch | 1 << kPosition | 1 << kLast, *dsink));
  return steps.finish();
}

}  // namespace

Work plan_flash_attention_score_grad_v3(
    const Operand& query, const Operand& key, const Operand& value, const Operand& dy,
    const Operand* pse, const Operand* drop_mask, const Operand* atten_mask,
    const Operand& softmax_max, const Operand& softmax_sum, const Operand* softmax_in,
    const Operand& attention_in, const Operand* sink, const IntArray* prefix,
    const IntArray* q_start_idx, const IntArray* kv_start_idx, double scale_value, double keep_prob,
    int64_t pre_tokens, int64_t next_tokens, int64_t head_num, std::string_view input_layout,
    int64_t inner_precise, int64_t sparse_mode, int64_t pse_type, Output dq, Output dk, Output dv,
    Output dpse, Output dsink) {
  FlashArguments given{query,       key,      value,        pse,           drop_mask,
                       atten_mask,  prefix,   scale_value,  keep_prob,     pre_tokens,
                       next_tokens, head_num, input_layout, inner_precise, sparse_mode};
  given.sink = sink;
  given.q_start_idx = q_start_idx;
  given.kv_start_idx = kv_start_idx;
  given.pse_type = pse_type;
  return flash_gradients(given, {dy, softmax_max, softmax_sum, softmax_in, attention_in},
                         {dq, dk, dv, dpse, dsink});
}

Work plan_flash_attention_score_grad_v4(
    const Operand& query, const Operand& key, const Operand& value, const Operand& dy,
    const Operand* pse, const Operand* drop_mask, const Operand* atten_mask,
    const Operand& softmax_max, const Operand& softmax_sum, const Operand* softmax_in,
    const Operand& attention_in, const Operand* sink, const IntArray* prefix,
    const IntArray* actual_seq_q_len, const IntArray* actual_seq_kv_len,
    const IntArray* q_start_idx, const IntArray* kv_start_idx, double scale_value, double keep_prob,
    int64_t pre_tokens, int64_t next_tokens, int64_t head_num, std::string_view input_layout,
    std::string_view softmax_layout, int64_t inner_precise, int64_t sparse_mode, int64_t pse_type,
    int64_t seed, int64_t offset, int64_t out_dtype, Output dq, Output dk, Output dv, Output dpse,
    Output dsink) {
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
  return flash_gradients(given, {dy, softmax_max, softmax_sum, softmax_in, attention_in},
                         {dq, dk, dv, dpse, dsink});
}

Work plan_flash_attention_unpadding_score_grad_v4(
    const Operand& query, const Operand& key, const Operand& value, const Operand& dy,
    const Operand* pse, const Operand* drop_mask, const Operand* atten_mask,
    const Operand& softmax_max, const Operand& softmax_sum, const Operand* softmax_in,
    const Operand& attention_in, const IntArray* prefix, const IntArray* actual_seq_q_len,
    const IntArray* actual_seq_kv_len, double scale_value, double keep_prob, int64_t pre_tokens,
    int64_t next_tokens, int64_t head_num, std::string_view input_layout, int64_t inner_precise,
    int64_t sparse_mode, Output dq, Output dk, Output dv, Output dpse,
    std::string_view softmax_layout) {
  FlashArguments given{query,       key,      value,        pse,           drop_mask,
                       atten_mask,  prefix,   scale_value,  keep_prob,     pre_tokens,
                       next_tokens, head_num, input_layout, inner_precise, sparse_mode};
  given.actual_seq_q_len = actual_seq_q_len;
  given.actual_seq_kv_len = actual_seq_kv_len;
  given.softmax_layout = softmax_layout;
  return flash_gradients(given, {dy, softmax_max, softmax_sum, softmax_in, attention_in},
                         {dq, dk, dv, dpse});
}

}  // namespace foothill
