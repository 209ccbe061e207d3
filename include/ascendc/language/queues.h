// TPipe hands out a core's memory: as plain buffers, and as queues that also order the pipes.
#pragma once

#include "ascendc/language/entry.h"
#include "ascendc/language/tensors.h"

namespace AscendC {

using TEventID = int8_t;

// Hints about how a queue is compiled, which change no value.
struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

class TPipe;
template <TPosition position, uint32_t mostBuffers>
class TBufPool;

template <TPosition position = TPosition::VECCALC>
class TBuf {
 public:
  template <class T>
  FOOTHILL_INLINE LocalTensor<T> Get() const {
    return part<T>("Get", 0, whole_.bytes);
  }
  template <class T>
  FOOTHILL_INLINE LocalTensor<T> Get(fhk::Whole count) const {
    return part<T>("Get", 0, fhk::bytes_in<T>(count));
  }
  template <class T>
  FOOTHILL_INLINE LocalTensor<T> GetWithOffset(fhk::Whole count, fhk::Whole byte_offset) const {
    return part<T>("GetWithOffset", byte_offset.value, fhk::bytes_in<T>(count));
  }

  // A plain buffer is never taken, queued or given back. So these are Get or nothing, and order no
  // pipes.
  template <class T>
  FOOTHILL_INLINE LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }
  template <class T>
  FOOTHILL_INLINE void EnQue(const LocalTensor<T>& /*tensor*/) const {}
  template <class T>
  FOOTHILL_INLINE LocalTensor<T> DeQue() const {
    return Get<T>();
  }
  template <class T>
  FOOTHILL_INLINE void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  template <class T>
  FOOTHILL_INLINE LocalTensor<T> part(const char* call, int64_t offset, int64_t bytes) const {
    return fhk::Inside::make<LocalTensor<T>>(fhk::part_of_buffer(call, whole_, offset, bytes));
  }

  fhk::Local whole_;
};

// `hints` is a number or points to a TQueConfig. With depth 0, all its buffers may be queued.
template <TPosition source, TPosition destination, int32_t depth, auto hints = 0>
class TQueBind {
 public:
  template <class T>
  FOOTHILL_INLINE LocalTensor<T> AllocTensor() {
    return fhk::Inside::make<LocalTensor<T>>(fhk::allocate_tensor(queue_));
  }
  template <class T>
  FOOTHILL_INLINE void AllocTensor(LocalTensor<T>& tensor) {
    tensor = AllocTensor<T>();
  }

  template <class T>
  FOOTHILL_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    return EnQue<source, destination>(tensor);
  }
  // For a queue whose tensors take more than one step, such as GM to VECIN and VECOUT to GM.
  template <TPosition from, TPosition to, class T>
  FOOTHILL_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    fhk::enqueue(queue_, fhk::local_of(tensor), {from, to});
    return true;
  }

  template <class T>
  FOOTHILL_INLINE LocalTensor<T> DeQue() {
    return fhk::Inside::make<LocalTensor<T>>(fhk::dequeue(queue_));
  }
  // Takes this tensor if it is queued, and otherwise the oldest.
  template <class T>
  FOOTHILL_INLINE void DeQue(LocalTensor<T>& tensor) {
    tensor = fhk::Inside::make<LocalTensor<T>>(fhk::dequeue(queue_, fhk::local_of(tensor)));
  }
  // The step is the one that its EnQue named.
  template <TPosition, TPosition, class T>
  FOOTHILL_INLINE LocalTensor<T> DeQue() {
    return DeQue<T>();
  }

  template <class T>
  FOOTHILL_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
    fhk::free_tensor(queue_, fhk::local_of(tensor));
  }
  // The pipe that fills the queue waits until every freed tensor is finished with.
  FOOTHILL_INLINE void FreeAllEvent() { fhk::wait_for_freed_tensors(queue_); }

  FOOTHILL_INLINE int32_t GetTensorCountInQue() const { return count(fhk::QueueCount::kQueued); }
  FOOTHILL_INLINE bool HasTensorInQue() const { return count(fhk::QueueCount::kQueued) > 0; }
  FOOTHILL_INLINE bool VacantInQue() const { return count(fhk::QueueCount::kVacant) > 0; }
  FOOTHILL_INLINE bool HasIdleBuffer() const { return count(fhk::QueueCount::kIdle) > 0; }

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  FOOTHILL_INLINE int64_t count(fhk::QueueCount what) const {
    return fhk::count_in_queue(queue_, what);
  }

  int64_t queue_ = 0;
};

template <TPosition position, int32_t depth, auto hints = 0>
class TQue
    : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
                      position == TPosition::VECOUT ? TPosition::GM : position, depth, hints> {};

template <TPosition source, int32_t depth = 1, auto hints = 0>
using TSCM = TQueBind<source, TPosition::TSCM, depth, hints>;

