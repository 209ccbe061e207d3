#include "ops/recurrent/network.h"

#include <algorithm>
#include <utility>

#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/float_or_double.h"
#include "ops/matrix/plans.h"
#include "ops/shape/plans.h"

namespace foothill {

Network::Network(const NetworkArguments& given)
    : given_(given), type_(float_or_double({&given.input})) {
  if (given.batch_sizes != nullptr && given.batch_sizes->count() == 0) given_.batch_sizes = nullptr;
  measure_input();
  const int64_t count = std::ssize(given.params);
  if (given.layers < 1 || given.layers > count || count != parameter_place(passes(), 0)) {
    refuse(
        "params has {} entries, but it must have {} for each of numLayers, {}, which must be "
        "positive",
        count, parameter_place(directions(), 0), given.layers);
  }
  require_rank(parameter(0, 1), 2, "a matrix");
  width_ = parameter(0, 1).dims[1];
  if (width_ == 0 || width_ > parameter(0, 1).dims[0]) {
    refuse("params[1] has shape {}, but it must be [{} * H, H] for a positive H",
           list_text(parameter(0, 1).shape()), gate_count(given.cell));
  }
  check_parameters();
  const size_t states = given.cell == Cell::kLstm ? 2 : 1;
  if (given.first_states.size() != states) {
    refuse("hx has {} entries, but it must have {}", given.first_states.size(), states);
  }
  for (const Operand& state : given.first_states) {
    require_shape(state, state_shape(), "a state for each layer, direction and sequence");
  }
  if (given_.batch_sizes != nullptr) mark_active_steps();
}

void Network::measure_input() {
  const Operand& input = given_.input;
  if (given_.batch_sizes == nullptr) {
    require_rank(input, 3, given_.batch_first ? "[B, T, features]" : "[T, B, features]");
    length_ = input.dims[given_.batch_first ? 1 : 0];
    batch_ = input.dims[given_.batch_first ? 0 : 1];
    if (length_ == 0)
      refuse("input has shape {}, but T must be positive", list_text(input.shape()));
    return;
  }
  require_rank(*given_.batch_sizes, 1, "[T]");
  if (given_.batch_first) refuse("batchFirst is true, but must be false if batchSizes is given");
  length_ = given_.batch_sizes->dims[0];
  if (input.rank != 2 || input.dims[0] % length_ != 0) {
    refuse("input has shape {}, but with batchSizes it must be [{} * B, features]",
           list_text(input.shape()), length_);
  }
  batch_ = input.dims[0] / length_;
}

void Network::check_parameters() const {
  const int64_t gates = gate_count(given_.cell) * width_;
  for (int64_t pass = 0; pass < passes(); ++pass) {
    const int64_t features =
        pass < directions() ? given_.input.shape().back() : directions() * width_;
    require_shape(parameter(pass, 0), std::array{gates, features},
                  "the weights of a layer's input");
    require_shape(parameter(pass, 1), std::array{gates, width_}, "the weights of a layer's state");
    for (int bias = 2; given_.has_biases && bias < 4; ++bias) {
      require_shape(parameter(pass, bias), std::array{gates}, "a bias for each gate");
    }
  }
}

void Network::mark_active_steps() {
  const Operand places = steps_.temporary(std::array{batch_}, ACL_INT64);
  steps_.add(plan_arange(scalar_of<int64_t>(0), scalar_of(batch_), scalar_of<int64_t>(1), places));
  is_active_ = temporary(sequence_shape(1));
  steps_.add(mark_less(with_new_axis(places, 1),
                       with_new_axis(with_new_axis(*given_.batch_sizes, 1), 1), *is_active_));
}

std::array<int64_t, 3> Network::output_shape() const {
  std::array shape = sequence_shape(directions() * width_);
  if (given_.batch_first) std::swap(shape[0], shape[1]);
  return shape;
}

Operand Network::by_time(Operand sequences) const {
  if (sequences.rank == 3) return given_.batch_first ? transposed_matrix(sequences) : sequences;
  const int64_t stride = stride_of(sequences, 0);
  sequences = with_new_axis(sequences, 0);
  sequences.dims[0] = length_;
  sequences.dims[1] = batch_;
  sequences.strides[0] = batch_ * stride;
  return sequences;
}

Operand Network::part_of(const Operand& layer_output, int64_t pass) const {
  return narrowed(layer_output, 2, runs_backwards(pass) ? width_ : 0, width_);
}

Operand Network::copy_of(const Operand& operand) {
  const Operand copy = temporary(operand.shape());
  steps_.add(plan_copy(operand, copy));
  return copy;
}

History Network::history(int64_t pass, const Operand& first_states) {
  const Operand all = temporary(std::array{length_ + 1, batch_, width_});
  History history{narrowed(all, 0, 0, length_), narrowed(all, 0, 1, length_), slice_at(all, 0),
                  slice_at(all, length_)};
  if (runs_backwards(pass)) history = {history.after, history.before, history.last, history.first};
  steps_.add(plan_copy(slice_at(first_states, pass), history.first));
  return history;
}

Operand Network::active_copy_of(const Operand& sequences) {
  const Operand copy = temporary(sequences.shape());
  write_active(sequences, copy);
  return copy;
}

void Network::write_active(const Operand& sequences, const Operand& out) {
  steps_.add(is_active_ ? copy_active(sequences, *is_active_, out) : plan_copy(sequences, out));
}

void Network::check_list(const char* name, size_t size) const {
  if (std::cmp_not_equal(size, passes())) {
    refuse("{} has {} entries, but it must have {}, one for each layer and direction", name, size,
           passes());
  }
}

void Network::for_each_time(bool backwards,
                            std::function<Work(int64_t, const Input& is_active)> plan) {
  if (batch_ == 0) return;
  auto plan_turn = [backwards, length = length_, is_active = is_active_,
                    plan = std::move(plan)](int64_t turn) {
    const int64_t time = backwards ? length - 1 - turn : turn;
    return is_active ? plan(time, slice_at(*is_active, time)) : plan(time, scalar_of(1.0));
  };
  const double nanoseconds = plan_turn(0).nanoseconds * static_cast<double>(length_);
  steps_.add(in_turn(length_, nanoseconds, std::move(plan_turn)));
}

void check_dropout(double dropout, bool train, int64_t layers) {
  if (!(dropout >= 0 && dropout <= 1)) refuse("dropout is {}, but must be from 0 to 1", dropout);
  if (dropout > 0 && train && layers > 1) {
    refuse("dropout is {}, but must be 0 to train several layers, because the call has no seed",
           dropout);
  }
}

Operand slice_at(Operand operand, int64_t position) {
  operand.offset += position * stride_of(operand, 0);
  std::shift_left(operand.dims.begin(), operand.dims.end(), 1);
  std::shift_left(operand.strides.begin(), operand.strides.end(), 1);
  --operand.rank;
  return operand;
}

std::vector<Operand> slices_at(const std::vector<Operand>& operands, int64_t position) {
  std::vector<Operand> slices;
  slices.reserve(operands.size());
  for (const Operand& operand : operands) slices.push_back(slice_at(operand, position));
  return slices;
}

Operand as_matrix(Operand sequences) {
  sequences.rank = 2;
  sequences.dims = {sequences.dims[0] * sequences.dims[1], sequences.dims[2]};
  sequences.strides = {sequences.dims[1], 1};
  return sequences;
}

Operand transposed_matrix(Operand matrix) {
  std::swap(matrix.dims[0], matrix.dims[1]);
  std::swap(matrix.strides[0], matrix.strides[1]);
  return matrix;
}

Work add_product(const Operand& addend, const Operand& left, const Operand& right,
                 const Operand& out) {
  return plan_addmm(addend, left, right, scalar_of(1.0), scalar_of(1.0), out, 0);
}

}  // namespace foothill
