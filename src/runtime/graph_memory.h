// A graph reads its addresses afresh at each replay, so memory that the program frees must last as
// long as a task of a graph uses it. Any thread may call these, and may drop a claim under any
// lock.
#pragma once

#include <cstdint>
#include <memory>

namespace foothill {

// While the result lives, so does the allocation's memory.
std::shared_ptr<const void> claim_for_graph(uint64_t allocation);

// The allocation has been freed. Its claims, if it has any, take a share in `memory`.
void keep_for_graphs(uint64_t allocation, const std::shared_ptr<void>& memory) noexcept;

}  // namespace foothill
