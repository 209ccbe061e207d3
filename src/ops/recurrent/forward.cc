// Each pass multiplies all of its input by the weights at once. Only the state's product is left
// for each time step.
#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "ops/arithmetic/plans.h"
#include "ops/recurrent/network.h"
#include "ops/recurrent/plans.h"

namespace foothill {
namespace {

struct NamedList {
  const char* name;
  const OutputList& members;
};

struct ForwardOutputs {
  Output y;
  std::vector<Output> last_states;
  std::vector<NamedList> states;  // After each step.
  std::vector<NamedList> kept;
};

class ForwardPlan {
 public:
  ForwardPlan(const NetworkArguments& given, bool train, ForwardOutputs outputs)
      : network_(given), dtype_(given.input.dtype), train_(train), outputs_(std::move(outputs)) {}

  Work finish() {
    for (const NamedList& list : outputs_.states) prepare(list);
    for (const NamedList& list : outputs_.kept) prepare(list);
    const Operand& y =
        outputs_.y.with_shape(network_.output_shape(), dtype_, "the last layer's states");
    Operand input = network_.active_copy_of(network_.by_time(network_.given().input));
    for (int64_t pass = 0; pass < network_.passes();) {
      const Operand output =
          network_.temporary(network_.sequence_shape(network_.directions() * network_.width()));
      for (int i = 0; i < network_.directions(); ++i, ++pass) {
        add_pass(pass, input, network_.part_of(output, pass));
      }
      steps_.release(input);
      input = output;
    }
    steps_.add(plan_copy(input, network_.by_time(y)));
    return steps_.finish();
  }

 private:
  // Outside training, torch_npu gives some of the lists members of rank 0, and then copies them.
  void prepare(const NamedList& list) {
    if (train_) return network_.check_list(list.name, list.members.size());
    for (size_t i = 0; i < list.members.size(); ++i) {
      steps_.add(fill_with(list.members[i].given(), scalar_of(0.0)));
    }
  }

  const Operand& member(const NamedList& list, int64_t pass) const {
    return list.members[pass].with_shape(network_.sequence_shape(network_.width()), dtype_,
                                         "a value for each step of each sequence");
  }

  Operand bias(int64_t pass, int which) {
    if (network_.given().has_biases) return network_.copy_of(network_.parameter(pass, which));
    const Operand zeros = network_.temporary(network_.parameter(pass, 0).shape().first(1));
    steps_.add(fill_with(zeros, scalar_of(0.0)));
    return zeros;
  }

  // Where a pass leaves what its gradient needs. Outside training, each step overwrites the last.
  std::vector<Operand> places_to_keep(int64_t pass) {
    const std::array shape = network_.sequence_shape(network_.width());
    std::vector<Operand> places;
    for (const NamedList& list : outputs_.kept) {
      if (train_) {
        places.push_back(member(list, pass));
      } else {
        places.push_back(with_new_axis(network_.temporary(std::span(shape).last(2)), 0));
      }
    }
    return places;
  }

  void add_pass(int64_t pass, const Operand& input, const Operand& output) {
    const Cell cell = network_.given().cell;
    const Operand of_input =
        network_.temporary(network_.sequence_shape(gate_count(cell) * network_.width()));
    const Operand input_bias = bias(pass, 2);
    const Operand state_bias = bias(pass, 3);
    if (cell == Cell::kLstm)
      steps_.add(plan_add(input_bias, state_bias, scalar_of(1.0), input_bias));
    steps_.add(add_product(input_bias, as_matrix(input),
                           transposed_matrix(network_.copy_of(network_.parameter(pass, 0))),
                           as_matrix(of_input)));
    std::vector<History> histories;
    std::vector<Operand> before;
    std::vector<Operand> after;
    for (const Operand& first : network_.given().first_states) {
      const History& history = histories.emplace_back(network_.history(pass, first));
      before.push_back(history.before);
      after.push_back(history.after);
    }
    const Operand weights = network_.copy_of(transposed_matrix(network_.parameter(pass, 1)));
    const Operand of_state = network_.temporary(of_input.shape().last(2));
    const std::vector<Operand> kept = places_to_keep(pass);
    network_.for_each_time(network_.runs_backwards(pass), [=](int64_t t, const Input& is_active) {
      const CellStep step{slice_at(of_input, t), of_state, slices_at(before, t), slices_at(kept, t),
                          is_active};
      return in_turn({add_product(cell == Cell::kLstm ? step.of_input : state_bias, step.states[0],
                                  weights, of_state),
                      advance_cell(cell, step, slices_at(after, t))});
    });
    steps_.release(of_input);
    network_.write_active(after[0], output);
    for (size_t i = 0; i < histories.size(); ++i) save_states(pass, i, histories[i]);
  }

  void save_states(int64_t pass, size_t state, const History& history) {
    const Operand& last = outputs_.last_states[state].with_shape(network_.state_shape(), dtype_,
                                                                 "that of the first states");
    steps_.add(plan_copy(history.last, slice_at(last, pass)));
    if (train_) steps_.add(plan_copy(history.after, member(outputs_.states[state], pass)));
    steps_.release(history.after);
  }

  Network network_;
  Steps& steps_ = network_.steps();
  aclDataType dtype_;
  bool train_;
  ForwardOutputs outputs_;
};

}  // namespace

Work plan_lstm(const Operand& input, OperandList params, OperandList hx, const Operand* batch_sizes,
               bool has_biases, int64_t num_layers, double dropout, bool train, bool bidirectional,
               bool batch_first, Output y, Output hy, Output cy, const OutputList& i_list,
               const OutputList& j_list, const OutputList& f_list, const OutputList& o_list,
               const OutputList& h_list, const OutputList& c_list, const OutputList& tanh_list) {
  check_dropout(dropout, train, num_layers);
  const NetworkArguments given{Cell::kLstm, input,      params,        hx,         batch_sizes,
                               has_biases,  num_layers, bidirectional, batch_first};
  const std::vector<NamedList> states{{"hList", h_list}, {"cList", c_list}};
  const std::vector<NamedList> kept{{"iList", i_list},
                                    {"jList", j_list},
                                    {"fList", f_list},
                                    {"oList", o_list},
                                    {"tanhList", tanh_list}};
  return ForwardPlan(given, train, {y, {hy, cy}, states, kept}).finish();
}

Work plan_gru(const Operand& input, OperandList params, const Operand& hx,
              const Operand* batch_sizes, bool has_biases, int64_t num_layers, double dropout,
              bool train, bool bidirectional, bool batch_first, Output y, Output hy,
              const OutputList& r_list, const OutputList& z_list, const OutputList& n_list,
              const OutputList& hn_list, const OutputList& h_list) {
  check_dropout(dropout, train, num_layers);
  const NetworkArguments given{Cell::kGru, input,      params,        {&hx, 1},   batch_sizes,
                               has_biases, num_layers, bidirectional, batch_first};
  const std::vector<NamedList> kept{
      {"rList", r_list}, {"zList", z_list}, {"nList", n_list}, {"hnList", hn_list}};
  return ForwardPlan(given, train, {y, {hy}, {{"hList", h_list}}, kept}).finish();
}

}  // namespace foothill
