#include <sys/mman.h>

#include "check_case.h"

int main(int argc, char** argv) { return run_case(argc, argv); }

// Pointers

CASE(host_reads_device_memory) {
  const float* data = written();
  if (!faulty) download(data);
  float sum = 0;
  // error host-access: the host reads byte 0 of device memory.*16384 bytes of device 0.*by aclrtMalloc
  for (int i = 0; i < kCount; ++i) sum += (faulty ? data : host.data())[i];
  expect(sum == 2 * kCount);
}

CASE(host_writes_device_memory) {
  float* data = unwritten();
  // error host-access: the host writes byte \d+ of device memory
  faulty ? void(std::memcpy(data, host.data(), host.size() * 4)) : upload(data);
  shrink(data, data);
  synchronize_if(true);
  download(data);
  expect(host.back() == 1);
}

CASE(scalar_from_device_memory) {
  float* data = written();
  // error host-access: aclCreateScalar: the host reads
  aclDestroyScalar(aclCreateScalar(faulty ? data : host.data(), ACL_FLOAT));
}

CASE(tensor_in_host_memory) {
  // error host-pointer: aclnnSoftshrink: self \(FLOAT \[4096\], at 0x\w+\) is host memory
  shrink(faulty ? host.data() : written(), unwritten());
}

CASE(tensor_in_pinned_memory) {
  // error host-pointer: out .* is host memory.*pinned host memory.*aclrtMallocHost
  shrink(written(), faulty ? pinned() : unwritten());
}

CASE(copy_of_the_wrong_kind) {
  const aclrtMemcpyKind kind = faulty ? ACL_MEMCPY_HOST_TO_DEVICE : ACL_MEMCPY_DEVICE_TO_HOST;
  // error copy-kind: kind is ACL_MEMCPY_HOST_TO_DEVICE, but src is on device 0 and dst on the host
  aclrtMemcpy(host.data(), kBytes, written(), kBytes, kind);
}

CASE(queued_rows_of_the_wrong_kind) {
  const aclrtMemcpyKind kind = faulty ? ACL_MEMCPY_DEVICE_TO_DEVICE : ACL_MEMCPY_DEFAULT;
  // error copy-kind: the kind for these is ACL_MEMCPY_HOST_TO_DEVICE
  aclrtMemcpy2dAsync(unwritten(), 64, pinned(), 32, 32, 4, kind, stream);
}

CASE(pointer_of_another_device) {
  float* data = written();
  aclrtSetDevice(1);
  if (!faulty) aclrtDeviceEnablePeerAccess(0, 0);
  // error wrong-device: self .* is on device 0, but stream \d+ belongs to device 1
  shrink(data, unwritten(), new_stream());
}

CASE(stream_of_another_device) {
  float* data = written();
  aclrtSetDevice(faulty ? 1 : 0);
  // error wrong-device: belongs to device 0, but this thread is on device 1
  shrink(data, data);
}

CASE(copy_between_devices) {
  const float* data = written();
  if (!faulty) aclrtDeviceEnablePeerAccess(1, 0);
  aclrtSetDevice(1);
  // error wrong-device: src is on device 0 and dst on device 1, with no peer access
  aclrtMemcpy(unwritten(), kBytes, data, kBytes, ACL_MEMCPY_DEVICE_TO_DEVICE);
}

// Bounds and lifetimes

CASE(view_past_the_end) {
  // error out-of-bounds: GetWorkspaceSize: out spans bytes \[0, 16384\) .* 16380 bytes
  shrink(written(), unwritten(faulty ? kBytes - 4 : kBytes));
}

CASE(pointer_past_the_end) {
  float* data = written();
  written();
  // error out-of-bounds: src spans bytes \[32768, 32772\)
  download(data + (faulty ? 2 * kCount : kCount - 1), 4);
}

CASE(count_past_the_room) {
  // error out-of-bounds: count is 65, but must be at most maxCount
  aclrtMemset(unwritten(), 64, 0, faulty ? 65 : 64);
}

CASE(host_overruns_pinned_memory) {
  float* data = pinned(1 << 16);
  // error out-of-bounds: the host writes byte 65536 of memory that has only 65536
  data[faulty ? 1 << 14 : 0] = 1;
}

CASE(copy_after_free) {
  float* data = unowned();
  if (faulty) aclrtFree(data);
  for (int i = 0; i < 100; ++i) written();
  // error use-after-free: dst is at .* freed.*allocated by aclrtMalloc.*freed by aclrtFree at \S*memory_cases
  upload(data);
  if (!faulty) aclrtFree(data);
}

CASE(free_between_the_phases) {
  float* out = unowned();
  plan_shrink(tensor(written()), tensor(out));
  if (faulty) aclrtFree(out);
  // error use-after-free: aclnnSoftshrink: out is at
  aclnnSoftshrink(nullptr, 0, executor, stream);
  synchronize_if(true);
  if (!faulty) aclrtFree(out);
}

