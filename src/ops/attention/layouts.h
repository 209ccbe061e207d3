// Gives the tensors of attention the axes batch, head, position and one more, and checks them.
#pragma once

#include "opbase/values.h"
#include "ops/attention/attention.h"

namespace foothill {

// TND becomes a batch of one.
enum class Layout { kBnsd, kBsnd, kBsh, kSbh, kTnd };

Operand as_bnsd(const Operand& given, Layout layout, int64_t heads);

// How many heads a key has, by its shape and that of a query from as_bnsd.
int64_t heads_of_key(const Operand& key, Layout layout, const Operand& query);

// The shape of the result, from a query and a value that as_bnsd has given.
IntArray result_shape(const Operand& query, const Operand& value, Layout layout);

// The query, the key, the value and the result must fit each other.
void require_matching_heads(const Attention& attention);

// It has only a shape and a name.
Operand scores_of(const Attention& attention);

// For a mode that may be from 0 to `most`.
void require_within(const char* name, int64_t value, int64_t most);

}  // namespace foothill
