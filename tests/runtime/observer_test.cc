#include "runtime/observer.h"

#include <mutex>
#include <utility>

#include "aclnnop/aclnn_nll_loss.h"
#include "runtime/memory.h"
#include "runtime/task.h"
#include "support/session.h"

namespace foothill::test {
namespace {

using Lines = std::vector<std::string>;

// Writes down all that it sees. Streams get letters in order of appearance.
class Recorder : public Observer {
 public:
  Recorder() { add_observer(this); }
  ~Recorder() override { remove_observer(this); }

  Lines take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(lines_, {});
  }

  void on_allocate(const Allocation& made) override {
    note(text("allocate {} {}/{}", made.kind == MemoryKind::kDevice ? "device" : "pinned",
              made.size, made.padded_size));
  }
  void on_free(const Allocation& ended) override { note(text("free {}", ended.size)); }
  void on_submit(const Task& task, StreamId stream) override {
    std::string line = text("submit {} {}", letter(stream), task.plan().name);
    for (const Operand& operand : task.plan().operands) {
      line += text(" {}:{}{}", operand.name, "rwui"[static_cast<int>(operand.access)],
                   operand.bytes.size());
    }
    note(line);
  }
  void on_start(const Task& task, StreamId stream) override {
    note(text("start {} {}", letter(stream), task.plan().name));
  }
  void on_finish(const Task& task, StreamId stream) override {
    for (const OperandUse& operand : task.submission()->operand_uses) {
      for (const Touch& touch : operand.announced) {
        touch.bytes.for_each_run([&](ByteRange run) {
          note(text("read {} {}-{}", operand.name, run.begin, run.end));
          return true;
        });
      }
    }
    note(text("finish {}", letter(stream)));
  }
  void on_record(StreamPoint point) override { note("record " + name(point)); }
  void on_wait(StreamId stream, StreamPoint point) override {
    note(text("{} waits for {}", letter(stream), name(point)));
  }
  void on_synchronize(StreamPoint point) override { note("synchronize " + name(point)); }

 private:
  void note(const std::string& line) {
    const std::lock_guard lock(mutex_);
    lines_.push_back(line);
  }
  char letter(StreamId stream) {
    const std::lock_guard lock(mutex_);
    if (stream == kNoStream) return '-';
    return letters_.emplace(stream, static_cast<char>('A' + letters_.size())).first->second;
  }
  std::string name(StreamPoint point) { return text("{}{}", letter(point.stream), point.position); }

  std::mutex mutex_;
  Lines lines_;
  std::map<StreamId, char> letters_;
};

using Observers = Session;

TEST_F(Observers, SeeEveryAllocation) {
  Recorder recorder;
  void* pointers[4] = {};
  EXPECT_OK(aclrtMalloc(&pointers[0], 33, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT_OK(aclrtMallocAlign32(&pointers[1], 34, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT_OK(aclrtMallocCached(&pointers[2], 1, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT_OK(aclrtMallocHost(&pointers[3], 2));
  for (int i = 0; i < 3; ++i) EXPECT_OK(aclrtFree(pointers[i]));
  EXPECT_OK(aclrtFreeHost(pointers[3]));
  EXPECT_EQ(recorder.take(),
            (Lines{"allocate device 33/96", "allocate device 34/64", "allocate device 1/64",
                   "allocate pinned 2/32", "free 33", "free 34", "free 1", "free 2"}));
}

TEST_F(Observers, SeeEveryTask) {
  const auto values = on_device({1.0F, 2.0F, 3.0F});
  const float host = 0;
  Recorder recorder;
  EXPECT_OK(aclrtMemcpy(values.data(), 4, &host, 4, ACL_MEMCPY_HOST_TO_DEVICE));
  EXPECT_OK(aclrtMemsetAsync(values.data(), 8, 0, 8, stream));
  launch_shrink(values, values, nullptr);
  EXPECT_OK(aclrtLaunchHostFunc(
      stream, [](void*) {}, nullptr));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(recorder.take(),
            (Lines{"submit - aclrtMemcpy dst:w4 src:r4", "start - aclrtMemcpy", "finish -",
                   "submit A aclrtMemsetAsync devPtr:w8", "start A aclrtMemsetAsync", "finish A",
                   "submit B aclnnSoftshrink self:r12 out:w12", "start B aclnnSoftshrink",
                   "finish B", "submit A aclrtLaunchHostFunc", "start A aclrtLaunchHostFunc",
                   "synchronize A1", "finish A", "synchronize A2"}));
}

TEST_F(Observers, SeeEverySynchronizationThatTheProgramAskedFor) {
  aclrtStream other = new_stream();
  aclrtEvent event = new_event();
  aclrtEventRecordedStatus status{};
  Gate gate(stream);
  gate.wait_until_reached();
  Recorder recorder;
  EXPECT_OK(aclrtRecordEvent(event, stream));
  EXPECT_OK(aclrtStreamWaitEvent(other, event));
  EXPECT_OK(aclrtQueryEventStatus(event, &status));
  EXPECT_FALSE(is_idle(stream));
  EXPECT_EQ(recorder.take(), (Lines{"record A2", "B waits for A2"}));

  gate.open();
  EXPECT_OK(aclrtSynchronizeEvent(event));
  EXPECT_OK(aclrtQueryEventStatus(event, &status));
  EXPECT_OK(aclrtSynchronizeStreamWithTimeout(other, 60'000));
  EXPECT_TRUE(is_idle(other));
  EXPECT_EQ(recorder.take(),
            (Lines{"synchronize A2", "synchronize A2", "synchronize B1", "synchronize B1"}));

  EXPECT_OK(aclrtSynchronizeDevice());
  const Lines lines = recorder.take();
  EXPECT_EQ(
      std::ranges::count(lines, "synchronize A2") + std::ranges::count(lines, "synchronize B1"), 2);
}

TEST_F(Observers, LearnWhichElementsOfAnIndexedOperandWereRead) {
  const auto scores = on_device(Floats(9));
  const auto targets = on_device<int32_t>({2, -100, 1});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnNLLLossGetWorkspaceSize(
      tensor(scores.data(), {3, 3}), tensor(targets.data(), {3}, ACL_INT32), nullptr, 2, -100,
      tensor(on_device({0.0F})), tensor(on_device({0.0F})), &size, &executor));
  Recorder recorder;
  EXPECT_OK(aclnnNLLLoss(nullptr, 0, executor, stream));
  EXPECT_EQ(recorder.take(),
            (Lines{"submit A aclnnNLLLoss self:i36 target:r12 out:w4 totalWeightOut:w4",
                   "start A aclnnNLLLoss", "read self 8-12", "read self 28-32", "finish A"}));
}

}  // namespace
}  // namespace foothill::test
