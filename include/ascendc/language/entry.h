// How an entry tells the library which kinds of core it runs on. None of it is a promise to users.
#pragma once

#include "ascendc/language/modes.h"

namespace foothill::kernel {

// The build puts one in each entry, and fills it in once it has compiled the file.
struct Entry {
  void (*cube_build)();  // Of the same function.
  bool has_cube_build = false;
  bool has_cube_work = false;
  bool has_vector_work = false;
};

#pragma GCC visibility push(default)
void no_cube_build();
// Whether this core must go on in the cube build. An entry may also be called outside any launch.
bool enter_entry(const Entry& entry);
// Warns if a cube core has come here from another file.
void enter_vector_build();

void declare_task_type(KernelMetaType type, bool is_default);  // NOLINT

// The typed layer makes these calls for work that only one kind of core can do. The build looks for
// them in the code that an entry can reach, and infers the task type.
void note_cube_work();
void note_vector_work();
#pragma GCC visibility pop

// Only vector cores have a Unified Buffer.
FOOTHILL_INLINE void note_buffer_at(AscendC::TPosition position) {
  using AscendC::TPosition;
  if (position == TPosition::VECIN || position == TPosition::VECOUT ||
      position == TPosition::VECCALC)
    note_vector_work();
}

// For __mix__.
template <int cubes, int vectors>
constexpr KernelMetaType mixed_task_type() {
  static_assert((cubes == 1 && vectors >= 0 && vectors <= 2) || (cubes == 0 && vectors == 1),
                "__mix__ takes (1, 2), (1, 1), (1, 0) or (0, 1)");
  return cubes == 0     ? KERNEL_TYPE_MIX_AIV_1_0
         : vectors == 0 ? KERNEL_TYPE_MIX_AIC_1_0
         : vectors == 1 ? KERNEL_TYPE_MIX_AIC_1_1
                        : KERNEL_TYPE_MIX_AIC_1_2;
}

}  // namespace foothill::kernel
