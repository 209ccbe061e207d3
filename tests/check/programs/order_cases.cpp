#include <pthread.h>

#include <atomic>
#include <thread>

#include "aclnnop/aclnn_nll_loss.h"
#include "check_case.h"

namespace {

void fetch(float* to, const float* from, size_t bytes = kBytes) {
  aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_HOST, stream);
}

void send(float* to, const float* from, size_t bytes = kBytes) {
  aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_HOST_TO_DEVICE, stream);
}

}  // namespace

// The host and a stream

CASE(result_read_too_early) {
  float* out = unwritten();
  shrink(written(), out);
  synchronize_if(true, faulty ? other : stream);
  // error missing-sync: this reads src .* while stream 1 writes.*writes out \(FLOAT \[4096\].*by aclnnSoftshrink
  download(out);
}

CASE(long_work_read_too_early) {
  constexpr int64_t kLong = 1 << 20;
  float* in = unwritten(4 * kLong);
  float* out = unwritten(4 * kLong);
  aclrtMemset(in, 4 * kLong, 0, 4 * kLong);
  shrink(tensor(in, {kLong}), tensor(out, {kLong}));
  if (!faulty) aclrtSynchronizeDevice();
  // error missing-sync: this reads src
  download(out);
}

CASE(input_replaced_too_early) {
  float* in = written();
  shrink(in, unwritten(), nullptr);
  download(in);
  synchronize_if(!faulty, nullptr);
  // error missing-sync: this writes dst .* while stream 0 reads
  upload(in);
  synchronize_if(true, nullptr);
}

CASE(event_recorded_too_early) {
  float* out = unwritten();
  const aclrtEvent before = record_on(stream);
  shrink(written(), out);
  aclrtSynchronizeEvent(faulty ? before : record_on(stream));
  // error missing-sync: this reads src
  download(out);
}

CASE(queries_synchronise) {
  float* out = unwritten();
  shrink(written(), out);
  aclrtStreamWaitEvent(other, record_on(stream));
  aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
  while (!faulty && status != ACL_STREAM_STATUS_COMPLETE) aclrtStreamQuery(other, &status);
  // error missing-sync: this reads src
  download(out);
}

CASE(threads_share_what_they_learn) {
  float* out = unwritten();
  float* in = written();
  std::thread([&] { shrink(in, out); }).join();
  std::thread([] { synchronize_if(!faulty); }).join();
  // error missing-sync: this reads src
  download(out);
}

