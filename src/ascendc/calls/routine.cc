#include "ascendc/calls/routine.h"

#include <algorithm>

namespace foothill::ascendc {

Routine::Routine(Core& core, Element element)
    : core_(core), element_(element), rooms_(core.tile_scratch.emplace<Rooms>()) {
  core.require_type("src", element);
}

int64_t Routine::count_of(std::initializer_list<int64_t> sizes) const {
  int64_t count = 1;
  for (const int64_t size : sizes) {
    core_.require_size("a size of the shape", size);
    count *= size;
    require(count <= 8 * kSpaceBytes, [&] {
      return text("the shape has {} elements or more, which no buffer holds", count);
    });
  }
  return count;
}

void Routine::require_filled(int64_t count) const {
  require(count > 0, [] {
    return "the tiling has no shape: the routine's tiling function on the host must fill it in";
  });
}

int64_t Routine::check_rows(const kernel::PaddedRows& shape) const {
  const int64_t count = count_of({shape.rows, shape.pitch});
  require(count == 0 || (shape.columns > 0 && shape.columns <= shape.pitch), [&] {
    return text("{} elements of each row count, but that must be from 1 to the row's {}",
                shape.columns, shape.pitch);
  });
  if (shape.rows > 1) require_whole_blocks("a row", shape.pitch);
  return count;
}

void Routine::require_whole_blocks(const char* what, int64_t elements) const {
  if (bytes_in(element_, elements) % kBlockBytes == 0) return;
  core_.warn(Check::kUbAlignment, [&] {
    return text("{} takes {} bytes, but is thought to need a multiple of {}", what,
                bytes_in(element_, elements), kBlockBytes);
  });
}

std::span<Value> Routine::room_for_bits(int64_t count) { return rooms_.bits.emplace_back(count); }

std::span<Traced> Routine::room_for(int64_t count) { return rooms_.numbers.emplace_back(count); }

std::span<Value> Routine::read_bits(const char* name, const Operand& operand, int64_t count) {
  if (!is_given(operand)) return {};
  if (operand.is_scalar) {
    const std::span<Value> values = room_for_bits(count);
    std::ranges::fill(values, core_.scalar(operand.element, operand.scalar_bits));
    return values;
  }
  const int64_t size = bytes_in(operand.element, 1);
  require(size <= 8, [&] { return text("{} must have a number type", name); });
  const int64_t address = vector_access(core_, name, operand.tensor, count * size, Use::kRead);
  const std::span<Value> values = room_for_bits(count);
  for (int64_t i = 0; i < count; ++i) values[i] = core_.memory.value_at(address + i * size, size);
  return values;
}

std::span<Traced> Routine::read(const char* name, const Operand& operand, int64_t count) {
  const std::span<Value> values = read_bits(name, operand, count);
  const std::span<Traced> numbers = room_for(std::ssize(values));
  std::ranges::transform(values, numbers.begin(), [&](const Value& value) {
    return Traced(decoded<float>(operand.element, value.bits),
                  value.is_garbage ? std::optional(value.origin) : std::nullopt);
  });
  return numbers;
}

void Routine::use(const kernel::Scratch& scratch) {
  if (scratch.planned_type_size != 0 && scratch.planned_type_size != bytes_in(element_, 1)) {
    core_.warn(Check::kBadArgument, [&] {
      return text("the tiling was made for elements of {} bytes, but src is {}",
                  scratch.planned_type_size, name_of(element_.type));
    });
  }
  if (!scratch.is_given) return;
  const Local& tensor = scratch.tensor;
  const Buffer* buffer = core_.memory.buffer_of(tensor);
  const int64_t room = std::max<int64_t>(
      0, buffer != nullptr ? buffer->begin + buffer->bytes - tensor.address : tensor.bytes);
  if (scratch.planned_bytes > room) {
    core_.warn(Check::kUbBounds, [&] {
      return text("tmp has {} bytes, but the tiling was told that it may use {} or more{}", room,
                  scratch.planned_bytes, core_.memory.note_on("tmp", tensor));
    });
  }
  const int64_t bytes = std::min(room, std::max(scratch.planned_bytes, kBlockBytes));
  const OriginId origin = core_.origin_here("what a routine left in its scratch tensor, at");
  core_.memory.write_garbage(vector_access(core_, "tmp", tensor, bytes, Use::kWrite), bytes,
                             origin);
}

void Routine::check_overlap(const Operand& dst, const char* name, const Operand& source,
                            int64_t count) {
  const int64_t distance = source.tensor.address - dst.tensor.address;
  if (distance == 0 || source.is_scalar || !is_given(source)) return;
  core_.forbid_overlap(bytes_in(dst.element, count), name, bytes_in(source.element, count),
                       distance);
}

Value Routine::padding() {
  return {0, true, core_.origin_here("the padding of a routine's rows, at")};
}

void Routine::mark_padding(std::span<Traced> matrix, const kernel::PaddedRows& shape) {
  const OriginId origin = padding().origin;
  for (int64_t i = 0; i < std::ssize(matrix); ++i) {
    if (i % shape.pitch >= shape.columns || i / shape.pitch >= shape.rows)
      matrix[i].garbage = origin;
  }
}

void Routine::write_bits(const char* name, const Operand& operand, std::span<const Value> values) {
  if (!is_given(operand)) return;
  const int64_t size = bytes_in(operand.element, 1);
  int64_t address =
      vector_access(core_, name, operand.tensor, std::ssize(values) * size, Use::kWrite);
  for (const Value& value : values) {
    core_.memory.set_value(address, size, value);
    address += size;
  }
}

void Routine::write(const char* name, const Operand& operand, std::span<const Traced> numbers,
                    int64_t copies) {
  if (!is_given(operand)) return;
  const std::span<Value> values = room_for_bits(std::ssize(numbers) * copies);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const Traced& number = numbers[i / copies];
    values[i] = {encoded(operand.element, static_cast<float>(number.value)),
                 number.garbage.has_value(), number.garbage.value_or(0)};
  }
  write_bits(name, operand, values);
}

}  // namespace foothill::ascendc
