// The rules that a device's runtime has and Foothill's applies only in checking mode.
#include <thread>

#include "check_case.h"

namespace {

constexpr auto kGlobal = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
constexpr auto kThreadLocal = ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL;
constexpr auto kRelaxed = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;

// The faulty program must get `code`.
void expect_refusal(int code, aclError status) {
  expect(status == (faulty && std::getenv("EXPECT_SUCCESS") == nullptr ? code : 0));
}

// Captures `stream` while it lives.
struct Capturing {
  explicit Capturing(aclmdlRICaptureMode mode) { aclmdlRICaptureBegin(stream, mode); }
  ~Capturing() {
    aclmdlRI graph = nullptr;
    expect(aclmdlRICaptureEnd(stream, &graph) == 0);
    aclmdlRIDestroy(graph);
  }
};

void set_mode(aclmdlRICaptureMode mode) { aclmdlRICaptureThreadExchangeMode(&mode); }

aclError try_upload(void* to) {
  // for blocking_copy_in_a_capture: error device-hazard: in the mode GLOBAL, .* with 107030
  // for copy_beside_a_global_capture: error device-hazard: by another thread in the mode GLOBAL
  // for copy_in_a_thread_s_own_mode: error device-hazard: by another thread in the mode GLOBAL
  // for copy_beside_another_device_s_capture: warning device-hazard: may refuse a blocking call
  return aclrtMemcpy(to, kBytes, host.data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
}

aclError upload_on_another_thread(void* to, aclmdlRICaptureMode mode) {
  aclError status = 0;
  std::thread([&] {
    aclrtSetDevice(0);
    set_mode(mode);
    status = try_upload(to);
  }).join();
  return status;
}

aclrtEvent recorded_event() {
  const auto create = faulty ? aclrtCreateEventExWithFlag : aclrtCreateEventWithFlag;
  create(&events.emplace_back(), ACL_EVENT_SYNC);
  aclrtRecordEvent(events.back(), stream);
  return events.back();
}

}  // namespace

CASE(blocking_copy_in_a_capture) {
  const Capturing capturing(kGlobal);
  set_mode(faulty ? kGlobal : kRelaxed);
  expect_refusal(107030, try_upload(unwritten()));
}

CASE(copy_beside_a_global_capture) {
  const Capturing capturing(faulty ? kGlobal : kThreadLocal);
  expect_refusal(107030, upload_on_another_thread(unwritten(), kGlobal));
}

CASE(copy_in_a_thread_s_own_mode) {
  const Capturing capturing(kGlobal);
  expect_refusal(107030, upload_on_another_thread(unwritten(), faulty ? kGlobal : kThreadLocal));
}

CASE(copy_beside_another_device_s_capture) {
  const Capturing capturing(faulty ? kGlobal : kRelaxed);
  aclrtSetDevice(1);
  expect(try_upload(unwritten()) == 0);
  aclrtSetDevice(0);
}

CASE(blocking_fill_in_a_capture) {
  float* data = written();
  {
    const Capturing capturing(faulty ? kThreadLocal : kRelaxed);
    // error device-hazard: in the mode THREAD_LOCAL, .* with 107030
    expect_refusal(107030, aclrtMemset(data, kBytes, 0, kBytes));
  }
  download(data);
  expect(host[0] == (faulty ? 2 : 0));
}

CASE(blocking_rows_in_a_capture) {
  const float* data = written();
  const Capturing capturing(faulty ? kGlobal : kRelaxed);
  // error device-hazard: aclrtMemcpy2d: .* with 107030
  expect_refusal(107030, aclrtMemcpy2d(host.data(), 8, data, 8, 4, 2, ACL_MEMCPY_DEVICE_TO_HOST));
}

CASE(host_copy_in_a_capture) {
  const Capturing capturing(faulty ? kGlobal : kRelaxed);
  // warning device-hazard: may refuse a blocking call
  expect(aclrtMemcpy(pinned(), kBytes, host.data(), kBytes, ACL_MEMCPY_HOST_TO_HOST) == 0);
}

CASE(device_synchronised_in_a_capture) {
  const Capturing capturing(faulty ? kGlobal : kRelaxed);
  // warning device-hazard: aclrtSynchronizeDevice: .* may refuse a blocking call
  expect(aclrtSynchronizeDevice() == 0);
}

// The refused stream stays, and run_case destroys it.
CASE(destroyed_on_another_device) {
  aclrtSetDevice(faulty ? 1 : 0);
  // error wrong-device: belongs to device 0, but this thread is on device 1, .* with 107003
  const aclError status = aclrtDestroyStream(other);
  expect_refusal(107003, status);
  if (status == 0) streams.pop_back();
}

CASE(forced_on_another_device) {
  aclrtSetDevice(faulty ? 1 : 0);
  // error wrong-device: aclrtDestroyStreamForce: .* with 107003
  expect_refusal(107003, aclrtDestroyStreamForce(other));
  if (!faulty) streams.pop_back();
}

CASE(destroyed_in_another_context) {
  aclrtContext context = nullptr;
  aclrtCreateContext(&context, 0);
  if (!faulty) aclrtSetDevice(0);
  // warning wrong-device: was made in another context of device 0
  expect(aclrtDestroyStream(other) == 0);
  streams.pop_back();
  aclrtDestroyContext(context);
}

CASE(reset_of_an_ex_event) {
  // warning device-hazard: aclrtResetEvent: event comes from aclrtCreateEventExWithFlag
  expect(aclrtResetEvent(recorded_event(), stream) == 0);
}

CASE(old_query_of_an_ex_event) {
  aclrtEventStatus status{};
  // warning device-hazard: aclrtQueryEvent: .*ask with aclrtQueryEventStatus
  expect(aclrtQueryEvent(recorded_event(), &status) == 0 && status == ACL_EVENT_STATUS_COMPLETE);
}

CASE(wait_status_of_an_ex_event) {
  aclrtEventWaitStatus status{};
  // warning device-hazard: aclrtQueryEventWaitStatus: event comes from
  expect(aclrtQueryEventWaitStatus(recorded_event(), &status) == 0);
}