template <pipe_t from, pipe_t to>
class TQueSync {
 public:
  FOOTHILL_INLINE void SetFlag(fhk::Whole id) { fhk::set_event(from, to, id.value); }
  FOOTHILL_INLINE void WaitFlag(fhk::Whole id) { fhk::wait_event(from, to, id.value); }
};

// A part of a core's memory that hands out buffers as a TPipe does, and can take them all back.
// `mostBuffers` sizes a device's table of them, and is not checked.
template <TPosition position, uint32_t mostBuffers = 4>
class TBufPool {
 public:
  template <TPosition source, TPosition destination, int32_t depth, auto hints>
  FOOTHILL_INLINE bool InitBuffer(TQueBind<source, destination, depth, hints>& queue,
                                  fhk::Whole buffers, fhk::Whole bytes_each) {
    fhk::note_buffer_at(source), fhk::note_buffer_at(destination);
    queue.queue_ =
        fhk::make_queue({source, destination}, depth, buffers.value, bytes_each.value, &pool_);
    return true;
  }
  template <TPosition its_position>
  FOOTHILL_INLINE bool InitBuffer(TBuf<its_position>& buffer, fhk::Whole bytes) {
    fhk::note_buffer_at(its_position);
    buffer.whole_ = fhk::make_buffer(its_position, bytes.value, &pool_);
    return true;
  }

  template <class Pool>
  FOOTHILL_INLINE bool InitBufPool(Pool& part, fhk::Whole bytes) {
    return part.take(bytes, &pool_);
  }
  template <class Pool, class Other>
  FOOTHILL_INLINE bool InitBufPool(Pool& part, fhk::Whole bytes, const Other& shared) {
    return part.share(bytes, shared.pool_);
  }

  // Waits for all the core's work, since the next buffers lie over the last ones.
  FOOTHILL_INLINE void Reset() { fhk::reset_pool(pool_); }

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  FOOTHILL_INLINE bool take(fhk::Whole bytes, fhk::Pool* from) {
    pool_ = {fhk::make_buffer(position, bytes.value, from)};
    return true;
  }
  // It starts where the other pool does, and must fit in that.
  FOOTHILL_INLINE bool share(fhk::Whole bytes, const fhk::Pool& other) {
    fhk::Pool unused = {other.whole};
    return take(bytes, &unused);
  }

  fhk::Pool pool_;
};

class TPipe {
 public:
  FOOTHILL_INLINE TPipe() {
    fhk::tell_of_auto_sync();
    fhk::begin_pipe(this);
  }
  FOOTHILL_INLINE ~TPipe() { fhk::end_pipe(this); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;

  // A TPipe is ready once it is made. This makes it the core's again after Destroy.
  FOOTHILL_INLINE void Init() {
    fhk::end_pipe(this);
    fhk::begin_pipe(this);
  }

  template <TPosition source, TPosition destination, int32_t depth, auto hints>
  FOOTHILL_INLINE bool InitBuffer(TQueBind<source, destination, depth, hints>& queue,
                                  fhk::Whole buffers, fhk::Whole bytes_each) {
    fhk::note_buffer_at(source), fhk::note_buffer_at(destination);
    queue.queue_ =
        fhk::make_queue({source, destination}, depth, buffers.value, bytes_each.value, nullptr);
    return true;
  }

  template <TPosition position>
  FOOTHILL_INLINE bool InitBuffer(TBuf<position>& buffer, fhk::Whole bytes) {
    fhk::note_buffer_at(position);
    buffer.whole_ = fhk::make_buffer(position, bytes.value);
    return true;
  }

  template <class Pool>
  FOOTHILL_INLINE bool InitBufPool(Pool& pool, fhk::Whole bytes) {
    return pool.take(bytes, nullptr);
  }
  template <class Pool, class Other>
  FOOTHILL_INLINE bool InitBufPool(Pool& pool, fhk::Whole bytes, const Other& shared) {
    return pool.share(bytes, shared.pool_);
  }

  // Both give back every buffer. After Destroy, another TPipe may be made.
  FOOTHILL_INLINE void Reset() { fhk::reset_pipe(); }
  FOOTHILL_INLINE void Destroy() { fhk::end_pipe(this); }

  FOOTHILL_INLINE TEventID FetchEventID(HardEvent event) {
    return fhk::find_event_id(event, fhk::EventIdUse::kFetch);
  }
  template <HardEvent event>
  FOOTHILL_INLINE TEventID FetchEventID() {
    return FetchEventID(event);
  }
  template <HardEvent event>
  FOOTHILL_INLINE TEventID AllocEventID() {
    return fhk::find_event_id(event, fhk::EventIdUse::kAllocate);
  }
  template <HardEvent event>
  FOOTHILL_INLINE void ReleaseEventID(fhk::Whole id) {
    fhk::release_event_id(event, id.value);
  }
};

}  // namespace AscendC

FOOTHILL_INLINE AscendC::TPipe* GetTPipePtr() {
  return static_cast<AscendC::TPipe*>(fhk::current_pipe());
}

namespace AscendC {
using ::GetTPipePtr;
}
