// The library's side of the kernel language: functions on the core that is running. Each takes its
// return address as the author's line. None of it is a promise to users.
#pragma once

#include "ascendc/language/operands.h"
#include "ascendc/language/rows.h"

#pragma GCC visibility push(default)

namespace foothill::kernel {

using AscendC::HardEvent;
using AscendC::RoundMode;
using AscendC::TPosition;

// The core and its launch.

enum class Query : uint8_t { kBlockIndex, kBlockCount, kSubIndex, kSubCount };
int64_t query(Query what);
void declare_task_type(KernelMetaType type, bool is_default);
uint64_t tiling_key();
bool tiling_key_is(uint64_t key);
void read_tiling_data(void* to, const void* data, size_t offset, size_t bytes);
uint8_t* user_workspace(uint8_t* workspace);
uint8_t* system_workspace();
void set_system_workspace(uint8_t* workspace);
[[noreturn]] void fail_assertion(const char* condition);
// Stops the kernel, with a message as printf would write it. On the host it fails as C's assert.
[[noreturn]] void fail_with_message(const char* condition, const char* file, int line,
                                    const char* function, const char* format, ...);
int64_t read_ticks();
void dump_tensor(const Place& tensor, int64_t tag, int64_t count, int64_t columns = 0);

// Buffers and queues.

void begin_pipe(void* pipe);
void end_pipe(void* pipe);
void reset_pipe();
void* current_pipe();
// What a TBufPool hands out. Without one, a buffer comes from the TPipe.
struct Pool {
  Local whole;
  int64_t used = 0;
};
Local make_buffer(TPosition position, int64_t bytes, Pool* pool = nullptr);
void reset_pool(Pool& pool);
// What no buffer has taken of a position's memory.
Local rest_of_memory(TPosition position);
void require_room(TPosition position, int64_t address, int64_t bytes);
Local part_of_buffer(const char* call, const Local& buffer, int64_t offset, int64_t bytes);

struct Route {
  TPosition from;
  TPosition to;
};
enum class QueueCount : uint8_t { kQueued, kVacant, kIdle };
int64_t make_queue(Route route, int64_t depth, int64_t buffers, int64_t bytes, Pool* pool);
Local allocate_tensor(int64_t queue);
void enqueue(int64_t queue, const Local& tensor, Route route);
// Takes `wanted` if that is in the queue, and otherwise the oldest.
Local dequeue(int64_t queue, const Local& wanted = {});
void free_tensor(int64_t queue, const Local& tensor);
void wait_for_freed_tensors(int64_t queue);
int64_t count_in_queue(int64_t queue, QueueCount what);

// Single elements, and raw pointers.

void get_value(const Place& tensor, int64_t index, void* value);
void set_value(const Place& tensor, int64_t index, const void* value);
void read_past_cache(const Place& element, void* value);
void write_past_cache(const Place& element, const void* value);
void* element_address(const Place& tensor, int64_t index);
void* local_address(const Local& tensor, int64_t offset);
void flush_cache(const char* call, const void* address, int64_t extent);

// Copies.

struct Bursts {
  int64_t count;
  int64_t length;
  int64_t source_gap;
  int64_t destination_gap;
};
struct Padding {
  bool has_value = false;
  int64_t left = 0;
  int64_t right = 0;
  uint64_t value_bits = 0;
};
struct PaddedCopy {
  Bursts bursts;
  bool is_extended;
  bool is_compact;
  Padding padding;
};
enum class Atomic : uint8_t { kNone, kAdd, kMax, kMin };
void copy_elements(const Place& to, const Place& from, int64_t count);
void copy_blocks(const Place& to, const Place& from, const Bursts& bursts,
                 const char* call = "DataCopy");
void copy_padded(const Place& to, const Place& from, const PaddedCopy& copy,
                 const char* call = "DataCopyPad");
void set_pad_value(uint64_t bits);
void fill_global(const char* call, const Place& to, int64_t count, uint64_t value_bits);
void set_atomic(Atomic mode, Element element);
// A type turns the atomic mode on. The operation is the one last chosen, and at first a sum.
void set_atomic_type(const char* call, Element element);
void set_atomic_operation(const char* call, Atomic operation);
void reset_modes();

// Vector calls.

// Each runs its row's formula.
void apply(Callee callee, const Extent& extent, const Operand& dst, const Operand& a,
           const Operand& b = {}, const Operand& c = {});
void apply_logic(Callee callee, const Extent& extent, const Operand& dst, const Operand& a,
                 const Operand& b = {});
void move_lanes(Callee callee, const Extent& extent, const Operand& dst, const Operand& src);
void use_as_scratch(const char* call, const Local& scratch);
void set_mask(uint64_t high, uint64_t low);
void set_mask_lanes(int64_t lanes, Element element);
void set_mask_mode(AscendC::MaskMode mode);

void cast(Callee callee, const Extent& extent, const Operand& dst, const Operand& src,
          RoundMode mode);
uint64_t cast_scalar(Element to, Element from, uint64_t bits, RoundMode mode);
void set_dequantisation_scale(float scale);

void compare(Callee callee, const Extent& extent, const Local& bits, const Operand& a,
             const Operand& b, AscendC::CMPMODE mode);
void select(Callee callee, const Extent& extent, const Operand& dst, const Local& bits,
            const Operand& a, const Operand& b, AscendC::SELMODE mode);

enum class Reduction : uint8_t { kSum, kMax, kMin, kMean, kMeanInFloat, kProduct, kAny, kAll };
enum class Group : uint8_t { kRepeat, kBlock, kPair };
struct Matrix {
  int64_t rows;
  int64_t columns;
  int64_t pitch;
};
void reduce_all(Callee callee, Reduction how, const Extent& extent, const Local& dst,
                const Operand& src, const Local& work, bool with_index);
// dst.repeat_stride counts the results of a repeat. A scalar dst takes none.
void reduce_groups(Callee callee, Reduction how, Group group, const Extent& extent,
                   const Operand& dst, const Operand& src, AscendC::ReduceOrder order);
void reduce_matrix(Callee callee, Reduction how, const Local& dst, const Operand& src, Matrix shape,
                   bool along_rows);

struct Compaction {
  Operand pattern;  // A bit for each lane, or as a scalar one of the fixed patterns.
  bool counts;
  int64_t lanes;
  int64_t repeat;
};
void progression(Callee callee, const Extent& extent, const Operand& dst, uint64_t first,
                 uint64_t step);
void gather(const Extent& extent, const Operand& dst, const Local& src, const Local& offsets,
            int64_t base);
uint64_t compact(const Local& dst, const Operand& src, const Compaction& compaction);
void spread_to_blocks(Callee callee, const Operand& dst, const Local& src, int64_t repeat);
void broadcast(const Operand& dst, const Local& src, const int64_t (&to)[2],
               const int64_t (&from)[2], int axis);
void sort(Callee callee, const Local& dst, const Operand& values, const Local& indices,
          int64_t repeat, bool whole);
void split_sorted(const Operand& values, const Local& indices, const Local& sorted, int64_t repeat);

// Order between pipes, and between cores.

enum class EventIdUse : uint8_t { kFetch, kAllocate };
int8_t find_event_id(HardEvent event, EventIdUse use);
void release_event_id(HardEvent event, int64_t id);
void set_event(int from, int to, int64_t id);
void wait_event(int from, int to, int64_t id);
void finish_pipe(pipe_t pipe);

void sync_all(bool vector_cores_only);
void sync_through_memory(const Place& flags, const Local& scratch, int64_t cores, bool vector_only);
void signal_between_cores(bool sets, const Place& flags, const Local& scratch, int64_t block,
                          int64_t id);

}  // namespace foothill::kernel

#pragma GCC visibility pop
