// How attention cuts its queries into blocks, and which keys their positions let them see. The
// shapes and types alone decide the cuts, and a gradient has those of its forward call.
#pragma once

#include "base/arithmetic.h"
#include "ops/attention/attention.h"
#include "ops/attention/head_products.h"

namespace foothill {

constexpr int64_t kMostQueries = 256;
constexpr int64_t kMostKeys = 256;
using DroppedKeys = DroppedWeights<kMostKeys>;

// Some of the rows that meet one head of keys.
struct QueryBlock {
  int64_t head;  // Of the keys, counted through the batch.
  int64_t first;
  int64_t rows;
};

struct KeyRange {
  int64_t begin;
  int64_t end;
};

// The query heads that share a head of keys are its members. If they have few positions, those are
// interleaved, so that one block reads the keys for all members. Otherwise each member has blocks
// of its own.
class QueryBlocks {
 public:
  // `type` is FLOAT or DOUBLE, and is what the call computes in.
  QueryBlocks(const Attention& given, aclDataType type);

  const Attention& given() const { return given_; }
  int64_t key_heads() const { return key_heads_; }
  int64_t heads() const { return given_.query.dims[kBatch] * key_heads_; }
  int64_t key_count() const { return given_.key.dims[kPosition]; }
  int64_t keys_at_once() const { return keys_at_once_; }
  int64_t query_step() const { return query_step_; }
  // A head's blocks come in runs: one for each member, or one for all.
  int64_t runs() const { return is_interleaved_ ? 1 : group_; }
  int64_t blocks_in_run() const { return ceil_div(run_rows_, block_rows_); }
  int64_t blocks() const { return runs() * blocks_in_run(); }
  QueryBlock block(int64_t head, int64_t place) const;

  // Without the queries that lie beyond their sequence's length.
  QueryBlock counted_part(QueryBlock block) const;
  // The keys that the lengths and the band let each query of the block see. Neither end falls from
  // one to the next.
  void find_bands(const QueryBlock& block, KeyRange* bands) const;
  DroppedKeys dropped(const Task& task, const QueryBlock& block, int64_t row, KeyRange keys) const;

  // For a tensor that has a row for each query.
  Rows rows_of(const Operand& operand, aclDataType as) const;
  std::optional<Rows> rows_of(const std::optional<Operand>& operand, aclDataType as) const;
  Tile tile_of(const QueryBlock& block, int64_t column, int64_t columns) const {
    return {block.head * runs() * run_rows_ + block.first, block.rows, column, columns};
  }
  HeadRows query_rows_of(const Operand& operand) const;
  HeadRows key_rows_of(const Operand& operand) const;

  // Of a tile of scores, in elements.
  int64_t score_pitch() const { return round_up(keys_at_once_, kScoreStep) + kScoreStep / 2; }
  // Each area holds a block, a tile of keys or a tile of scores, packed or not.
  TileScratch scratch(const Task& task, int areas) const;
  // For the scores and one more product, with the values.
  double nanoseconds() const;

 private:
  int64_t entry_for(const QueryBlock& block, const std::vector<int64_t>& entries,
                    int64_t otherwise) const;

  Attention given_;
  aclDataType type_;
  int64_t key_heads_;
  int64_t group_;
  int64_t widest_;
  bool is_interleaved_;
  int64_t run_rows_;
  int64_t query_step_;
  int64_t keys_at_once_;
  int64_t block_rows_;
};

// Calls visit(its thread's scratch, job) for each job. Long ones go to whichever thread is free, as
// masks make their costs differ.
void share_jobs(const Task& task, const QueryBlocks& blocks, int areas, int64_t jobs,
                double nanoseconds, FunctionRef<void(const TileScratch&, int64_t)> visit);

}  // namespace foothill
