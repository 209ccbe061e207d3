// Long runs that never wait. Run as `PROGRAM NAME faulty|correct`, with STEPS set. The faulty twin
// ends with a mistake that concerns one of the first steps.
#include <unistd.h>

#include "../programs/check_case.h"
#include "aclnnop/aclnn_embedding.h"
#include "usage.h"

namespace {

const int64_t kSteps = std::strtol(std::getenv("STEPS"), nullptr, 10);
constexpr int64_t kRow = 16;
constexpr size_t kRowBytes = kRow * sizeof(float);

float* zeros(size_t bytes = kSteps * kRowBytes) {
  float* data = unwritten(bytes);
  aclrtMemset(data, bytes, 0, bytes);
  return data;
}

void fill_row(float* row, aclrtStream on) { aclrtMemsetAsync(row, kRowBytes, 0, kRowBytes, on); }

void send(float* to, const float* from, size_t bytes) {
  aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_HOST_TO_DEVICE, stream);
}

void forget_tensors() {
  for (const aclTensor* made : tensors) aclDestroyTensor(made);
  tensors.clear();
}

void shrink_in_place(aclTensor* view, aclrtStream on) {
  shrink(view, view, on);
  forget_tensors();
}

std::vector<aclrtStream> new_streams(size_t count) {
  std::vector<aclrtStream> made(count);
  for (aclrtStream& one : made) one = new_stream();
  return made;
}

void end_with_download(const float* early) {
  if (!faulty) aclrtSynchronizeDevice();
  download(early, sizeof(float));
}

}  // namespace

