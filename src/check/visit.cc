#include "check/visit.h"

#include <algorithm>

namespace foothill::check {
namespace {

size_t mixed(size_t hash, uint64_t value) { return (hash + value) * 0x9E3779B97F4A7C15U >> 1; }

// Whether its bytes follow from its layout and its first byte.
bool can_be_shifted(const OperandUse& operand) {
  return !operand.is_only_bound() && bits_of(operand.view.dtype) % 8 == 0;
}

bool differ_only_in_place(const OperandUse& one, const OperandUse& other) {
  return one.home.id == other.home.id && one.name == other.name && one.access == other.access &&
         one.view.dtype == other.view.dtype && one.view.has_layout_of(other.view) &&
         one.is_plain_bytes == other.is_plain_bytes && one.home.region == other.home.region &&
         one.home.is_live == other.home.is_live;
}

}  // namespace

Visit StoredVisit::visit() const {
  if (shift == 0) return {task, {task, operand}, position};
  auto moved = std::make_shared<OperandUse>(*operand);
  moved->offset += shift;
  moved->address = static_cast<const std::byte*>(moved->address) + shift;
  moved->bound.bytes = Footprint(moved->view, moved->offset);
  return {task, std::move(moved), position};
}

ByteRange StoredVisit::extent() const {
  const ByteRange bytes = operand->bound.bytes.extent();
  return {bytes.begin + shift, bytes.end + shift};
}

size_t StoredVisit::hash_of_description() const {
  const size_t hash = mixed(std::hash<std::string>()(operand->name), extent().size());
  return mixed(mixed(hash, reinterpret_cast<uintptr_t>(task->site)),
               reinterpret_cast<uintptr_t>(operand->home.region.get()));
}

bool StoredVisit::share_description_of(const StoredVisit& other) {
  if (other.task->site != task->site || other.task->thread != task->thread ||
      !can_be_shifted(*operand) || !differ_only_in_place(*other.operand, *operand)) {
    return false;
  }
  const int64_t distance = extent().begin - other.operand->bound.bytes.extent().begin;
  *this = {other.task, other.operand, distance, position};
  return true;
}

size_t SameTouches::operator()(const StoredVisit* stored) const {
  size_t hash = stored->operand->home.id;
  if (can_be_shifted(*stored->operand)) {
    return mixed(mixed(mixed(hash, 0), stored->extent().begin), stored->extent().end);
  }
  for (const Touch& touch : stored->operand->touches()) hash += touch.bytes.hash();
  return hash;
}

bool SameTouches::operator()(const StoredVisit* left, const StoredVisit* right) const {
  const OperandUse& one = *left->operand;
  const OperandUse& other = *right->operand;
  if (one.home.id != other.home.id || can_be_shifted(one) != can_be_shifted(other)) return false;
  if (!can_be_shifted(one)) {
    return std::ranges::equal(one.touches(), other.touches(), [](const Touch& a, const Touch& b) {
      return a.use == b.use && a.bytes == b.bytes;
    });
  }
  return one.bound.use == other.bound.use && left->extent().begin == right->extent().begin &&
         left->extent().end == right->extent().end &&
         ((one.bound.bytes.is_one_run() && other.bound.bytes.is_one_run()) ||
          one.view.has_layout_of(other.view));
}

}  // namespace foothill::check
