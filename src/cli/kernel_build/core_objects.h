// Fits together the objects that one source gives for vector cores and for cube cores. The first is
// also the host's. Both must have a section for each function and each variable.
#pragma once

#include <string>

#include "cli/kernel_build/object_file.h"

namespace foothill::cli {

// Tells each entry which kinds of work it can reach, in an object that serves all cores.
void infer_task_types(ObjectFile& object);

// Does that too, and points each entry at its build for cube cores. The two can then be linked:
// each keeps its own functions and constants, and `cube` uses the other's variables and runs no
// constructor. `id` must differ between the sources of one program.
void fit_together(ObjectFile& vector, ObjectFile& cube, const std::string& id);

// Renames all that other objects can see, so that several builds of one source can be linked.
void add_suffix(ObjectFile& object, const std::string& suffix);

}  // namespace foothill::cli
