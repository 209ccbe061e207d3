// Random calls, valid and not, beside a plain model of what each must return, leave in memory and
// report. The model keeps order as sets of tasks, and memory element by element.
#include <array>
#include <bitset>
#include <cmath>
#include <optional>
#include <random>
#include <set>

#include "support/report_counts.h"
#include "support/session.h"

namespace foothill::test {
namespace {

constexpr int kElements = 32;
using Elements = std::bitset<kElements>;
using Tasks = std::set<int>;

struct Mode {
  const char* name;
  bool is_checked;
  // Host functions make work wait in queues. What a race would then leave is open, so there is
  // none.
  bool has_queues;
};

struct Ordered {
  void* handle = nullptr;
  bool is_live = false;
  Tasks past = {};
};

struct Buffer {
  struct Use {
    int task;
    Elements elements;
    bool writes;
  };

  float* data = nullptr;
  bool is_live = false;
  std::array<std::optional<float>, kElements> values = {};
  std::vector<Use> uses = {};
};

struct Slice {
  Buffer& buffer;
  int first;
  int count;
  int step;

  int at(int index) const { return first + index * step; }
  float* data() const { return buffer.data + first; }
  Elements elements() const {
    Elements all;
    for (int i = 0; i < count; ++i) all.set(at(i));
    return all;
  }
  std::vector<std::optional<float>> values() const {
    std::vector<std::optional<float>> found(count);
    for (int i = 0; i < count; ++i) found[i] = buffer.values[at(i)];
    return found;
  }
};

class Model {
 public:
  Model(const Mode& mode, unsigned seed, std::set<std::string>& seen)
      : mode_(mode), random_(seed), seen_(seen) {
    for (Buffer& buffer : buffers_) allocate(buffer);
    for (Ordered& stream : streams_) create(stream, aclrtCreateStream);
    for (Ordered& event : events_) create(event, aclrtCreateEvent);
  }

  ~Model() {
    for (const Ordered& stream : streams_)
      EXPECT_OK(stream.is_live ? aclrtDestroyStream(stream.handle) : 0);
    for (const Ordered& event : events_)
      EXPECT_OK(event.is_live ? aclrtDestroyEvent(event.handle) : 0);
    for (const Buffer& buffer : buffers_) EXPECT_OK(buffer.is_live ? aclrtFree(buffer.data) : 0);
    EXPECT_EQ(host_functions_run_, host_functions_);
  }

