// Back-propagation through time. Each step leaves the gradients of its gates, and those of the
// weights and of the input are then products over all the steps.
#include <algorithm>

#include "base/arithmetic.h"
#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "loops/reduce/sums.h"
#include "ops/arithmetic/plans.h"
#include "ops/matrix/plans.h"
#include "ops/recurrent/network.h"
#include "ops/recurrent/plans.h"

namespace foothill {
namespace {

// A weight's gradient is a sum over every step of every sequence. No more terms than this are added
// in float32.
constexpr int64_t kRowsPerProduct = 1024;

struct SavedList {
  const char* name;
  OperandList members;
};

struct BackwardTensors {
  const Operand* grad_y;  // A gradient that is null counts as zeros.
  std::vector<const Operand*> grad_last_states;
  std::vector<SavedList> states;  // After each step.
  std::vector<SavedList> kept;
  Output grad_input;
  std::vector<Output> grad_first_states;
  const OutputList& grad_params;
};

class BackwardPlan {
 public:
  BackwardPlan(const NetworkArguments& given, BackwardTensors tensors)
      : network_(given), tensors_(std::move(tensors)) {}

  Work finish() {
    check_tensors();
    const NetworkArguments& given = network_.given();
    const Operand& grad_input = tensors_.grad_input.like(given.input);
    Operand grad_output = tensors_.grad_y != nullptr
                              ? network_.copy_of(network_.by_time(*tensors_.grad_y))
                              : zeros(layer_output_shape());
    for (int64_t layer = given.layers - 1; layer >= 0; --layer) {
      const Operand input = input_of(layer);
      Operand sum = zeros(input.shape());
      for (int i = 0; i < network_.directions(); ++i) {
        const int64_t pass = layer * network_.directions() + i;
        sum = add_pass(pass, input, network_.part_of(grad_output, pass), sum);
      }
      steps_.release(input);
      steps_.release(grad_output);
      grad_output = sum;
    }
    steps_.add(plan_copy(grad_output, network_.by_time(grad_input)));
    return steps_.finish();
  }

 private:
  void check_tensors() const {
    for (const SavedList& list : tensors_.states) check(list);
    for (const SavedList& list : tensors_.kept) check(list);
    if (tensors_.grad_y != nullptr) {
      require_shape(*tensors_.grad_y, network_.output_shape(), "that of the output");
    }
    for (const Operand* gradient : tensors_.grad_last_states) {
      if (gradient != nullptr) require_same_shape(*gradient, network_.given().first_states[0]);
    }
    if (tensors_.grad_params.size() != network_.given().params.size()) {
      refuse("gradParams has {} entries, but it must have {}, as params does",
             tensors_.grad_params.size(), network_.given().params.size());
    }
  }

  void check(const SavedList& list) const {
    network_.check_list(list.name, list.members.size());
    for (const Operand& member : list.members) {
      require_shape(member, network_.sequence_shape(network_.width()),
                    "a value for each step of each sequence");
    }
  }

  std::array<int64_t, 3> layer_output_shape() const {
    return network_.sequence_shape(network_.directions() * network_.width());
  }

  Operand zeros(std::span<const int64_t> shape) {
    const Operand made = network_.temporary(shape);
    steps_.add(fill_with(made, scalar_of(0.0)));
    return made;
  }

  Operand input_of(int64_t layer) {
    if (layer == 0) return network_.active_copy_of(network_.by_time(network_.given().input));
    const Operand input = network_.temporary(layer_output_shape());
    for (int i = 0; i < network_.directions(); ++i) {
      const int64_t pass = (layer - 1) * network_.directions() + i;
      network_.write_active(tensors_.states[0].members[pass], network_.part_of(input, pass));
    }
    return input;
  }

  // Returns `grad_input` plus this pass's share of it.
  Operand add_pass(int64_t pass, const Operand& input, const Operand& grad_output,
                   const Operand& grad_input) {
    const Cell cell = network_.given().cell;
    const Operand of_input =
        network_.temporary(network_.sequence_shape(gate_count(cell) * network_.width()));
    const Operand of_state = cell == Cell::kLstm ? of_input : network_.temporary(of_input.shape());
    const Operand direct_h = network_.temporary(grad_output.shape().last(2));
    std::vector<Operand> before;
    std::vector<Operand> grad_states;
    for (size_t i = 0; i < tensors_.states.size(); ++i) {
      const History history = network_.history(pass, network_.given().first_states[i]);
      steps_.add(plan_copy(tensors_.states[i].members[pass], history.after));
      before.push_back(history.before);
      const Operand* of_last = tensors_.grad_last_states[i];
      grad_states.push_back(of_last != nullptr ? network_.copy_of(slice_at(*of_last, pass))
                                               : zeros(direct_h.shape()));
    }
    std::vector<Operand> kept;
    kept.reserve(tensors_.kept.size());
    for (const SavedList& list : tensors_.kept) kept.push_back(list.members[pass]);
    const Operand weights = network_.copy_of(network_.parameter(pass, 1));
    network_.for_each_time(!network_.runs_backwards(pass), [=](int64_t t, const Input& is_active) {
      const CellStep step{slice_at(of_input, t), slice_at(of_state, t), slices_at(before, t),
                          slices_at(kept, t), is_active};
      return in_turn({retrace_cell(cell, step, slice_at(grad_output, t), grad_states, direct_h),
                      add_product(direct_h, step.of_state, weights, grad_states[0])});
    });
    for (size_t i = 0; i < grad_states.size(); ++i) {
      const Operand& out = tensors_.grad_first_states[i].like(network_.given().first_states[i]);
      steps_.add(plan_copy(grad_states[i], slice_at(out, pass)));
    }
    write_parameter_gradients(pass, 0, of_input, input);
    write_parameter_gradients(pass, 1, of_state, before[0]);
    const Operand sum = network_.temporary(input.shape());
    steps_.add(add_product(as_matrix(grad_input), as_matrix(of_input),
                           network_.copy_of(network_.parameter(pass, 0)), as_matrix(sum)));
    for (const Operand* used : {&grad_input, &of_input, &of_state}) steps_.release(*used);
    for (const Operand& history : before) steps_.release(history);
    return sum;
  }

