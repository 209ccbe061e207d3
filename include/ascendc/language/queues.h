// TPipe hands out a core's memory: as plain buffers, and as queues that also order the pipes.
#pragma once

#include "ascendc/language/tensors.h"

namespace AscendC {

using TEventID = int8_t;

class TPipe;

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

  // A plain buffer is never given back, so this has nothing to do.
  template <class T>
  FOOTHILL_INLINE void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

 private:
  friend class TPipe;

  template <class T>
  FOOTHILL_INLINE LocalTensor<T> part(const char* call, int64_t offset, int64_t bytes) const {
    return fhk::Inside::make<LocalTensor<T>>(fhk::part_of_buffer(call, whole_, offset, bytes));
  }

  fhk::Local whole_;
};

template <TPosition source, TPosition destination, int32_t depth>
class TQueBind {
 public:
  template <class T>
  FOOTHILL_INLINE LocalTensor<T> AllocTensor() {
    return fhk::Inside::make<LocalTensor<T>>(fhk::allocate_tensor(queue_));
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
  // The step is the one that its EnQue named.
  template <TPosition, TPosition, class T>
  FOOTHILL_INLINE LocalTensor<T> DeQue() {
    return DeQue<T>();
  }

  template <class T>
  FOOTHILL_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
    fhk::free_tensor(queue_, fhk::local_of(tensor));
  }

  FOOTHILL_INLINE int32_t GetTensorCountInQue() const { return count(fhk::QueueCount::kQueued); }
  FOOTHILL_INLINE bool HasTensorInQue() const { return count(fhk::QueueCount::kQueued) > 0; }
  FOOTHILL_INLINE bool VacantInQue() const { return count(fhk::QueueCount::kVacant) > 0; }
  FOOTHILL_INLINE bool HasIdleBuffer() const { return count(fhk::QueueCount::kIdle) > 0; }

 private:
  friend class TPipe;

  FOOTHILL_INLINE int64_t count(fhk::QueueCount what) const {
    return fhk::count_in_queue(queue_, what);
  }

  int64_t queue_ = 0;
};

template <TPosition position, int32_t depth>
class TQue : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
                             position == TPosition::VECOUT ? TPosition::GM : position, depth> {};

class TPipe {
 public:
  FOOTHILL_INLINE TPipe() { fhk::begin_pipe(this); }
  FOOTHILL_INLINE ~TPipe() { fhk::end_pipe(this); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;

  template <TPosition source, TPosition destination, int32_t depth>
  FOOTHILL_INLINE bool InitBuffer(TQueBind<source, destination, depth>& queue, fhk::Whole buffers,
                                  fhk::Whole bytes_each) {
    queue.queue_ = fhk::make_queue({source, destination}, depth, buffers.value, bytes_each.value);
    return true;
  }

  template <TPosition position>
  FOOTHILL_INLINE bool InitBuffer(TBuf<position>& buffer, fhk::Whole bytes) {
    buffer.whole_ = fhk::make_buffer(position, bytes.value);
    return true;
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
