// Checks the arguments that all forms of FlashAttentionScore and its gradient share, and turns them
// into an Attention for each sequence.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "opbase/arguments.h"
#include "opbase/steps.h"
#include "ops/attention/layouts.h"

namespace foothill {

// A form leaves out what it has no parameter for.
struct FlashArguments {
  const Operand& query;
  const Operand& key;
  const Operand& value;
  const Operand* pse;
  const Operand* drop_mask;
  const Operand* atten_mask;
  const IntArray* prefix;
  double scale;
  double keep_prob;
  int64_t pre_tokens;
  int64_t next_tokens;
  int64_t head_num;
  std::string_view input_layout;
  int64_t inner_precise;
  int64_t sparse_mode;
  const Operand* sink = nullptr;
  const IntArray* q_start_idx = nullptr;
  const IntArray* kv_start_idx = nullptr;
  int64_t pse_type = 1;
  const IntArray* actual_seq_q_len = nullptr;
  const IntArray* actual_seq_kv_len = nullptr;
  std::string_view softmax_layout = {};
  int64_t out_dtype = 0;
  std::optional<RandomStream> stream = {};
};

// A stretch of the positions. Outside TND there is one, which has them all.
struct FlashSequence {
  int64_t first_query;
  int64_t queries;
  int64_t first_key;
  int64_t keys;
  int64_t first_drop_bit = 0;
  Band band = {};
  std::vector<int64_t> prefixes = {};

  Operand queries_of(const Operand& operand) const;
  Operand keys_of(const Operand& operand) const;
};

class FlashCall {
 public:
  // Adds the steps that must come before the attention. `result` may be an input.
  FlashCall(const FlashArguments& given, Output result, Steps& steps);

  Layout layout() const { return layout_; }
  // Over all positions, and without statistics.
  const Attention& whole() const { return whole_; }
  const std::vector<FlashSequence>& sequences() const { return sequences_; }

  // Checks softmaxMax or softmaxSum, which may be an input.
  const Operand& statistic(Output given) const;
  // Whether attention_of needs the statistics to be contiguous.
  bool packs_statistics() const { return packs_statistics_; }

  Attention attention_of(const FlashSequence& sequence, const Operand& maxima,
                         const Operand& sums) const;

 private:
  void take_bias(const FlashArguments& given);
  void take_mask(const FlashArguments& given, Steps& steps);
  void take_bands(const FlashArguments& given);
  void take_dropout(const FlashArguments& given, Steps& steps);
  Operand statistic_of(const FlashSequence& sequence, const Operand& all) const;

  Layout layout_;
  bool packs_statistics_;
  Attention whole_;
  std::vector<FlashSequence> sequences_;
};

// For a tensor that has no use in this call. `reason` completes "but it must be null or empty".
void require_unused(const Operand* operand, const char* reason);
void require_unused(Output output, const char* reason);

}  // namespace foothill
