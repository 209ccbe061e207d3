#include "ascendc/calls/cube_operand.h"

namespace foothill::ascendc {
namespace {

int64_t alignment_in(Space space) {
  switch (space) {
    case Space::kL0A:
    case Space::kL0B:
      return kFractalBytes;
    case Space::kL0C:
    case Space::kBias:
      return kSumLineBytes;
    case Space::kFixpipe:
      return 128;
    default:
      return kBlockBytes;
  }
}

Runs joined(const Runs& runs) {
  const bool touch = runs.stride == runs.bytes && runs.staged_stride == runs.bytes;
  return touch ? Runs{1, runs.count * runs.bytes} : runs;
}

}  // namespace

bool CubeOperand::is_in(Space space) const {
  return !place_.is_global && core_.memory.space_of(place_.local) == space;
}

void CubeOperand::require_in(EnumSet<Space> spaces, bool or_global) const {
  if (place_.is_global && or_global) return;
  LocalMemory& memory = core_.memory;
  if (!place_.is_global) {
    memory.require_buffer(name_, place_.local);
    const Space space = memory.space_of(place_.local);
    if (spaces.contains(space))
      return memory.require_aligned(name_, place_.local, alignment_in(space));
  }
  core_.stop(Check::kBadArgument, [&] {
    std::vector<std::string> names;
    for (const Space space : spaces.members()) names.emplace_back(name_of(space));
    if (or_global) names.emplace_back("global memory");
    return text("{} is in {}, but must be in {}{}", name_,
                place_.is_global ? "global memory" : name_of(memory.space_of(place_.local)),
                join(names, " or "), place_.is_global ? "" : memory.note_on(name_, place_.local));
  });
}

void CubeOperand::require_type(TypeSet types) const {
  if (types.contains(place_.element.type))
    return core_.require_type(name_, place_.element, types, true);
  core_.stop(Check::kUnsupportedType, [&] {
    return text("{} is {}, but must be {}", name_, name_of(place_.element.type), names_of(types));
  });
}

void CubeOperand::read(int64_t offset, Runs runs, Staged& to, int64_t at) const {
  runs = joined(runs);
  LocalMemory& memory = core_.memory;
  for (int64_t i = 0; i < runs.count && runs.bytes > 0;
       ++i, offset += runs.stride, at += runs.staged_stride) {
    if (place_.is_global) {
      const OriginId origin =
          core_.cluster.global.read(core_, {name_, place_.global, offset, runs.bytes, core_.pipe()},
                                    to.data(at), to.shadow(at));
      if (any_set(to.shadow(at), runs.bytes)) to.note_garbage(at, runs.bytes, origin);
      continue;
    }
    const int64_t address =
        memory.access_source(name_, place_.local, offset, runs.bytes, core_.pipe());
    // Where there is garbage, each block keeps its own origin.
    const int64_t step = any_set(memory.shadow(address), runs.bytes) ? kBlockBytes : runs.bytes;
    for (int64_t done = 0; done < runs.bytes; done += step) {
      const int64_t bytes = std::min(step, runs.bytes - done);
      to.write(at + done, bytes, memory.read(address + done, bytes));
    }
  }
}

void CubeOperand::write(int64_t offset, Runs runs, const Staged& from, int64_t at) const {
  runs = joined(runs);
  LocalMemory& memory = core_.memory;
  for (int64_t i = 0; i < runs.count && runs.bytes > 0;
       ++i, offset += runs.stride, at += runs.staged_stride) {
    if (place_.is_global) {
      core_.cluster.global.write(core_, {name_, place_.global, offset, runs.bytes, core_.pipe()},
                                 from.read(at, runs.bytes));
      continue;
    }
    const int64_t address =
        memory.access(name_, place_.local, offset, runs.bytes, core_.pipe(), Use::kWrite);
    const int64_t step = from.has_garbage() ? kBlockBytes : runs.bytes;
    for (int64_t done = 0; done < runs.bytes; done += step) {
      const int64_t bytes = std::min(step, runs.bytes - done);
      memory.write(address + done, bytes, from.read(at + done, bytes));
    }
  }
}

bool has_split_cores(const Core& core) {
  return profile_of(core.cluster.launch.chip->family).has_split_cores;
}

bool skips_cube_work(Core& core) {
  if (core.is_cube() || !has_split_cores(core)) return false;
  if (!core.cluster.layout().runs_cube) {
    core.error(Check::kBadArgument, [] {
      return "this does nothing on a vector core, and the kernel runs on no cube core\ndeclare a "
             "task type with one, such as KERNEL_TYPE_MIX_AIC_1_2";
    });
  }
  return true;
}

bool skips_l1_copy(const Core& core) { return core.cluster.layout().runs_cube && !core.is_cube(); }

Staged& stage(Core& core, Staged& staged, int64_t bytes) {
  if (bytes > kSpaceBytes) {
    core.stop(Check::kUbBounds, [&] {
      return text("this works on {} bytes, which is more than any memory of a core holds", bytes);
    });
  }
  staged.reset(bytes);
  return staged;
}

void require_field(Core& core, const char* field, int64_t value, int64_t most) {
  if (value >= 0 && value <= most) return;
  core.stop(Check::kCopyLimit,
            [&] { return text("{} is {}, but must be from 0 to {}", field, value, most); });
}

void require_stride(Core& core, const char* field, int64_t value, int64_t runs, int64_t most) {
  // One that is not used may wrap, but must not overflow the arithmetic here.
  if (runs > 1 || value < INT32_MIN || value > UINT32_MAX) require_field(core, field, value, most);
}

void require_multiple(Core& core, const char* field, int64_t value, int64_t multiple) {
  if (value % multiple == 0) return;
  core.stop(Check::kBadArgument,
            [&] { return text("{} is {}, but must be a multiple of {}", field, value, multiple); });
}

void require_zero(Core& core, const char* field, int64_t value) {
  if (value == 0) return;
  core.stop(Check::kBadArgument,
            [&] { return text("{} is {}, but Foothill supports only 0", field, value); });
}

bool uses_unit_flag(Core& core, int64_t unit_flag) {
  if (unit_flag != 0 && unit_flag != 2 && unit_flag != kUnitFlagPassesOn) {
    core.stop(Check::kBadArgument,
              [&] { return text("unitFlag is {}, but must be 0, 2 or 3", unit_flag); });
  }
  return unit_flag != 0;
}

}  // namespace foothill::ascendc