CASE(host_reads_freed_pinned_memory) {
  const float* data = pinned();
  if (faulty) aclrtFreeHost(pinned_blocks.back());
  if (faulty) pinned_blocks.pop_back();
  // error use-after-free: the host reads byte 20 of memory that has been freed
  host[0] = data[5];
}

CASE(second_free) {
  float* data = unowned();
  if (faulty) aclrtFree(data);
  unwritten();
  // error double-free: already been freed.*freed by aclrtFree at \S*memory_cases
  aclrtFree(data);
}

CASE(free_of_the_wrong_kind) {
  // error bad-free: device memory: free it with aclrtFree
  if (faulty) aclrtFreeHost(unwritten());
}

CASE(free_before_the_work_is_done) {
  float* out = unowned();
  shrink(written(), out);
  shrink(written(), unwritten(), other);
  synchronize_if(!faulty);
  // warning free-in-use: stream 1 may still be using.*uses it as out .* by aclnnSoftshrink
  aclrtFree(out);
}

// Host memory that the program registers or maps

alignas(4096) static float own[kCount];

CASE(tensor_in_registered_memory) {
  aclrtHostRegisterV2(own, kBytes, faulty ? ACL_HOST_REG_PINNED : ACL_HOST_REG_MAPPED);
  // error host-pointer: out .* is host memory.*registered by aclrtHostRegisterV2
  shrink(written(), own);
  synchronize_if(true);
  expect(own[9] == 1);
  if (!faulty) aclrtMemcpy(unwritten(), kBytes, own, kBytes, ACL_MEMCPY_DEVICE_TO_DEVICE);
  aclrtHostUnregister(own);
}

CASE(tensor_past_the_mapped_part_of_pinned_memory) {
  float* buffer = pinned();
  void* mapped = nullptr;
  aclrtHostRegister(buffer, faulty ? kBytes - 4 : kBytes, ACL_HOST_REGISTER_MAPPED, &mapped);
  // error host-pointer: out .* is host memory.*aclrtMallocHost
  shrink(written(), static_cast<float*>(mapped));
  synchronize_if(true);
  expect(buffer[9] == 1);
}

CASE(mapping_in_the_middle_of_a_page) {
  // warning device-hazard: not at the start of a page
  aclrtHostRegisterV2(own + 1, 8, faulty ? ACL_HOST_REG_MAPPED : ACL_HOST_REG_PINNED);
  aclrtHostUnregister(own + 1);
}

