#include "ops/random/generator.h"

#include "base/arithmetic.h"
#include "base/error.h"

namespace foothill {

Generator::Generator(const Operand& seed, const Operand& offset, int64_t added_offset)
    : given_{0, static_cast<uint64_t>(added_offset)},
      places_({Place{seed.slot, seed.offset}, Place{offset.slot, offset.offset}}) {
  for (const Operand* operand : {&seed, &offset}) {
    if (operand->count() != 1) {
      refuse("{} has shape {}, but it must have one element", operand->name,
             list_text(operand->shape()));
    }
  }
}

RandomStream Generator::stream(const Task& task) const {
  if (!places_) return given_;
  const auto read = [&](const Place& place) {
    return load_unaligned<uint64_t>(task.data(place.slot) + place.offset * bytes_of(ACL_INT64));
  };
  return {read((*places_)[0]), read((*places_)[1]) + given_.offset};
}

}  // namespace foothill
