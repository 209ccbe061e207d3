#include "check/compared_bytes.h"

#include <algorithm>
#include <bit>
#include <string_view>

#include "runtime/host_registration.h"

namespace foothill::check {
namespace {

// The program may have freed its own memory.
size_t hash_of_bytes(AddressRange bytes, bool is_registered) {
  if (is_registered && !process_has_memory_at(bytes.start(), bytes.size())) return 0;
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(bytes.start()), bytes.size()});
}

bool writes_host_memory(const OperandUse& operand) {
  return operand.bound.use != Usage::kRead && !operand.is_on_device();
}

// One that takes its pointers in a struct has no operands.
bool is_ascendc_kernel(const Submission& task) {
  const auto is_unbounded = [](const OperandUse& operand) {
    return operand.access == Access::kAny;
  };
  return task.kind == TaskKind::kOperator &&
         (task.operand_uses.empty() || std::ranges::any_of(task.operand_uses, is_unbounded));
}

// Where tasks reach it. An operand that crosses the edge of a registration has no home.
AddressRange addresses_of(const OperandUse& operand) {
  const void* base = operand.home.id != 0 ? operand.home.data : operand.address;
  const ByteRange bytes = operand.bound.bytes.extent();
  const auto origin = reinterpret_cast<uintptr_t>(base);
  return {origin + bytes.begin, origin + bytes.end};
}

}  // namespace

ComparedBytes::Place ComparedBytes::place_of(AddressRange bytes, Watch& watch) {
  return {static_cast<int>(std::bit_width(bytes.size())), bytes.begin, &watch};
}

void ComparedBytes::add(Watch& watch, const Allocation& home, ByteRange bytes) {
  const AddressRange piece = AddressRange::of(home.data + bytes.begin, bytes.size());
  const auto reaches_it = [&](const Write& write) {
    return (write.is_of_kernel && home.is_for_device_too) ||
           (write.bytes.begin < piece.end && piece.begin < write.bytes.end);
  };
  if (std::ranges::any_of(writes_, reaches_it)) return;
  if (pieces_.empty()) around_mapped_ = {UINTPTR_MAX, 0};
  if (home.is_for_device_too) {
    around_mapped_ = {std::min(around_mapped_.begin, piece.begin),
                      std::max(around_mapped_.end, piece.end)};
  }
  watch.pieces.push_back(piece);
  pieces_[place_of(piece, watch)] = {piece.end, hash_of_bytes(piece, home.is_registered),
                                     home.is_registered};
}

bool ComparedBytes::close(Watch& watch) {
  for (const AddressRange bytes : watch.pieces) {
    if (const auto piece = pieces_.find(place_of(bytes, watch)); piece != pieces_.end()) {
      close(piece);
    }
  }
  watch.pieces.clear();
  return watch.has_changed;
}

void ComparedBytes::drop(Watch& watch) {
  for (const AddressRange bytes : watch.pieces) pieces_.erase(place_of(bytes, watch));
  watch = {};
}

bool ComparedBytes::may_write_host_memory(const Submission& task) {
  return is_ascendc_kernel(task) || std::ranges::any_of(task.operand_uses, writes_host_memory);
}

void ComparedBytes::note_start(const Submission& task) {
  for (const OperandUse& operand : task.operand_uses) {
    if (!writes_host_memory(operand)) continue;
    close_all_in(addresses_of(operand));
    writes_.push_back({&task, addresses_of(operand), false});
  }
  if (!is_ascendc_kernel(task)) return;
  close_all_in(around_mapped_);
  around_mapped_ = {UINTPTR_MAX, 0};
  writes_.push_back({&task, {}, true});
}

void ComparedBytes::note_finish(const Submission& task) {
  std::erase_if(writes_, [&](const Write& write) { return write.task == &task; });
}

void ComparedBytes::note_free(const Allocation& freed) {
  close_all_in(AddressRange::of(freed.data, freed.size));
}

ComparedBytes::Pieces::iterator ComparedBytes::close(Pieces::iterator piece) {
  const auto& [bits, begin, watch] = piece->first;
  const auto& [end, hash, is_registered] = piece->second;
  watch->has_changed = watch->has_changed || hash_of_bytes({begin, end}, is_registered) != hash;
  return pieces_.erase(piece);
}

void ComparedBytes::close_all_in(AddressRange bytes) {
  if (bytes.empty()) return;
  for (auto piece = pieces_.begin(); piece != pieces_.end();) {
    const int bits = std::get<0>(piece->first);
    const uintptr_t reach = std::min(bytes.begin, uintptr_t{1} << bits);
    const auto last = pieces_.lower_bound({bits, bytes.end, nullptr});
    for (piece = pieces_.lower_bound({bits, bytes.begin - reach, nullptr}); piece != last;) {
      piece = piece->second.end > bytes.begin ? close(piece) : std::next(piece);
    }
    piece = pieces_.lower_bound({bits + 1, 0, nullptr});
  }
}

}  // namespace foothill::check
