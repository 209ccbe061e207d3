// The step of a step list that runs a kernel on the simulated cores.
#pragma once

#include <memory>
#include <vector>

#include "ascendc/core/launch.h"
#include "ascendc/front_end/step_list.h"
#include "ascendc/host/node.h"
#include "foothill/detail/kernel_table.h"

namespace foothill::ascendc {

class KernelStep {
 public:
  // Loads the column's shared object. Fails with 561003 if that or the tiling key is missing.
  KernelStep(const Registry& registry, const Definition& definition, int column, const Chip& chip,
             std::shared_ptr<const detail::Tiling> tiling);

  // Call it for each of the OpDef's tensors, in order.
  void add_argument(const TensorSpec& spec, bool is_output, std::vector<StepValue> values);

  double nanoseconds() const;
  int64_t workspace_bytes() const;

  void operator()(const StepList::Memory& memory) const;

 private:
  struct Argument {
    std::string name;
    bool is_list;
    KernelMemory::Role role;
    std::vector<StepValue> values;
  };

  const char* entry_ = nullptr;
  detail::KernelFunction function_ = nullptr;
  const Chip* chip_;
  std::shared_ptr<const detail::Tiling> tiling_;
  std::vector<Argument> arguments_;
};

}  // namespace foothill::ascendc