CASE(a_copy_that_blocks_by_chance) {
  float* data = written();
  const auto copy = faulty ? aclrtMemcpyAsync : aclrtMemcpyAsyncWithCondition;
  copy(host.data(), kBytes, data, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  // error missing-sync: this writes dst
  upload(data);
}

// Pinned memory

CASE(pinned_target_read_too_early) {
  float* buffer = pinned(40);
  fetch(buffer, written(), 40);
  synchronize_if(!faulty);
  // error pinned-in-use: the host reads byte 8 of pinned memory while stream 1 writes it.*aclrtMemcpyAsync
  host[0] = buffer[2];
  synchronize_if(true);
  expect(buffer[9] == 2);
}

CASE(pinned_source_changed_too_early) {
  float* buffer = pinned(1 << 18);
  send(unwritten(1 << 17), buffer, 1 << 17);
  host[0] = buffer[0];
  // error pinned-in-use: the host writes byte 131068 of pinned memory while stream 1 reads it
  buffer[(1 << 15) - (faulty ? 1 : 0)] = 1;
}

CASE(part_of_a_page_changed_too_early) {
  float* buffer = pinned();
  send(unwritten(), buffer, 40);
  buffer[faulty ? 9 : 10] = 1;
  // error pinned-in-use: before this call, the host changed pinned memory while stream 1 reads it
  synchronize_if(true);
}

CASE(host_functions_use_pinned_memory_in_turn) {
  static std::atomic<bool> all_queued{false};
  float* buffer = pinned();
  float* data = written();
  aclrtLaunchHostFunc(
      stream,
      [](void*) {
        while (!all_queued) std::this_thread::yield();
      },
      nullptr);
  for (int round = 0; round < 3; ++round) {
    fetch(buffer, data);
    aclrtLaunchHostFunc(
        stream, [](void* values) { *static_cast<float*>(values) += 1; }, buffer);
    send(data, buffer);
  }
  // error pinned-in-use: the host reads byte 4
  if (faulty) host[0] = buffer[1];
  all_queued = true;
  synchronize_if(true);
  download(data);
  expect(host[0] == 5);
}

CASE(an_operators_threads_are_not_the_programs) {
  constexpr size_t kShared = 16 << 20;  // Enough for a team.
  aclrtMemset(unwritten(kShared), kShared, 0, kShared);
  float* buffer = pinned();
  float* data = written();
  aclrtLaunchHostFunc(
      stream, [](void*) {}, nullptr);
  fetch(buffer, data);
  synchronize_if(!faulty);
  // error pinned-in-use: the host reads byte 4
  host[0] = buffer[1];
  synchronize_if(true);
}

CASE(a_callback_comes_after_the_stream) {
  float* out = unwritten();
  aclrtSubscribeReport(pthread_self(), faulty ? other : stream);
  shrink(written(), out);
  // error missing-sync: this reads src
  const aclrtCallback read = [](void* data) { download(data); };
  aclrtLaunchCallback(read, out, ACL_CALLBACK_BLOCK, faulty ? other : stream);
  if (!faulty) shrink(out, out);
  aclrtProcessReport(-1);
}

// Two streams

CASE(no_event_between_streams) {
  float* middle = unwritten();
  shrink(written(), middle);
  const aclrtEvent done = record_on(stream);
  if (!faulty) aclrtStreamWaitEvent(other, done);
  // error stream-race: stream 2 reads self .* while stream 1 writes.*stream 1 writes out.*by aclnnSoftshrink
  shrink(middle, unwritten(), other);
}

CASE(buffer_reused_while_it_is_read) {
  float* in = written();
  shrink(in, unwritten());
  shrink(in, unwritten(), other);
  synchronize_if(!faulty);
  // error stream-race: stream 2 writes devPtr .* while stream 1 reads
  aclrtMemsetAsync(in, kBytes, 0, 4, other);
}

CASE(order_passes_through_a_third_stream) {
  float* data = written();
  const aclrtStream third = new_stream();
  const aclrtEvent early = record_on(third);
  shrink(data, data);
  aclrtStreamWaitEvent(third, record_on(stream));
  aclrtStreamWaitEvent(other, faulty ? early : record_on(third));
  // error stream-race: stream 2
  shrink(data, data, other);
}

CASE(interleaved_views) {
  float* data = written();
  shrink(tensor(data, {500}, {4}), tensor(data, {500}, {4}));
  aclTensor* view = tensor(data + (faulty ? 2 : 1), {500}, {6});
  // error stream-race: FLOAT \[500\] with strides \[6\]
  shrink(view, view, other);
}

CASE(blocks_of_columns) {
  float* data = unwritten();
  aclTensor* in = tensor(written(), {64, 32});
  shrink(in, tensor(data, {64, 32}, {64, 1}));
  // error stream-race: stream 2 writes out
  shrink(in, tensor(data + (faulty ? 31 : 32), {64, 32}, {64, 1}), other);
}

CASE(an_old_write_among_many) {
  float* data = written();
  for (int i = 0; i < 1000; ++i) aclrtMemsetAsync(data + (i == 0 ? 100 : i % 50), 4, 0, 4, stream);
  // error stream-race: bytes \[400, 404\)
  aclrtMemsetAsync(data + (faulty ? 100 : 99), 4, 0, 4, other);
}

CASE(only_the_indexed_elements_are_read) {
  float* scores = written();
  RUN(aclnnNLLLoss, stream, tensor(scores, {2, 3}),
      tensor(written<int32_t>({0, 2}), {2}, {}, ACL_INT32), nullptr, 1, -100,
      tensor(unwritten(), {1}), tensor(unwritten(), {1}));
  // error stream-race: stream 1 reads self.*aclnnNLLLoss
  aclrtMemsetAsync(scores + 1, kBytes, 0, faulty ? 20 : 16, other);
}
