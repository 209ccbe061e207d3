// Graphs, mapped memory, and operators that write in place or by an index.
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_index_copy.h"
#include "aclnnop/aclnn_index_select.h"
#include "check_case.h"

namespace {

constexpr size_t kGranule = size_t{2} << 20;

struct Mapped {
  Mapped() {
    const aclrtPhysicalMemProp prop{{}, {}, ACL_HBM_MEM, {0, ACL_MEM_LOCATION_TYPE_DEVICE}, 0};
    aclrtReserveMemAddress(reinterpret_cast<void**>(&data), 4 * kGranule, 0, nullptr, 0);
    aclrtMallocPhysical(&handle, kGranule, &prop, 0);
    aclrtMapMem(data, kGranule, 0, handle, 0);
  }

  void end() const {
    aclrtFreePhysical(handle);
    aclrtReleaseMemAddress(data);
  }

  float* data = nullptr;
  aclrtDrvMemHandle handle = nullptr;
};

aclTensor* index_of(int32_t row) { return tensor(written(std::vector{row}), {1}, {}, ACL_INT32); }

}  // namespace

CASE(graph_outlives_its_memory) {
  float* data = unowned();
  aclmdlRI graph = nullptr;
  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  // error use-after-free: a graph replays this call.*aclmdlRIExecuteAsync.*it was freed
  aclrtMemsetAsync(data, kBytes, 0, kBytes, stream);
  aclmdlRICaptureEnd(stream, &graph);
  if (faulty) aclrtFree(data);
  aclmdlRIExecuteAsync(graph, stream);
  synchronize_if(true);
  if (!faulty) aclrtFree(data);
  aclmdlRIDestroy(graph);
}

CASE(replay_races_with_a_copy) {
  float* data = written();
  aclmdlRI graph = nullptr;
  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  shrink(data, data);
  aclmdlRICaptureEnd(stream, &graph);
  aclmdlRIExecuteAsync(graph, other);
  synchronize_if(!faulty, other);
  // error missing-sync: stream 2 writes out.*by aclnnSoftshrink
  download(data);
  aclmdlRIDestroy(graph);
}

CASE(mapped_memory_that_nothing_wrote) {
  const Mapped memory;
  if (!faulty) upload(memory.data);
  if (std::getenv("HOST_READS") != nullptr) expect(*memory.data == 2);
  // error uninitialised-read: reserved addresses.*aclrtReserveMemAddress
  shrink(memory.data, unwritten());
  synchronize_if(true);
  aclrtUnmapMem(memory.data);
  memory.end();
}

CASE(past_what_is_mapped) {
  const Mapped memory;
  // error out-of-bounds: nothing is mapped at byte 2097152
  upload(memory.data + (kGranule - kBytes) / sizeof(float) + (faulty ? 1 : 0));
  aclrtUnmapMem(memory.data);
  memory.end();
}

CASE(unmapped_while_in_use) {
  const Mapped memory;
  shrink(written(), memory.data);
  synchronize_if(!faulty);
  // warning free-in-use: aclrtUnmapMem: stream 1 may still be using
  aclrtUnmapMem(memory.data);
  memory.end();
}

CASE(update_of_what_nothing_wrote) {
  // error uninitialised-read: this reads selfRef
  RUN(aclnnInplaceExp, stream, tensor(faulty ? unwritten() : written()));
}

CASE(row_that_no_scatter_wrote) {
  aclTensor* table = tensor(unwritten(3 * kBytes), {3, kCount});
  aclTensor* row = tensor(written(), {1, kCount});
  RUN(aclnnInplaceIndexCopy, stream, table, 0, index_of(1), row);
  // error uninitialised-read: nothing has written bytes \[32768, 49152\)
  RUN(aclnnIndexSelect, stream, table, 0, index_of(faulty ? 2 : 1), row);
}

CASE(two_streams_scatter_to_one_row) {
  aclTensor* table = tensor(unwritten(3 * kBytes), {3, kCount});
  const aclTensor* row = tensor(written(), {1, kCount});
  RUN(aclnnInplaceIndexCopy, stream, table, 0, index_of(1), row);
  // error stream-race: writes selfRef .*bytes \[16384, 32768\)
  RUN(aclnnInplaceIndexCopy, other, table, 0, index_of(faulty ? 1 : 2), row);
}

CASE(row_out_of_range) {
  aclTensor* table = tensor(written(), {1, kCount});
  // error index-out-of-range: index\[0\] is 1, but must be from 0 to 0
  RUN(aclnnIndexSelect, stream, table, 0, index_of(faulty ? 1 : 0),
      tensor(unwritten(), {1, kCount}));
}
