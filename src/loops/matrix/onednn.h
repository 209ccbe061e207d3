// Large float32 products by oneDNN, where it is installed. It is loaded on first use.
#pragma once

#include "runtime/plan.h"

namespace foothill {

// Whether oneDNN, if it is installed, would do this product faster.
bool suits_onednn(const Operand& left, const Operand& right, const Operand& out);

// The three have the same batch axes. Returns `own` for a product that oneDNN would not do faster,
// and else work that falls back on it.
Work preferring_onednn(Work own, const Operand& left, const Operand& right, const Operand& out);

}  // namespace foothill
