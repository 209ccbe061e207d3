#include "ops/attention/flash_call.h"

#include <algorithm>

#include "loops/axes.h"
#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/copy.h"
#include "loops/matrix/shared_type.h"
#include "loops/promotion.h"
#include "ops/attention/causal_mask.h"

namespace foothill {
namespace {

enum SparseMode {
  kMaskAndBand,
  kMaskAlone,
  kCausalFromStart,
  kCausalFromEnd,
  kBandFromEnd,
  kPrefixInMask,
  kPrefixAndFixedMask,
  kLastIsBand,
  kFirstIsBand
};

constexpr int64_t kStatisticCopies = 8;

bool has_entries(const IntArray* array) { return array != nullptr && !array->empty(); }

Layout flash_layout_named(std::string_view name) {
  using enum Layout;
  if (name == "BNSD") return kBnsd;
  if (name == "BSND") return kBsnd;
  if (name == "BSH") return kBsh;
  if (name == "SBH") return kSbh;
  if (name == "TND") return kTnd;
  refuse("inputLayout is \"{}\", but must be BSH, SBH, BSND, BNSD or TND", name);
}

void check_modes(const FlashArguments& given, Layout layout) {
  const bool is_tnd = layout == Layout::kTnd;
  require_within("innerPrecise", given.inner_precise, 3);
  require_within("outDtype", given.out_dtype, 0);
  require_within("sparseMode", given.sparse_mode, is_tnd ? kFirstIsBand : kPrefixAndFixedMask);
  if (is_tnd && given.sparse_mode == kPrefixInMask) refuse("sparseMode is 5, which TND lacks");
  if (given.pse_type != 1) refuse("pseType is {}, but Foothill supports only 1", given.pse_type);
  if (has_entries(given.q_start_idx) || has_entries(given.kv_start_idx)) {
    refuse("qStartIdx or kvStartIdx has entries, but Foothill supports none");
  }
  if (has_entries(given.actual_seq_q_len) != is_tnd ||
      has_entries(given.actual_seq_kv_len) != is_tnd) {
    refuse(
        "inputLayout is \"{}\", but actualSeqQLen and actualSeqKvLen go with TND, and only with it",
        given.input_layout);
  }
  if (!given.softmax_layout.empty() && given.softmax_layout != "same_as_input") {
    refuse(R"(softmaxLayout is "{}", but must be "" or "same_as_input")", given.softmax_layout);
  }
  if (!given.softmax_layout.empty() && !is_tnd) {
    refuse("softmaxLayout is \"{}\", which needs the inputLayout TND", given.softmax_layout);
  }
}

Attention heads_of(const FlashArguments& given, Layout layout, Output result) {
  check_modes(given, layout);
  if (given.head_num < 1) refuse("headNum is {}, but must be positive", given.head_num);
  const Operand query = as_bnsd(given.query, layout, given.head_num);
  const int64_t key_heads = heads_of_key(given.key, layout, query);
  const Operand key = as_bnsd(given.key, layout, key_heads);
  const Operand value = as_bnsd(given.value, layout, key_heads);
  const Operand& out =
      result.given_or(result_shape(query, value, layout), shared_type({&query, &key, &value}));
  Attention attention{query, key, value, as_bnsd(out, layout, given.head_num), given.scale};
  require_matching_heads(attention);
  return attention;
}

// The lists hold where each sequence ends. Zeros at their end stand for no sequence.
std::vector<FlashSequence> sequences_ending_at(const IntArray& query_ends, const IntArray& key_ends,
                                               const Attention& whole) {
  if (query_ends.size() != key_ends.size()) {
    refuse("actualSeqKvLen has {} entries, but must have {}, as actualSeqQLen does",
           key_ends.size(), query_ends.size());
  }
  size_t count = query_ends.size();
  while (count > 0 && query_ends[count - 1] == 0 && key_ends[count - 1] == 0) --count;
  const auto length_at = [](const char* name, const IntArray& ends, size_t i, const Operand& all) {
    const int64_t first = i > 0 ? ends[i - 1] : 0;
    if (ends[i] < first || ends[i] > all.dims[kPosition]) {
      refuse("entry {} of {} is {}, but must be from {} to {}, the length of {}", i, name, ends[i],
             first, all.dims[kPosition], all.name);
    }
    return ends[i] - first;
  };
  std::vector<FlashSequence> sequences;
  for (size_t i = 0; i < count; ++i) {
    const int64_t queries = length_at("actualSeqQLen", query_ends, i, whole.query);
    const int64_t keys = length_at("actualSeqKvLen", key_ends, i, whole.key);
    sequences.push_back({query_ends[i] - queries, queries, key_ends[i] - keys, keys});
  }
  return sequences;
}

// Positions after the last sequence see nothing and are seen by nothing, so they get zeros.
void add_leftovers(std::vector<FlashSequence>& sequences, const Attention& whole) {
  const FlashSequence last = sequences.empty() ? FlashSequence{0, 0, 0, 0} : sequences.back();
  const int64_t query_end = last.first_query + last.queries;
  const int64_t key_end = last.first_key + last.keys;
  const int64_t queries = whole.query.dims[kPosition] - query_end;
  const int64_t keys = whole.key.dims[kPosition] - key_end;
  if (queries > 0) sequences.push_back({query_end, queries, key_end, 0});
  if (keys > 0) sequences.push_back({query_end, 0, key_end, keys});
}

// A leading axis of three could be the batch or the head.
Operand broadcast_to_scores(const Operand& given, const Attention& whole) {
  if (given.rank == 3 && given.dims[0] != 1) {
    refuse("{} has shape {}, but it must have rank 4 to differ between samples or heads",
           given.name, list_text(given.shape()));
  }
  return broadcast_to(given, scores_of(whole));
}

}  // namespace

Operand FlashSequence::queries_of(const Operand& operand) const {
  return narrowed(operand, kPosition, first_query, queries);
}

Operand FlashSequence::keys_of(const Operand& operand) const {
  return narrowed(operand, kPosition, first_key, keys);
}

FlashCall::FlashCall(const FlashArguments& given, Output result, Steps& steps)
    : layout_(flash_layout_named(given.input_layout)),
      packs_statistics_(layout_ == Layout::kTnd && given.softmax_layout.empty()),
      whole_(heads_of(given, layout_, result)) {
  if (layout_ == Layout::kTnd) {
    sequences_ = sequences_ending_at(*given.actual_seq_q_len, *given.actual_seq_kv_len, whole_);
  } else {
    sequences_.push_back({0, whole_.query.dims[kPosition], 0, whole_.key.dims[kPosition]});
  }
  take_bias(given);
  if (given.atten_mask != nullptr) take_mask(given, steps);
  take_bands(given);
  take_dropout(given, steps);
  add_leftovers(sequences_, whole_);
}

void FlashCall::take_bias(const FlashArguments& given) {
  if (given.pse != nullptr) {
    if (layout_ == Layout::kTnd) refuse("pse is given, but Foothill does not support it with TND");
    whole_.bias = broadcast_to_scores(*given.pse, whole_);
    whole_.scales_bias = true;
  }
  if (given.sink != nullptr) {
    require_shape(*given.sink, std::array{given.head_num}, "which is [headNum]");
    Operand queries = whole_.query;
    queries.dims[kLast] = 1;
    whole_.sink = broadcast_to(with_new_axis(with_new_axis(*given.sink, 1), 2), queries);
  }
}

void FlashCall::take_mask(const FlashArguments& given, Steps& steps) {
  const Operand& mask = *given.atten_mask;
  int64_t queries = 0;
  int64_t keys = 0;
  for (const FlashSequence& sequence : sequences_) {
    queries = std::max(queries, sequence.queries);
    keys = std::max(keys, sequence.keys);
  }
  if (given.sparse_mode > kMaskAlone && given.sparse_mode != kPrefixInMask) {
    const int64_t more_rows = given.sparse_mode == kPrefixAndFixedMask ? kCausalMaskSide / 2 : 0;
    steps.add(check_causal_mask(mask, kCausalMaskSide + more_rows, queries, keys));
  } else if (layout_ != Layout::kTnd) {
    whole_.mask = broadcast_to_scores(mask, whole_);
  } else if (mask.rank == 2 && mask.dims[0] >= queries && mask.dims[1] >= keys) {
    Operand scores = scores_of(whole_);
    scores.dims[kPosition] = mask.dims[0];
    scores.dims[kLast] = mask.dims[1];
    whole_.mask = broadcast_to(mask, scores);
  } else {
    refuse("{} has shape {}, but with TND it must have rank 2, and at least {} rows and {} columns",
           mask.name, list_text(mask.shape()), queries, keys);
  }
}

void FlashCall::take_bands(const FlashArguments& given) {
  const int64_t mode = given.sparse_mode;
  const bool is_tnd = layout_ == Layout::kTnd;
  const bool has_prefix = mode == kPrefixInMask || mode == kPrefixAndFixedMask;
  const int64_t samples = is_tnd ? std::ssize(*given.actual_seq_q_len) : whole_.query.dims[kBatch];
  const IntArray prefix = given.prefix != nullptr ? *given.prefix : IntArray();
  if (std::ssize(prefix) != (has_prefix ? samples : 0)) {
    refuse("prefix has {} entries, but with sparseMode {} it must have {}", prefix.size(), mode,
           has_prefix ? samples : 0);
  }
  if (given.atten_mask == nullptr) return;  // Then no mode hides anything.
  for (size_t i = 0; i < sequences_.size(); ++i) {
    FlashSequence& sequence = sequences_[i];
    const bool is_band = mode == kBandFromEnd || (mode == kFirstIsBand && i == 0) ||
                         (mode == kLastIsBand && i + 1 == sequences_.size());
    const int64_t from_end = std::min(sequence.keys, Band::kUnlimited) - sequence.queries;
    if (is_band || mode == kMaskAndBand) {
      sequence.band = Band::around(is_band ? from_end : 0, given.pre_tokens, given.next_tokens);
    } else if (mode != kMaskAlone) {
      sequence.band.last = mode == kCausalFromStart || mode == kFirstIsBand ? 0 : from_end;
    }
    if (has_prefix) sequence.prefixes = is_tnd ? IntArray{prefix[i]} : prefix;
    for (const int64_t length : sequence.prefixes) {
      if (length >= 0 && length <= sequence.keys) continue;
      refuse("prefix has the entry {}, but it must be from 0 to {}", length, sequence.keys);
    }
  }
}

void FlashCall::take_dropout(const FlashArguments& given, Steps& steps) {
  if (std::isnan(given.keep_prob) || given.keep_prob <= 0 || given.keep_prob > 1) {
    refuse("keepProb is {}, but must be above 0 and at most 1", given.keep_prob);
  }
  // torch_npu makes no mask for a probability that is all but 1.
  if (static_cast<float>(given.keep_prob) < 1 && given.drop_mask == nullptr && !given.stream) {
    refuse("dropMask is null, but keepProb {} needs it", given.keep_prob);
  }
  whole_.dropout = {given.keep_prob, {}, given.stream.value_or(RandomStream())};
  if (given.keep_prob == 1 && given.drop_mask == nullptr) return;
  int64_t bits = 0;
  for (FlashSequence& sequence : sequences_) {
    sequence.first_drop_bit = bits;
    int64_t own = 0;
    if (__builtin_mul_overflow(sequence.queries_of(whole_.query).count() / whole_.query.dims[kLast],
                               sequence.keys, &own) ||
        __builtin_add_overflow(bits, own, &bits)) {
      refuse("keepProb is {}, but there are too many scores for dropout", given.keep_prob);
    }
  }
  if (given.drop_mask == nullptr) return;
  Operand mask = *given.drop_mask;
  if (mask.count() < ceil_div<int64_t>(bits, 8)) {
    refuse("dropMask has {} bytes, but it must have a bit for each of the {} scores", mask.count(),
           bits);
  }
  if (!mask.is_contiguous()) {
    mask = steps.temporary(mask.shape(), mask.dtype);
    steps.add(plan_copy(*given.drop_mask, mask));
  }
  whole_.dropout.mask = mask;
}

const Operand& FlashCall::statistic(Output given) const {
  const auto& dims = whole_.query.dims;
  const aclDataType dtype = computing_type(whole_.out.dtype);
  if (layout_ == Layout::kTnd) {
    return given.with_shape(std::array{dims[kPosition], dims[kHead], kStatisticCopies}, dtype,
                            "which is [T, N, 8]");
  }
  return given.with_shape(std::array{dims[kBatch], dims[kHead], dims[kPosition], kStatisticCopies},
                          dtype, "which is [B, N, S, 8]");
}

Operand FlashCall::statistic_of(const FlashSequence& sequence, const Operand& all) const {
  if (layout_ != Layout::kTnd) return all;
  Operand own = sequence.queries_of(as_bnsd(all, layout_, whole_.query.dims[kHead]));
  if (packs_statistics_) own.strides = contiguous_view(own.shape(), own.dtype).strides;
  return own;
}

Attention FlashCall::attention_of(const FlashSequence& sequence, const Operand& maxima,
                                  const Operand& sums) const {
  Attention own = whole_;
  own.query = sequence.queries_of(own.query);
  own.key = sequence.keys_of(own.key);
  own.value = sequence.keys_of(own.value);
  own.out = sequence.queries_of(own.out);
  if (own.sink) own.sink = sequence.queries_of(*own.sink);
  if (sequence.queries == 0 || sequence.keys == 0) own.mask.reset();
  if (own.mask) {
    own.mask =
        narrowed(narrowed(*own.mask, kPosition, 0, sequence.queries), kLast, 0, sequence.keys);
  }
  own.maxima = statistic_of(sequence, maxima);
  own.sums = statistic_of(sequence, sums);
  own.prefixes = sequence.prefixes;
  own.band = sequence.band;
  own.dropout.first_bit = sequence.first_drop_bit;
  return own;
}

void require_unused(const Operand* operand, const char* reason) {
  if (operand != nullptr && operand->count() > 0) {
    refuse("{} has shape {}, but it must be null or empty, {}", operand->name,
           list_text(operand->shape()), reason);
  }
}

void require_unused(Output output, const char* reason) {
  if (output) require_unused(&output.given_or(std::array<int64_t, 1>{0}, ACL_FLOAT), reason);
}

}  // namespace foothill