  const Operand& gradient_of(int64_t pass, int which) const {
    return tensors_.grad_params[network_.parameter_place(pass, which)].like(
        network_.parameter(pass, which));
  }

  // Those of one product's weights and of its bias.
  void write_parameter_gradients(int64_t pass, int which, const Operand& grad_gates,
                                 const Operand& factor) {
    const Operand part = network_.temporary(network_.parameter(pass, which).shape());
    const Operand total = steps_.temporary(part.shape(), ACL_DOUBLE);
    steps_.add(fill_with(total, scalar_of(0.0)));
    const Operand left = transposed_matrix(as_matrix(grad_gates));
    const Operand right = as_matrix(factor);
    const auto plan_part = [=](int64_t i) {
      const int64_t first = i * kRowsPerProduct;
      const int64_t rows = std::min(kRowsPerProduct, right.dims[0] - first);
      return in_turn(
          {plan_mm(narrowed(left, 1, first, rows), narrowed(right, 0, first, rows), part, 0),
           plan_add(total, part, scalar_of(1.0), total)});
    };
    const int64_t parts = ceil_div(right.dims[0], kRowsPerProduct);
    steps_.add(in_turn(parts, plan_part(0).nanoseconds * static_cast<double>(parts), plan_part));
    steps_.add(plan_copy(total, gradient_of(pass, which)));
    steps_.release(part);
    steps_.release(total);
    if (network_.given().has_biases) {
      steps_.add(sum_along(grad_gates, 0b11, gradient_of(pass, which + 2)));
    }
  }

  Network network_;
  Steps& steps_ = network_.steps();
  BackwardTensors tensors_;
};

}  // namespace

Work plan_lstm_backward(const Operand& input, OperandList hx, OperandList params,
                        const Operand* grad_y, const Operand* grad_hy, const Operand* grad_cy,
                        OperandList i_list, OperandList j_list, OperandList f_list,
                        OperandList o_list, OperandList h_list, OperandList c_list,
                        OperandList tanh_list, const Operand* batch_sizes, bool has_biases,
                        int64_t num_layers, double dropout, bool train, bool bidirectional,
                        bool batch_first, Output grad_input, Output grad_hx, Output grad_cx,
                        const OutputList& grad_params) {
  check_dropout(dropout, train, num_layers);
  const NetworkArguments given{Cell::kLstm, input,      params,        hx,         batch_sizes,
                               has_biases,  num_layers, bidirectional, batch_first};
  const std::vector<SavedList> states{{"hList", h_list}, {"cList", c_list}};
  const std::vector<SavedList> kept{{"iList", i_list},
                                    {"jList", j_list},
                                    {"fList", f_list},
                                    {"oList", o_list},
                                    {"tanhList", tanh_list}};
  return BackwardPlan(given, {grad_y,
                              {grad_hy, grad_cy},
                              states,
                              kept,
                              grad_input,
                              {grad_hx, grad_cx},
                              grad_params})
      .finish();
}

Work plan_gru_backward(const Operand& input, OperandList params, const Operand& hx,
                       const Operand* grad_y, const Operand* grad_hy, OperandList r_list,
                       OperandList z_list, OperandList n_list, OperandList hn_list,
                       OperandList h_list, const Operand* batch_sizes, bool has_biases,
                       int64_t num_layers, bool bidirectional, bool batch_first, Output grad_input,
                       Output grad_hx, const OutputList& grad_params) {
  const NetworkArguments given{Cell::kGru, input,      params,        {&hx, 1},   batch_sizes,
                               has_biases, num_layers, bidirectional, batch_first};
  const std::vector<SavedList> states{{"hList", h_list}};
  const std::vector<SavedList> kept{
      {"rList", r_list}, {"zList", z_list}, {"nList", n_list}, {"hnList", hn_list}};
  return BackwardPlan(given, {grad_y, {grad_hy}, states, kept, grad_input, {grad_hx}, grad_params})
      .finish();
}

}  // namespace foothill