CASE(slices) {
  float* in = unwritten(kSteps * kRowBytes);
  float* out = unwritten(kSteps * kRowBytes);
  for (int64_t at = 0; at < kSteps * kRow; at += kRow) {
    upload(in + at, host.data(), kRowBytes);
    aclrtMemcpyAsync(out + at, kRowBytes, in + at, kRowBytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
  }
  end_with_download(out + 100 * kRow);
}

CASE(scattered_rows) {
  float* data = unwritten(2 * kSteps * kRowBytes);
  for (int64_t i = 0; i < kSteps; ++i) {
    fill_row(data + i * 7919 % kSteps * 2 * kRow, i % 2 == 0 ? stream : other);
  }
  end_with_download(data);
}

CASE(columns) {
  float* data = zeros(4 * kSteps * sizeof(float));
  for (int64_t i = 0; i < kSteps; ++i) {
    shrink_in_place(tensor(data + i, {4}, {kSteps}), i % 2 == 0 ? stream : other);
  }
  end_with_download(data + 3 * kSteps + 100);
}

// One stream appends to each head. The other, far behind, reads all that has been appended.
CASE(cache) {
  float* cache = unwritten(2 * kSteps * kRowBytes);
  float* row = written();
  float* out = unwritten();
  int64_t* first = written<int64_t>({0});
  for (int64_t i = 0; i < kSteps; ++i) {
    shrink(tensor(row, {2, kRow}), tensor(cache + i * kRow, {2, kRow}, {kSteps * kRow, 1}));
    record_on(stream);
    forget_tensors();
  }
  for (int64_t i = 0; i < kSteps; ++i) {
    aclrtStreamWaitEvent(other, events[i]);
    RUN(aclnnEmbedding, other, tensor(cache, {i + 1, kRow}), tensor(first, {1}, {}, ACL_INT64),
        tensor(out, {1, kRow}));
    forget_tensors();
  }
  end_with_download(cache + 100 * kRow);
}

// Only running shows which row a step reads.
CASE(indexed_rows) {
  float* table = unwritten(kSteps * kRowBytes);
  float* out = unwritten();
  std::vector<int64_t> rows(kSteps);
  for (int64_t i = 0; i < kSteps; ++i) rows[i] = i * 7919 % kSteps;
  int64_t* indices = written(rows);
  for (int64_t i = 0; i < kSteps; ++i) {
    upload(table + rows[i] * kRow, host.data(), kRowBytes);
    RUN(aclnnEmbedding, stream, tensor(table, {kSteps, kRow}),
        tensor(indices + i, {1}, {}, ACL_INT64), tensor(out, {1, kRow}));
    forget_tensors();
  }
  synchronize_if(!faulty);
  upload(table + rows[100] * kRow, host.data(), kRowBytes);
}

CASE(ring_of_streams) {
  float* data = unwritten(kSteps * kRowBytes);
  const std::vector<aclrtStream> ring = new_streams(32);
  const aclrtEvent event = record_on(stream);
  for (int64_t i = 0; i < kSteps; ++i) {
    const aclrtStream on = ring[i % ring.size()];
    aclrtStreamWaitEvent(on, event);
    fill_row(data + i * kRow, on);
    aclrtRecordEvent(event, on);
  }
  end_with_download(data);
}

CASE(chain_of_streams) {
  float* data = unwritten();
  const aclrtEvent event = record_on(stream);
  for (const aclrtStream on : new_streams(kSteps)) {
    aclrtStreamWaitEvent(on, event);
    fill_row(data, on);
    aclrtRecordEvent(event, on);
  }
  end_with_download(data);
}

CASE(replays) {
  float* data = zeros();
  aclmdlRI graph = nullptr;
  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  for (int64_t i = 0; i < kSteps; i += 20) fill_row(data + i * kRow, stream);
  aclmdlRICaptureEnd(stream, &graph);
  for (int64_t replay = 0; replay < 19; ++replay) {
    aclmdlRIExecuteAsync(graph, stream);
    for (int64_t i = replay + 1; i < kSteps; i += 20) fill_row(data + i * kRow, other);
  }
  end_with_download(data + kRow);
  aclrtSynchronizeDevice();
  aclmdlRIDestroy(graph);
}

CASE(pinned_rows) {
  float* buffer = pinned(kSteps * kRowBytes);
  float* data = unwritten(kSteps * kRowBytes);
  for (int64_t at = 0; at < kSteps * kRow; at += kRow) send(data + at, buffer + at, kRowBytes);
  synchronize_if(!faulty);
  buffer[0] = 1;
  synchronize_if(true);
}

CASE(pinned_again_and_again) {
  float* first = pinned();
  float* buffer = pinned();
  float* data = unwritten();
  send(data, first, kBytes);
  for (int64_t i = 0; i < kSteps; ++i) send(data, buffer, kBytes);
  synchronize_if(!faulty);
  first[0] = 1;
  synchronize_if(true);
}

CASE(rows_of_one_pinned_copy) {
  float* buffer = pinned(2 * kSteps * kRowBytes);
  aclrtMemcpy2dAsync(unwritten(kSteps * kRowBytes), kRowBytes, buffer, 2 * kRowBytes, kRowBytes,
                     kSteps, ACL_MEMCPY_HOST_TO_DEVICE, stream);
  buffer[(2 * kSteps - (faulty ? 2 : 1)) * kRow] = 1;
  synchronize_if(true);
}

CASE(gaps_through_a_copy) {
  float* from = unwritten(2 * kSteps * sizeof(float));
  float* to = zeros(2 * kSteps * sizeof(float));
  shrink(tensor(zeros(), {kSteps}), tensor(from, {kSteps}, {2}));
  aclrtMemcpyAsync(to, 2 * kSteps * sizeof(float), from, 2 * kSteps * sizeof(float),
                   ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
  shrink_in_place(tensor(to + 2 * kSteps - (faulty ? 1 : 2), {1}), stream);
}

// These go past a limit, in the faulty twin.

CASE(separate_pinned_pages) {
  const size_t page = getpagesize();
  const size_t pitch = (faulty ? 2 : 1) * page;
  aclrtMemcpy2dAsync(unwritten(kSteps * page), page, pinned(kSteps * pitch), pitch, page, kSteps,
                     ACL_MEMCPY_HOST_TO_DEVICE, stream);
  synchronize_if(true);
}

// No two steps have one layout, so each needs a whole record.
CASE(ever_new_layouts) {
  float* data = zeros();
  for (int64_t i = 0; i < kSteps; ++i) shrink_in_place(tensor(data, {2}, {2 * i + 2}), stream);
  download(data + (faulty ? 2 : 4 * kSteps), sizeof(float));
}

int main(int argc, char** argv) {
  const int status = run_case(argc, argv);
  print_usage();
  return status;
}
