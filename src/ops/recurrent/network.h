// What a recurrent network's forward and backward plans share: its checked shapes, and views of its
// tensors. A pass is one direction of one layer. Sequences are [T, B, features].
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "opbase/steps.h"
#include "ops/recurrent/cells.h"

namespace foothill {

struct NetworkArguments {
  Cell cell;
  const Operand& input;
  OperandList params;
  OperandList first_states;
  const Operand* batch_sizes;
  bool has_biases;
  int64_t layers;
  bool bidirectional;
  bool batch_first;
};

// The states of one pass, as a temporary [T + 1, B, H] in the order of time.
struct History {
  Operand before;  // Each step.
  Operand after;
  Operand first;  // [B, H]
  Operand last;
};

// It adds steps to the plan as it is used.
class Network {
 public:
  explicit Network(const NetworkArguments& given);

  const NetworkArguments& given() const { return given_; }
  Steps& steps() { return steps_; }
  int directions() const { return given_.bidirectional ? 2 : 1; }
  int64_t passes() const { return given_.layers * directions(); }
  bool runs_backwards(int64_t pass) const { return pass % directions() == 1; }

  std::array<int64_t, 3> sequence_shape(int64_t features) const {
    return {length_, batch_, features};
  }
  int64_t width() const { return width_; }
  std::array<int64_t, 3> state_shape() const { return {passes(), batch_, width_}; }
  std::array<int64_t, 3> output_shape() const;

  // The caller's input or output, or one's gradient, as [T, B, features].
  Operand by_time(Operand sequences) const;
  // One pass's part of its layer's output.
  Operand part_of(const Operand& layer_output, int64_t pass) const;

  // Temporaries of the type that is computed in.
  Operand temporary(std::span<const int64_t> shape) { return steps_.temporary(shape, type_); }
  Operand copy_of(const Operand& operand);
  History history(int64_t pass, const Operand& first_states);
  // With zeros where a sequence has ended.
  Operand active_copy_of(const Operand& sequences);
  void write_active(const Operand& sequences, const Operand& out);

  // 0 and 1 are the weights of the input and of the state, and 2 and 3 their biases.
  int64_t parameter_place(int64_t pass, int which) const {
    return pass * (given_.has_biases ? 4 : 2) + which;
  }
  const Operand& parameter(int64_t pass, int which) const {
    return given_.params[parameter_place(pass, which)];
  }

  // Fails unless the list has a member for each pass.
  void check_list(const char* name, size_t size) const;

  // Adds a step for each time. Each is planned when its turn comes, so `plan` must own its views.
  void for_each_time(bool backwards, std::function<Work(int64_t, const Input& is_active)> plan);

 private:
  void measure_input();
  void check_parameters() const;
  void mark_active_steps();

  NetworkArguments given_;
  Steps steps_;
  aclDataType type_ = ACL_FLOAT;
  int64_t length_ = 0;
  int64_t batch_ = 0;
  int64_t width_ = 0;
  std::optional<Operand> is_active_;  // [T, B, 1], if the sequences have lengths of their own.
};

// The operator has no seed, so it cannot drop anything.
void check_dropout(double dropout, bool train, int64_t layers);

// One position on the first axis, without that axis.
Operand slice_at(Operand operand, int64_t position);
std::vector<Operand> slices_at(const std::vector<Operand>& operands, int64_t position);

// A contiguous [T, B, features] as [T * B, features].
Operand as_matrix(Operand sequences);
Operand transposed_matrix(Operand matrix);

// out = addend + left * right
Work add_product(const Operand& addend, const Operand& left, const Operand& right,
                 const Operand& out);

}  // namespace foothill
