#include "ops/attention/query_blocks.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/parallel.h"
#include "kernels/row.h"

namespace foothill {
namespace {

// What the second cache holds of each of the tiles that a thread has at once.
constexpr int64_t kKeyTileElements = 16 << 10;
constexpr int64_t kBlockElements = 32 << 10;
// With fewer queries than this, packing the keys for each member would not pay.
constexpr int64_t kFewestApart = 96;
constexpr int64_t kEnoughJobs = 8;

}  // namespace

QueryBlocks::QueryBlocks(const Attention& given, aclDataType type)
    : given_(given),
      type_(type),
      key_heads_(given.key.dims[kHead]),
      group_(given.query.dims[kHead] / key_heads_),
      widest_(round_up(std::max<int64_t>({given.query.dims[kLast], given.value.dims[kLast], 1}),
                       kScoreStep)),
      is_interleaved_(given.query.dims[kPosition] < kFewestApart),
      run_rows_(given.query.dims[kPosition] * (is_interleaved_ ? group_ : 1)),
      query_step_(HeadProducts::query_step(given.query.dtype)),
      keys_at_once_(std::clamp<int64_t>(std::bit_floor<uint64_t>(kKeyTileElements / widest_),
                                        kScoreStep, kMostKeys)) {
  const bool has_few_jobs = heads() * runs() * ceil_div(run_rows_, kMostQueries) < kEnoughJobs;
  const int64_t most =
      std::clamp(kBlockElements / widest_, kScoreStep, has_few_jobs ? kFewestApart : kMostQueries);
  const int64_t rows = std::max<int64_t>(run_rows_, 1);
  block_rows_ = std::min(round_up(ceil_div(rows, ceil_div(rows, most)), query_step_), most);
}

QueryBlock QueryBlocks::block(int64_t head, int64_t place) const {
  const int64_t first = place % blocks_in_run() * block_rows_;
  return {head, place / blocks_in_run() * run_rows_ + first,
          std::min(block_rows_, run_rows_ - first)};
}

QueryBlock QueryBlocks::counted_part(QueryBlock block) const {
  const int64_t length = entry_for(block, given_.query_lengths, given_.query.dims[kPosition]);
  const int64_t rows = length * (is_interleaved_ ? group_ : 1);
  block.rows = std::clamp<int64_t>(rows - block.first % run_rows_, 0, block.rows);
  return block;
}

void QueryBlocks::find_bands(const QueryBlock& block, KeyRange* bands) const {
  const int64_t prefix = entry_for(block, given_.prefixes, 0);
  const int64_t length = entry_for(block, given_.key_lengths, key_count());
  const int64_t first = block.first % run_rows_;
  for (int64_t row = 0; row < block.rows; ++row) {
    const int64_t position = is_interleaved_ ? (first + row) / group_ : first + row;
    bands[row] = {std::max<int64_t>(position + given_.band.first, 0),
                  std::min(std::max(position + given_.band.last + 1, prefix), length)};
  }
}

DroppedKeys QueryBlocks::dropped(const Task& task, const QueryBlock& block, int64_t row,
                                 KeyRange keys) const {
  const int64_t positions = given_.query.dims[kPosition];
  const int64_t own = block.first + row;
  const int64_t query = block.head * group_ * positions +
                        (is_interleaved_ ? own % group_ * positions + own / group_ : own);
  return {task, given_.dropout, query * key_count() + keys.begin, keys.end - keys.begin};
}

Rows QueryBlocks::rows_of(const Operand& operand, aclDataType as) const {
  const int64_t stride = stride_of(operand, kHead);
  Axes rows = Axes().add(operand, kBatch);
  if (is_interleaved_) {
    rows.add(key_heads_, key_heads_ > 1 ? group_ * stride : 0)
        .add(operand, kPosition)
        .add(group_, stride);
  } else {
    rows.add(operand, kHead).add(operand, kPosition);
  }
  return {operand, rows, Axes().add(operand, kLast), as};
}

std::optional<Rows> QueryBlocks::rows_of(const std::optional<Operand>& operand,
                                         aclDataType as) const {
  return operand ? std::optional(rows_of(*operand, as)) : std::nullopt;
}

HeadRows QueryBlocks::query_rows_of(const Operand& operand) const {
  const aclDataType dtype = type_ == ACL_DOUBLE ? ACL_DOUBLE : operand.dtype;
  return {rows_of(operand, dtype), dtype};
}

HeadRows QueryBlocks::key_rows_of(const Operand& operand) const {
  const aclDataType dtype = type_ == ACL_DOUBLE ? ACL_DOUBLE : operand.dtype;
  return {Rows::along_last_axes(operand, 1, dtype), dtype};
}

TileScratch QueryBlocks::scratch(const Task& task, int areas) const {
  // Packing may pad either side by kScoreStep elements more.
  const int64_t rows = round_up(std::max(block_rows_, keys_at_once_), kScoreStep);
  const int64_t elements =
      std::max((rows + kScoreStep) * (widest_ + kScoreStep), kMostScoreRows * score_pitch());
  return {task, areas, ceil_div<int64_t>(elements * bytes_of(type_), kWidestElementBytes)};
}

double QueryBlocks::nanoseconds() const {
  const double per_product = type_ == ACL_FLOAT ? 0.03 : 0.3;
  constexpr double kPerKeyElement = 0.1;
  return static_cast<double>(heads()) * (static_cast<double>(key_count()) + 1) *
         static_cast<double>(given_.query.dims[kLast] + given_.value.dims[kLast]) *
         (kPerKeyElement + static_cast<double>(runs() * run_rows_) * per_product);
}

int64_t QueryBlocks::entry_for(const QueryBlock& block, const std::vector<int64_t>& entries,
                               int64_t otherwise) const {
  return entries.empty() ? otherwise : entries[block.head / key_heads_ % entries.size()];
}

void share_jobs(const Task& task, const QueryBlocks& blocks, int areas, int64_t jobs,
                double nanoseconds, FunctionRef<void(const TileScratch&, int64_t)> visit) {
  // Shorter jobs gain more from staying with the thread whose cache has their keys.
  constexpr double kLongJob = 20e3;
  const bool are_long = nanoseconds > kLongJob * static_cast<double>(jobs);
  std::atomic<int64_t> next = 0;
  parallel_for(jobs, nanoseconds, [&](int64_t begin, int64_t end) {
    const TileScratch scratch = blocks.scratch(task, areas);
    if (are_long) {
      for (int64_t job = next++; job < jobs; job = next++) visit(scratch, job);
    } else {
      for (int64_t job = begin; job < end; ++job) visit(scratch, job);
    }
  });
}

}  // namespace foothill
