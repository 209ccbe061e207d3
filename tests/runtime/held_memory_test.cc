// What queues and graphs keep alive for the program, and for how long.
#include "runtime/held_memory.h"

#include "runtime/context.h"
#include "runtime/memory.h"
#include "support/session.h"

namespace foothill::test {
namespace {

constexpr size_t kBlock = HeldMemory::kLimit / 8;
constexpr int kTurns = 12;

class HeldMemoryOfQueues : public Session {
 protected:
  // Does `turn` again and again behind one slow task, and returns how many turns were over when
  // that ended. It goes on for as long as the turns do.
  int turns_ahead(const std::function<void(int)>& turn) {
    std::atomic<int> turns = 0;
    int ahead = -1;
    const auto linger = [&](const Task& /*task*/) {
      for (; ahead != turns; usleep(100'000)) ahead = turns;
    };
    stream_of(stream)->launch(
        {std::make_shared<Plan>(Plan{"slow", {}, {.nanoseconds = 1e9, .run = linger}}),
         [](int) { return nullptr; }});
    for (; turns < kTurns; ++turns) turn(turns);
    EXPECT_OK(aclrtSynchronizeStream(stream));
    return ahead;
  }

  void upload(int value) {
    source.back() = value;
    EXPECT_OK(aclrtMemcpyAsync(target.data(), kBlock, source.data(), kBlock,
                               ACL_MEMCPY_HOST_TO_DEVICE, stream));
  }

  static void* new_block(size_t bytes = kBlock) {
    void* block = nullptr;
    EXPECT_OK(aclrtMalloc(&block, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    return block;
  }

  // Frees the block. The result expires when its memory is let go.
  static std::weak_ptr<void> free_and_watch(void* block) {
    const Freed freed = deallocate(MemoryKind::kDevice, block, "block");
    keep_while_in_use(freed, block);
    return freed.memory;
  }

  void fill(void* block) { launch_fill({static_cast<uint8_t*>(block), 1}, 1, stream); }

  // A graph of one task group.
  void capture(const std::function<void()>& launch) {
    EXPECT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    EXPECT_OK(aclmdlRICaptureTaskGrpBegin(stream));
    launch();
    EXPECT_OK(aclmdlRICaptureTaskGrpEnd(stream, &group));
    EXPECT_OK(aclmdlRICaptureEnd(stream, &graph));
  }

  void update(const std::function<void()>& launch) {
    EXPECT_OK(aclmdlRICaptureTaskUpdateBegin(stream, group));
    launch();
    EXPECT_OK(aclmdlRICaptureTaskUpdateEnd(stream));
  }

  void SetUp() override {
    Session::SetUp();
    target = on_device(source);
  }

  std::vector<uint8_t> source = std::vector<uint8_t>(kBlock);
  std::span<uint8_t> target;
  aclmdlRI graph = nullptr;
  aclrtTaskGrp group = nullptr;
};

TEST_F(HeldMemoryOfQueues, PageableUploadsWaitForRoom) {
  EXPECT_LE(turns_ahead([&](int turn) { upload(turn); }), 8);
  EXPECT_EQ(target.back(), kTurns - 1);
  const auto upload_rows = [&](int /*turn*/) {
    EXPECT_OK(aclrtMemcpy2dAsync(target.data(), kBlock / 4, source.data(), kBlock / 4, kBlock / 4,
                                 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  };
  EXPECT_LE(turns_ahead(upload_rows), 8);
}

TEST_F(HeldMemoryOfQueues, TasksThatMustCopyAnInputAsideWaitForRoom) {
  const auto shift = [&](int /*turn*/) {
    EXPECT_OK(aclrtMemcpyAsync(&target[1], kBlock - 1, target.data(), kBlock - 1,
                               ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
  };
  target[0] = 1;
  EXPECT_LE(turns_ahead(shift), 8);
  EXPECT_EQ(std::ranges::count(target.first(2 * kTurns), 1), kTurns + 1);
}

TEST_F(HeldMemoryOfQueues, FreesWaitForRoom) {
  const auto use_and_free = [&](int /*turn*/) {
    void* block = new_block();
    fill(block);
    EXPECT_OK(aclrtFree(block));
  };
  EXPECT_LE(turns_ahead(use_and_free), 9);
}

TEST_F(HeldMemoryOfQueues, ReplaysOfUpdatedUploadsWaitForRoom) {
  capture([&] { upload(0); });
  const auto update_and_replay = [&](int turn) {
    update([&] { upload(turn); });
    EXPECT_OK(aclmdlRIExecuteAsync(graph, stream));
  };
  EXPECT_LE(turns_ahead(update_and_replay), 8);
  EXPECT_EQ(target.back(), kTurns - 1);
  EXPECT_OK(aclmdlRIDestroy(graph));
}

TEST_F(HeldMemoryOfQueues, AnUploadGoesOnWhenTheQueueWaitsForItsCaller) {
  aclrtStream other = new_stream();
  aclrtEvent event = new_event();
  Gate gate(other);
  EXPECT_OK(aclrtRecordEvent(event, other));
  EXPECT_OK(aclrtStreamWaitEvent(stream, event));
  for (int turn = 1; turn <= kTurns; ++turn) upload(turn);
  EXPECT_EQ(target.back(), 0);
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(target.back(), kTurns);
}

TEST_F(HeldMemoryOfQueues, AHostFunctionMayUploadToItsOwnStream) {
  stream_of(stream)->launch_host_function(Task::of_action("uploads", [&] {
    for (int turn = 1; turn <= kTurns; ++turn) upload(turn);
  }));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(target.back(), kTurns);
}

TEST_F(HeldMemoryOfQueues, AStreamHoldsOnlyWhatExistedWhenItWasLastGivenWork) {
  void* earlier = new_block(1);
  Gate gate(stream);
  EXPECT_TRUE(free_and_watch(new_block(1)).expired());
  const std::weak_ptr<void> memory = free_and_watch(earlier);
  EXPECT_FALSE(memory.expired());
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(memory.expired());
}

TEST_F(HeldMemoryOfQueues, AGraphHoldsWhatItsPresentTasksAndQueuedReplaysUse) {
  void* first = new_block(1);
  void* second = new_block(1);
  capture([&] { fill(first); });
  const std::weak_ptr<void> first_memory = free_and_watch(first);
  Gate gate(stream);
  EXPECT_OK(aclmdlRIExecuteAsync(graph, stream));
  update([&] { fill(second); });
  EXPECT_FALSE(first_memory.expired());
  gate.open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(first_memory.expired());

  const std::weak_ptr<void> second_memory = free_and_watch(second);
  EXPECT_FALSE(second_memory.expired());
  EXPECT_OK(aclmdlRIDestroy(graph));
  EXPECT_TRUE(second_memory.expired());
}

}  // namespace
}  // namespace foothill::test