  void step() {
    const Counts before = reports_so_far();
    expected_.clear();
    const int choice = below(20);
    if (choice < 10) {
      constexpr void (Model::*kWork[])() = {&Model::upload, &Model::download, &Model::fill,
                                            &Model::copy, &Model::shrink};
      (this->*kWork[choice / 2])();
    } else if (choice < 18) {
      order(choice - 10);
    } else {
      make_or_end();
    }
    std::set<std::string> reported;
    for (const auto& [kind, count] : reports_so_far()) {
      if (!before.contains(kind) || before.at(kind) != count) reported.insert(kind);
    }
    EXPECT_EQ(reported, mode_.is_checked ? expected_ : std::set<std::string>());
    seen_.insert(expected_.begin(), expected_.end());
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  Ordered& any_stream() { return streams_[below(streams_.size())]; }

  Slice any_slice(int count, bool is_strided = false) {
    const int step = is_strided ? 1 + below(3) : 1;
    return {buffers_[below(buffers_.size())], below(kElements - (count - 1) * step + 1), count,
            step};
  }

  static void create(Ordered& made, aclError (*function)(void**)) {
    made = {.is_live = true};
    EXPECT_OK(function(&made.handle));
  }

  static void allocate(Buffer& buffer) {
    void* data = nullptr;
    EXPECT_OK(aclrtMalloc(&data, kElements * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST));
    buffer = {static_cast<float*>(data), true};
  }

  // Without checking, a freed address may by now be another buffer's.
  bool is_ambiguous(const Buffer& buffer) const {
    return !buffer.is_live && std::ranges::any_of(buffers_, [&](const Buffer& other) {
      return other.is_live && other.data == buffer.data;
    });
  }

  static const char* fault_of(const Slice& slice) {
    if (!slice.buffer.is_live) return "use-after-free";
    return slice.at(slice.count - 1) >= kElements ? "out-of-bounds" : nullptr;
  }

  bool has_rival(const Buffer& buffer, Elements elements, bool writes,
                 const Ordered* stream) const {
    return std::ranges::any_of(buffer.uses, [&](const Buffer::Use& use) {
      const bool is_before =
          known_.contains(use.task) || (stream != nullptr && stream->past.contains(use.task));
      return !is_before && (writes || use.writes) && (elements & use.elements).any();
    });
  }

  // Makes a call that reads one slice and writes another, either optional, unless this mode must
  // not. Returns whether it raced, or nothing if it did no work.
  std::optional<bool> attempt(const Slice* read, const Slice* written, Ordered* stream,
                              bool is_operator, const std::function<int()>& call) {
    const char* fault = nullptr;
    for (const Slice* slice : {is_operator ? read : written, is_operator ? written : read}) {
      if (slice != nullptr && is_ambiguous(slice->buffer)) return std::nullopt;
      if (slice != nullptr && fault == nullptr) fault = fault_of(*slice);
    }
    if (fault != nullptr || (stream != nullptr && !stream->is_live)) {
      const int runtime_code =
          fault != nullptr ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_INVALID_HANDLE;
      EXPECT_TRUE(refused(call(), is_operator ? ACLNN_ERR_PARAM_INVALID : runtime_code));
      expected_ = {fault != nullptr ? fault : "bad-handle"};
      return std::nullopt;
    }
    const bool races =
        (read != nullptr && has_rival(read->buffer, read->elements(), false, stream)) ||
        (written != nullptr && has_rival(written->buffer, written->elements(), true, stream));
    if (races && mode_.has_queues) return std::nullopt;
    EXPECT_OK(call());
    if (races) expected_.insert(stream != nullptr ? "stream-race" : "missing-sync");
    if (stream == nullptr) return races;
    stream->past.insert(++tasks_);
    if (read != nullptr) read->buffer.uses.push_back({tasks_, read->elements(), false});
    if (written != nullptr) written->buffer.uses.push_back({tasks_, written->elements(), true});
    return races;
  }

  void upload() {
    const Slice to = any_slice(1 + below(kElements - 1));
    Floats values(to.count);
    for (float& value : values) value = static_cast<float>(below(200) - 100);
    Ordered* stream = below(2) == 0 ? &any_stream() : nullptr;
    const size_t bytes = to.count * sizeof(float);
    const auto call = [&] {
      return stream != nullptr
                 ? aclrtMemcpyAsync(to.data(), bytes, values.data(), bytes,
                                    ACL_MEMCPY_HOST_TO_DEVICE, stream->handle)
                 : aclrtMemcpy(to.data(), bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    };
    if (attempt(nullptr, &to, stream, false, call))
      std::ranges::copy(values, &to.buffer.values[to.first]);
  }

  void download() {
    const Slice from = any_slice(1 + below(16));
    Floats got(from.count);
    const size_t bytes = from.count * sizeof(float);
    const std::optional<bool> raced = attempt(&from, nullptr, nullptr, false, [&] {
      return aclrtMemcpy(got.data(), bytes, from.data(), bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    });
    if (!raced) return;
    const auto values = from.values();
    for (int i = 0; i < from.count; ++i) {
      EXPECT_TRUE(!values[i] || std::isnan(*values[i]) || *values[i] == got[i]) << got[i];
    }
    if (!*raced && std::ranges::count(values, std::optional<float>()) == from.count)
      expected_.insert("uninitialised-read");
  }

  void fill() {
    const Slice to = any_slice(1 + below(8));
    Ordered& stream = any_stream();
    const size_t bytes = to.count * sizeof(float);
    if (attempt(nullptr, &to, &stream, false,
                [&] { return aclrtMemsetAsync(to.data(), bytes, 0, bytes, stream.handle); })) {
      std::fill_n(&to.buffer.values[to.first], to.count, 0.0F);
    }
  }

  // NaN stands for a value that counts as written, but could be anything.
  void copy() {
    const Slice from = any_slice(1 + below(8));
    const Slice to = any_slice(from.count);
    Ordered& stream = any_stream();
    const size_t bytes = to.count * sizeof(float);
    const std::optional<bool> raced = attempt(&from, &to, &stream, false, [&] {
      return aclrtMemcpyAsync(to.data(), bytes, from.data(), bytes, ACL_MEMCPY_DEVICE_TO_DEVICE,
                              stream.handle);
    });
    if (!raced) return;
    const auto values = from.values();
    for (int i = 0; i < to.count; ++i)
      to.buffer.values[to.at(i)] = *raced ? values[i].value_or(NAN) : values[i];
  }

  void shrink() {
    const Slice from = any_slice(1 + below(8), true);
    const Slice to = any_slice(from.count, true);
    Ordered& stream = any_stream();
    const bool reads_unwritten =
        fault_of(from) == nullptr && std::ranges::count(from.values(), std::optional<float>()) > 0;
    if (reads_unwritten && mode_.has_queues) return;  // Its report would come at any later time.
    const std::optional<bool> raced =
        attempt(&from, &to, &stream, true, [&] { return launch_shrink(from, to, stream.handle); });
    if (!raced) return;
    if (reads_unwritten && !*raced) expected_.insert("uninitialised-read");
    const auto values = from.values();
    for (int i = 0; i < to.count; ++i) {
      const float x = values[i].value_or(NAN);
      to.buffer.values[to.at(i)] = std::abs(x) <= 1 ? 0 : x - std::copysign(1.0F, x);
    }
  }

  static int launch_shrink(const Slice& from, const Slice& to, aclrtStream stream) {
    const auto describe = [](const Slice& slice) {
      const int64_t count = slice.count;
      const int64_t step = slice.step;
      return aclCreateTensor(&count, 1, ACL_FLOAT, &step, slice.first, ACL_FORMAT_ND, nullptr, 0,
                             slice.buffer.data);
    };
    const aclTensor* self = describe(from);
    aclTensor* out = describe(to);
    float one = 1;
    const aclScalar* lambd = aclCreateScalar(&one, ACL_FLOAT);
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    int status = aclnnSoftshrinkGetWorkspaceSize(self, lambd, out, &size, &executor);
    if (status == 0) {
      status = aclnnSoftshrink(nullptr, 0, executor, stream);
      if (status != 0) aclDestroyAclOpExecutor(executor);
    }
    return status + aclDestroyTensor(self) + aclDestroyTensor(out) + aclDestroyScalar(lambd);
  }

  bool succeeds(int status, bool handles_are_live) {
    EXPECT_EQ(status, handles_are_live ? 0 : ACL_ERROR_RT_INVALID_HANDLE);
    if (!handles_are_live) expected_.insert("bad-handle");
    return handles_are_live;
  }

  void learn(const Ordered& source) { known_.insert(source.past.begin(), source.past.end()); }

  void order(int choice) {
    Ordered& stream = any_stream();
    Ordered& event = events_[below(events_.size())];
    const bool both_live = stream.is_live && event.is_live;
    aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
    if (choice < 2) {
      if (succeeds(aclrtRecordEvent(event.handle, stream.handle), both_live))
        event.past = stream.past;
    } else if (choice < 4) {
      if (succeeds(aclrtStreamWaitEvent(stream.handle, event.handle), both_live))
        stream.past.insert(event.past.begin(), event.past.end());
    } else if (choice == 4) {
      if (succeeds(aclrtSynchronizeEvent(event.handle), event.is_live)) learn(event);
    } else if (choice == 5) {
      if (succeeds(aclrtSynchronizeStream(stream.handle), stream.is_live)) learn(stream);
    } else if (mode_.has_queues && below(2) == 0) {
      const aclrtHostFunc count = [](void* run) { ++*static_cast<std::atomic<int>*>(run); };
      if (succeeds(aclrtLaunchHostFunc(stream.handle, count, &host_functions_run_), stream.is_live))
        ++host_functions_;
    } else if (succeeds(aclrtStreamQuery(stream.handle, &status), stream.is_live) &&
               status == ACL_STREAM_STATUS_COMPLETE) {
      learn(stream);
    }
  }

  void make_or_end() {
    const int choice = below(3);
    if (choice == 0) return allocate_or_free(buffers_[below(buffers_.size())]);
    const bool is_stream = choice == 1;
    Ordered& chosen = is_stream ? any_stream() : events_[below(events_.size())];
    if (!chosen.is_live && below(5) > 0)
      return create(chosen, is_stream ? aclrtCreateStream : aclrtCreateEvent);
    if (below(3) > 0) return;
    if (succeeds((is_stream ? aclrtDestroyStream : aclrtDestroyEvent)(chosen.handle),
                 chosen.is_live) &&
        is_stream)
      learn(chosen);
    chosen.is_live = false;
  }

  void allocate_or_free(Buffer& buffer) {
    if (!buffer.is_live && (below(5) > 0 || is_ambiguous(buffer))) return allocate(buffer);
    const bool is_in_use = buffer.is_live && has_rival(buffer, Elements().set(), true, nullptr);
    if (below(3) > 0 || (is_in_use && mode_.has_queues && mode_.is_checked)) return;
    EXPECT_EQ(aclrtFree(buffer.data), buffer.is_live ? 0 : ACL_ERROR_INVALID_PARAM);
    if (is_in_use || !buffer.is_live) expected_.insert(is_in_use ? "free-in-use" : "double-free");
    buffer.is_live = false;
  }

  const Mode& mode_;
  std::mt19937 random_;
  std::set<std::string>& seen_;
  std::array<Buffer, 3> buffers_;
  std::array<Ordered, 3> streams_;
  std::array<Ordered, 2> events_;
  Tasks known_;
  int tasks_ = 0;
  int host_functions_ = 0;
  std::atomic<int> host_functions_run_{0};
  std::set<std::string> expected_;
};

class RandomCalls : public Session, public testing::WithParamInterface<Mode> {};

// --gtest_random_seed=N tries other sequences.
TEST_P(RandomCalls, AgreeWithTheModel) {
  restart_with({{"FOOTHILL_CHECK", GetParam().is_checked ? "1" : "0"},
                {"FOOTHILL_SUPPRESS", FOOTHILL_SUPPRESS_ALL}});
  constexpr unsigned kSequences = 40;
  const unsigned first = GTEST_FLAG_GET(random_seed) * kSequences;
  std::set<std::string> seen;
  for (unsigned seed = first; seed < first + kSequences; ++seed) {
    Model model(GetParam(), seed, seen);
    for (int step = 0; step < 400; ++step) {
      model.step();
      ASSERT_FALSE(HasFailure()) << "at step " << step << " of sequence " << seed;
    }
  }
  EXPECT_GE(seen.size(), GetParam().has_queues ? 5 : 8);
}

INSTANTIATE_TEST_SUITE_P(, RandomCalls,
                         testing::Values(Mode{"Unchecked", false, true},
                                         Mode{"CheckedWithQueues", true, true},
                                         Mode{"CheckedWithRaces", true, false}),
                         [](const auto& mode) { return mode.param.name; });

}  // namespace
}  // namespace foothill::test
