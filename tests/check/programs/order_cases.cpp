#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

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

void add_one(void* value) { *static_cast<float*>(value) += 1; }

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

CASE(part_of_a_page_changed_beside_a_download) {
  float* buffer = pinned();
  float* data = written();
  send(data, buffer, 40);
  fetch(buffer + 10, data + 10, 40);
  buffer[faulty ? 9 : 20] = 1;
  // error pinned-in-use: before this call, the host changed pinned memory
  synchronize_if(true);
  expect(buffer[10] == 2);
}

CASE(part_of_a_page_changed_before_a_download_replaces_it) {
  float* buffer = pinned();
  float* data = written();
  send(data, buffer + 4, 40);
  if (faulty) buffer[4] = 1;
  fetch(buffer, data + 100, 400);
  // error pinned-in-use: before this call, the host changed pinned memory
  synchronize_if(true);
  expect(buffer[4] == 2);
}

CASE(part_of_a_page_changed_before_another_thread_waits) {
  float* buffer = pinned();
  send(unwritten(), buffer, 40);
  buffer[faulty ? 9 : 10] = 1;
  // error pinned-in-use: before this call, the host changed pinned memory
  std::thread([] { aclrtSynchronizeStream(stream); }).join();
  buffer[0] = 1;
}

CASE(part_of_a_page_changed_before_a_host_function) {
  float* buffer = pinned();
  send(unwritten(), buffer, 40);
  buffer[faulty ? 9 : 10] = 1;
  // error pinned-in-use: before this function ran, the host changed pinned memory
  aclrtLaunchHostFunc(stream, add_one, buffer);
  synchronize_if(true);
}

CASE(a_child_has_no_pending_copies) {
  float* buffer = pinned();
  send(unwritten(), buffer, 40);
  const pid_t child = fork();
  if (child == 0) {
    buffer[0] = 1;
    _exit(aclrtSynchronizeStream(stream));
  }
  expect(waitpid(child, nullptr, 0) == child);
  if (faulty) buffer[0] = 1;
  // error pinned-in-use: before this call, the host changed pinned memory
  synchronize_if(true);
}

CASE(host_functions_use_pinned_memory_in_turn) {
  float* buffer = pinned();
  float* data = written();
  for (int round = 0; round < 3; ++round) {
    fetch(buffer, data);
    aclrtLaunchHostFunc(stream, add_one, buffer);
    send(data, buffer);
  }
  synchronize_if(!faulty);
  // error pinned-in-use: the host reads byte 4
  host[0] = buffer[1];
  synchronize_if(true);
  download(data);
  expect(host[0] == 5);
}

CASE(a_download_behind_an_upload_and_a_host_function) {
  float* buffer = pinned();
  float* data = unwritten();
  send(data, buffer);
  aclrtLaunchHostFunc(stream, add_one, buffer);
  fetch(buffer, data);
  synchronize_if(!faulty);
  // error pinned-in-use: the host reads byte 4 of pinned memory while stream 1 writes
  host[0] = buffer[1];
  synchronize_if(true);
}

CASE(touched_before_a_host_function_has_run) {
  float* buffer = pinned();
  fetch(buffer, written());
  aclrtLaunchHostFunc(stream, add_one, buffer);
  synchronize_if(!faulty);
  // error pinned-in-use: the host reads byte 4
  host[0] = buffer[1];
  synchronize_if(true);
}

CASE(a_copy_behind_a_host_function_on_another_thread) {
  float* buffer = pinned();
  float* data = written();
  aclrtLaunchHostFunc(other, add_one, buffer);
  expect(aclrtStreamWaitEvent(stream, record_on(other)) == 0);
  std::thread([&] { fetch(buffer, data); }).join();
  synchronize_if(!faulty);
  // error pinned-in-use: the host reads byte 4
  host[0] = buffer[1];
  synchronize_if(true);
}

CASE(a_replayed_copy_behind_a_host_function) {
  float* buffer = pinned();
  float* data = written();
  aclmdlRI graph = nullptr;
  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  aclrtLaunchHostFunc(stream, add_one, buffer);
  send(data, buffer);
  aclmdlRICaptureEnd(stream, &graph);
  for (int i = 0; i < 3; ++i) aclmdlRIExecuteAsync(graph, stream);
  synchronize_if(!faulty);
  // error pinned-in-use: the host writes byte 4
  buffer[1] = 1;
  synchronize_if(true);
  expect(buffer[0] == 3);
  aclmdlRIDestroy(graph);
}

// If each of these launches waited in vain, they would outlast the time limit.
CASE(a_host_function_waits_for_the_buffer_to_be_filled) {
  float* buffer = pinned();
  float* data = written();
  sem_t filled;
  sem_init(&filled, 0, 0);
  const aclrtHostFunc wait = [](void* gate) { sem_wait(static_cast<sem_t*>(gate)); };
  const int zeros = open("/dev/zero", O_RDONLY);
  for (int step = 0; step < 2000; ++step) {
    aclrtLaunchHostFunc(stream, wait, &filled);
    send(data, buffer, step % 2 == 0 ? kBytes : 40);
    expect(read(zeros, buffer, kBytes) == kBytes);
    buffer[0] = static_cast<float>(step);
    sem_post(&filled);
    synchronize_if(true);
    download(data, sizeof(float));
    expect(host[0] == static_cast<float>(step));
  }
  close(zeros);
  aclrtLaunchHostFunc(stream, add_one, buffer);
  send(data, buffer);
  synchronize_if(!faulty);
  // error pinned-in-use: the host writes byte 4
  buffer[1] = 1;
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