CASE(unregistered_while_in_use) {
  aclrtHostRegisterV2(own, kBytes, ACL_HOST_REG_PINNED);
  aclrtMemcpyAsync(own, kBytes, written(), kBytes, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  synchronize_if(!faulty);
  // warning free-in-use: aclrtHostUnregister: stream 1 may still be using
  aclrtHostUnregister(own);
  expect(own[9] == 2);
}

CASE(registered_source_changed_too_early) {
  aclrtHostRegisterV2(own, kBytes, ACL_HOST_REG_PINNED);
  aclrtMemcpyAsync(unwritten(), kBytes, own, kBytes / 2, ACL_MEMCPY_HOST_TO_DEVICE, stream);
  own[kCount / 2 - (faulty ? 1 : 0)] = 1;
  // error pinned-in-use: before this call, the host changed pinned memory.*registered by
  synchronize_if(true);
  aclrtHostUnregister(own);
}

// The copies are too long to run inside their launches by themselves.
void* free_registered_memory(bool is_source) {
  constexpr size_t kLong = 32 << 20;
  void* block = mmap(nullptr, kLong, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  float* data = unwritten(kLong);
  aclrtMemset(data, kLong, 0, kLong);
  aclrtHostRegisterV2(block, kLong, ACL_HOST_REG_PINNED);
  const auto copy = [&] {
    aclrtMemcpyAsync(is_source ? data : block, kLong, is_source ? block : data, kLong,
                     ACL_MEMCPY_DEFAULT, stream);
  };
  copy();
  synchronize_if(!faulty);
  munmap(block, kLong);
  if (std::getenv("COPIES_AGAIN") != nullptr) copy();
  return block;
}

CASE(registered_source_freed_too_early) {
  void* block = free_registered_memory(true);
  // error pinned-in-use: before this call, the host freed registered memory while stream 1 reads
  synchronize_if(true);
  aclrtHostUnregister(block);
}

CASE(registered_target_freed_too_early) {
  void* block = free_registered_memory(false);
  // error pinned-in-use: before this call, the host freed registered memory while stream 1 writes
  synchronize_if(true);
  aclrtHostUnregister(block);
}

CASE(an_operator_s_write_is_no_change_by_the_host) {
  constexpr size_t kLong = 32 << 20;
  float* buffer = pinned();
  float* in = written();
  float* copy = unwritten();
  aclrtHostRegisterV2(buffer, kBytes, ACL_HOST_REG_MAPPED);
  aclrtMemsetAsync(unwritten(kLong), kLong, 0, kLong, stream);
  shrink(tensor(in, {10}), tensor(buffer, {10}));
  aclrtMemcpyAsync(copy, kBytes, buffer, 40, ACL_MEMCPY_HOST_TO_DEVICE, stream);
  aclrtMemcpyAsync(copy, kBytes, buffer + 10, 40, ACL_MEMCPY_HOST_TO_DEVICE, stream);
  if (faulty) buffer[10] = 1;
  // error pinned-in-use: before this call, the host changed pinned memory
  synchronize_if(true);
  expect(buffer[9] == 1);
}

CASE(a_copy_across_two_registrations_is_no_change_by_the_host) {
  float* const second = own + kCount / 2;
  for (float* half : {own, second}) aclrtHostRegisterV2(half, kBytes / 2, ACL_HOST_REG_PINNED);
  float* copy = unwritten();
  aclrtMemcpyAsync(copy, kBytes, own, kBytes / 2, ACL_MEMCPY_HOST_TO_DEVICE, stream);
  aclrtMemcpyAsync(copy, kBytes, second, kBytes / 2, ACL_MEMCPY_HOST_TO_DEVICE, stream);
  const size_t bytes = faulty ? 8 : kBytes;
  aclrtMemcpyAsync(own, bytes, written(), bytes, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  if (faulty) *second = 1;
  // error pinned-in-use: before this call, the host changed pinned memory
  synchronize_if(true);
  expect(own[0] == 2);
  for (float* half : {own, second}) aclrtHostUnregister(half);
}

CASE(streams_race_in_registered_memory) {
  aclrtHostRegisterV2(own, kBytes, ACL_HOST_REG_PINNED);
  aclrtMemcpyAsync(own, kBytes, written(), kBytes, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  synchronize_if(!faulty);
  // error stream-race: registered by aclrtHostRegisterV2
  aclrtMemcpyAsync(unwritten(), kBytes, own, kBytes, ACL_MEMCPY_HOST_TO_DEVICE, other);
  aclrtSynchronizeDevice();
  aclrtHostUnregister(own);
}

CASE(physical_memory_of_the_host_taken_for_a_devices) {
  constexpr size_t kGranule = 2 << 20;
  const aclrtPhysicalMemProp prop{ACL_MEM_HANDLE_TYPE_NONE,
                                  ACL_MEM_ALLOCATION_TYPE_PINNED,
                                  ACL_HBM_MEM_HUGE,
                                  {0, ACL_MEM_LOCATION_TYPE_HOST},
                                  0};
  aclrtDrvMemHandle handle = nullptr;
  void* mapped = nullptr;
  aclrtReserveMemAddress(&mapped, kGranule, 0, nullptr, 0);
  aclrtMallocPhysical(&handle, kGranule, &prop, 0);
  aclrtMapMem(mapped, kGranule, 0, handle, 0);
  std::memcpy(mapped, host.data(), kBytes);
  float* data = unwritten();
  const aclrtMemcpyKind kind = faulty ? ACL_MEMCPY_DEVICE_TO_DEVICE : ACL_MEMCPY_HOST_TO_DEVICE;
  // error copy-kind: src is on the host and dst on device 0
  aclrtMemcpyAsync(data, kBytes, mapped, kBytes, kind, stream);
  shrink(data, data);
  aclrtMemcpyAsync(mapped, kBytes, data, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  synchronize_if(true);
  expect(static_cast<float*>(mapped)[9] == 1);
  aclrtUnmapMem(mapped);
  aclrtFreePhysical(handle);
  aclrtReleaseMemAddress(mapped);
}

// Bytes that nothing wrote

CASE(count_in_elements) {
  float* data = unwritten();
  upload(data, host.data(), faulty ? kCount : kBytes);
  // error uninitialised-read: this reads self .* nothing has written bytes \[4096, 16384\)
  shrink(data, data);
}

CASE(reused_memory_is_unwritten_again) {
  float* data = unowned();
  upload(data);
  aclrtFree(data);
  data = unwritten();
  if (!faulty) aclrtMemset(data + 9, 1, 0, 1);
  // error uninitialised-read: this reads src .* nothing has written any of it
  download(data);
}

CASE(copies_carry_the_state) {
  float* data = unwritten();
  float* copy = written();
  aclrtMemcpy2d(data, 64, host.data(), 64, 60, 256, ACL_MEMCPY_HOST_TO_DEVICE);
  aclrtMemcpyAsync(copy + 16, kBytes, data, kBytes - 64, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
  // error uninitialised-read: nothing has written bytes \[124, 128\)
  shrink(tensor(copy, {256, faulty ? 16 : 15}, {16, 1}), tensor(data, {256, faulty ? 16 : 15}));
}

CASE(the_gaps_of_a_strided_output) {
  float* data = unwritten();
  shrink(tensor(written(), {1024}), tensor(data, {1024}, {4}));
  // error uninitialised-read: nothing has written bytes \[8, 12\)
  shrink(tensor(data, {512}, {faulty ? 2 : 8}), tensor(unwritten(), {512}));
  synchronize_if(true);
  download(data);
}
