// One launch of a project's operator, from its arguments to a step of a step list.
#pragma once

#include <vector>

#include "ascendc/front_end/step_list.h"
#include "ascendc/host/node.h"

namespace foothill::ascendc {

class KernelCall {
 public:
  // Reads the arguments. If they are the caller's own, as for a generated function, they become the
  // step list's parameters, and an output that updates an input is left null.
  KernelCall(StepList& steps, const char* type, const detail::KernelArguments& arguments,
             bool are_callers_own);

  // Finds the column, and converts arrays and scalars to it. Fails if there is none.
  void choose_column();

  // One for each output that is present.
  std::vector<detail::Inferred> infer() const;
  // Warns if inference fails, or if an output is not what it says.
  void check_outputs() const;

  // Runs the tiling function, and adds the kernel and any copies that it needs. Call choose_column
  // first.
  void add_to_graph();

 private:
  struct Argument {
    const TensorSpec* spec = nullptr;
    std::vector<StepValue> values = {};  // Empty if it is absent.
    bool adapts = false;                 // It came as an array or a scalar, so any dtype will do.
  };

  Argument read(const TensorSpec& spec, detail::TensorArgument given, bool is_output,
                bool is_parameter);
  int fit_of(int column) const;
  [[noreturn]] void refuse_dtypes() const;
  std::unique_ptr<detail::Node> make_node() const;
  std::vector<std::pair<StepValue, StepValue>> make_flat();
  void fill_outputs();

  StepList& steps_;
  const Chip& chip_;
  const Definition& definition_;
  std::vector<Argument> arguments_;  // The inputs and then the outputs.
  std::vector<detail::Attribute> attributes_;
  int column_ = -1;
};

}  // namespace foothill::ascendc
