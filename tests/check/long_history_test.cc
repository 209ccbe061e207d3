// Hundreds of tasks that are never waited for, of which at most one races. A plain model picks
// them.
#include <bitset>
#include <random>

#include "runtime/context.h"
#include "support/report_counts.h"
#include "support/session.h"

namespace foothill::test {
namespace {

constexpr int kCells = 1024;
constexpr int kSteps = 400;
constexpr int kStreams = 3;

struct Step {
  int stream;
  int first;
  int count;
  int stride;
  bool writes;
  bool announces;  // Its operand is the whole buffer, and it shows its touches by running.
  bool is_queued;
  std::bitset<kCells> cells = {};
};

class LongHistory : public Session {
 protected:
  void SetUp() override {
    Session::SetUp();
    restart_with({{"FOOTHILL_CHECK", "1"}, {"FOOTHILL_SUPPRESS", FOOTHILL_SUPPRESS_ALL}});
    ASSERT_OK(aclrtMalloc(&buffer_, kCells, ACL_MEM_MALLOC_HUGE_FIRST));
    ASSERT_OK(aclrtMemset(buffer_, kCells, 0, kCells));
    for (aclrtStream& made : streams_) made = new_stream();
    for (aclrtEvent& made : events_) made = new_event();
  }

  void TearDown() override {
    EXPECT_OK(aclrtFree(buffer_));
    Session::TearDown();
  }

  // The step with that number races, if there is one.
  void run(int racing_step) {
    steps_.clear();
    past_ = recorded_ = {};
    for (int i = 0; i < kSteps; ++i) {
      if (below(40) == 0) order_streams();
      // A race with a single task is the easiest to miss.
      Step step = any_step();
      for (int tries = 0; rivals_of(step) != (i == racing_step ? 1 : 0); ++tries) {
        ASSERT_LT(tries, 100'000);
        step = any_step();
      }
      launch(step);
      past_[step.stream].set(steps_.size());
      steps_.push_back(step);
    }
    EXPECT_OK(aclrtSynchronizeDevice());
  }

  int below(int limit) { return static_cast<int>(random_() % limit); }

 private:
  using Past = std::array<std::bitset<kSteps>, kStreams>;

  Step any_step() {
    if (!steps_.empty() && below(4) == 0) return steps_[below(std::ssize(steps_))];
    Step step{below(kStreams), below(kCells - 64), 1 + below(2),  below(2) == 0 ? 1 : 32,
              below(2) == 0,   below(3) == 0,      below(50) == 0};
    for (int i = 0; i < step.count; ++i) step.cells.set(step.first + i * step.stride);
    return step;
  }

  int rivals_of(const Step& step) const {
    int rivals = 0;
    for (size_t i = 0; i < steps_.size(); ++i) {
      const Step& other = steps_[i];
      if (past_[step.stream][i] || !(step.writes || other.writes)) continue;
      if (std::abs(step.first - other.first) < 64 && (step.cells & other.cells).any()) ++rivals;
    }
    return rivals;
  }

  void order_streams() {
    const int stream_number = below(kStreams);
    const int event = below(kStreams);
    if (below(2) == 0) {
      EXPECT_OK(aclrtRecordEvent(events_[event], streams_[stream_number]));
      recorded_[event] = past_[stream_number];
    } else {
      EXPECT_OK(aclrtStreamWaitEvent(streams_[stream_number], events_[event]));
      past_[stream_number] |= recorded_[event];
    }
  }

  // The checks see only a task's operands and announcements, so its work touches nothing.
  void launch(const Step& step) {
    const auto announce = [step](const Task& task) {
      for (int i = 0; step.announces && i < step.count; ++i) {
        announce_bytes(task.data(0) + step.first + i * step.stride, 1,
                       step.writes ? Usage::kWrite : Usage::kRead);
      }
    };
    const Work work{.nanoseconds = step.is_queued ? 1e9 : 0, .run = announce};
    const View view{ACL_UINT8, ACL_FORMAT_ND, 1, {step.count}, {step.stride}, step.first};
    const Operand operand =
        step.announces ? operand_of_bytes("all", Access::kAny, 0, kCells)
                       : Operand(view, "part", step.writes ? Access::kWrite : Access::kRead, 0,
                                 *view.extent());
    stream_of(streams_[step.stream])
        ->launch(Task(std::make_shared<Plan>(Plan{"Step", {operand}, work}),
                      [&](int /*slot*/) { return buffer_; }));
  }

  std::mt19937 random_{1};
  void* buffer_ = nullptr;
  std::array<aclrtStream, kStreams> streams_{};
  std::array<aclrtEvent, kStreams> events_{};
  std::vector<Step> steps_;
  Past past_;
  Past recorded_;
};

TEST_F(LongHistory, TheOneRaceIsFoundAndNoOther) {
  for (int round = 0; round < 100; ++round) {
    const bool races = round % 4 != 0;
    const uint64_t before = reports_so_far()["stream-race"];
    ASSERT_NO_FATAL_FAILURE(run(races ? 50 + below(kSteps - 50) : -1));
    ASSERT_EQ(reports_so_far()["stream-race"] - before, races ? 1 : 0) << "in round " << round;
  }
}

}  // namespace
}  // namespace foothill::test
