// Reductions over any axes, with up to four inputs and four outputs. The loop owns strides, types
// and threads, and a Reducer owns the arithmetic:
//
//   struct DotProduct {
//     using In = std::tuple<float, float>;  // Each input is converted to its type here.
//     using Out = std::tuple<double>;       // Each output is converted from its type here.
//     using State = double;
//     State identity() const { return 0; }
//     State of(float a, float b) const { return double{a} * b; }
//     State merge(State earlier, State later) const { return earlier + later; }
//     Out finish(State total, int64_t count) const { return total; }
//   };
//   reduce(DotProduct(), {a, b}, axes, {out});
//
// `of` may take an int64_t first: the element's position among those reduced, in row-major order.
// States are then merged in that order. Otherwise they are merged in an order that the shape and
// the strides decide. The thread count never plays a part.
//
// As a fast path, a Reducer may have `void add(const ReductionTile&, State*)` in place of `of`.
// With `void adjust(TileReducer::Traits&)` it can then ask for types that C++ lacks, or positions.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <tuple>
#include <utility>

#include "loops/reduce/reduction_loop.h"
#include "opbase/values.h"

namespace foothill {
namespace detail {

template <class Reducer, class In = typename Reducer::In, class Out = typename Reducer::Out>
class TypedReducer;

template <class Reducer, class... In, class... Out>
class TypedReducer<Reducer, std::tuple<In...>, std::tuple<Out...>> final : public TileReducer {
  using State = typename Reducer::State;
  static constexpr bool kUsesPositions = requires(Reducer reducer, In... values) {
    reducer.of(int64_t{0}, values...);
  };
  static_assert(sizeof...(In) <= kMostReductionOperands);
  static_assert(sizeof...(Out) <= kMostReductionOperands);
  static_assert(std::is_trivially_copyable_v<State>);

 public:
  explicit TypedReducer(const Reducer& reducer) : reducer_(reducer) {}

  Traits traits() const override {
    Traits traits{{kDTypeOf<In>...}, {kDTypeOf<Out>...}, sizeof(State), kUsesPositions};
    if constexpr (requires { reducer_.adjust(traits); }) reducer_.adjust(traits);
    return traits;
  }

  void start(void* states, int64_t count) const override {
    std::uninitialized_fill_n(static_cast<State*>(states), count, reducer_.identity());
  }

  void add(const ReductionTile& tile, void* untyped) const override {
    auto* states = static_cast<State*>(untyped);
    if constexpr (requires { reducer_.add(tile, states); }) {
      reducer_.add(tile, states);
    } else {
      add_elements(reducer_, tile, states, std::index_sequence_for<In...>());
    }
  }

  void merge(void* untyped, const void* later, int64_t count) const override {
    auto* states = static_cast<State*>(untyped);
    for (int64_t i = 0; i < count; ++i) {
      states[i] = reducer_.merge(states[i], static_cast<const State*>(later)[i]);
    }
  }

  void finish(const void* states, int64_t count, int64_t reduced,
              const Results& results) const override {
    // These are copies, so that writing a result cannot seem to change them.
    const Reducer reducer = reducer_;
    const Results places = results;
    for (int64_t i = 0; i < count; ++i) {
      store(reducer.finish(static_cast<const State*>(states)[i], reduced), places, i,
            std::index_sequence_for<Out...>());
    }
  }

 private:
  // The reducer and the tile are copies, so that writing a state cannot seem to change them.
  template <size_t... kInput>
  static void add_elements(const Reducer reducer, const ReductionTile tile, State* states,
                           std::index_sequence<kInput...> /*inputs*/) {
    const auto state_at = [&](int64_t row, int64_t column, [[maybe_unused]] int64_t position) {
      if constexpr (kUsesPositions) {
        return reducer.of(tile.first_position + position, tile.row<In>(kInput, row)[column]...);
      } else {
        return reducer.of(tile.row<In>(kInput, row)[column]...);
      }
    };
    for (int64_t row = 0; row < tile.rows; ++row) {
      if (tile.keeps_columns) {
        for (int64_t i = 0; i < tile.columns; ++i) {
          states[i] = reducer.merge(states[i], state_at(row, i, row));
        }
        continue;
      }
      State state = states[row];
      int64_t i = 0;
      // Merging in pairs first leaves a quarter as many steps that wait for each other. For an
      // integer, the compiler finds a better order by itself.
      for (; !kUsesPositions && !std::is_integral_v<State> && i + 4 <= tile.columns; i += 4) {
        const auto pair_at = [&](int64_t at) {
          return reducer.merge(state_at(row, at, at), state_at(row, at + 1, at + 1));
        };
        state = reducer.merge(state, reducer.merge(pair_at(i), pair_at(i + 2)));
      }
      for (; i < tile.columns; ++i) state = reducer.merge(state, state_at(row, i, i));
      states[row] = state;
    }
  }

  template <size_t... kOutput>
  static void store(const std::tuple<Out...>& values, const Results& results, int64_t place,
                    std::index_sequence<kOutput...> /*outputs*/) {
    const auto store_one = [place]<class T>(void* result, T value) {
      if (result != nullptr) static_cast<T*>(result)[place] = value;
    };
    (store_one(results[kOutput], std::get<kOutput>(values)), ...);
  }

  Reducer reducer_;
};

}  // namespace detail

// The bits of `axes` name the axes to reduce. The inputs have one shape. Each output has the axes
// that are left, and any number of further axes of length 1. The last outputs may be left out. The
// cost is that of one element.
template <class Reducer>
Work reduce(const Reducer& reducer, std::initializer_list<Operand> inputs, uint32_t axes,
            std::initializer_list<Operand> outputs, double nanoseconds_per_element = 0.5) {
  return reduce_tiles(std::make_shared<detail::TypedReducer<Reducer>>(reducer), inputs, axes,
                      outputs, nanoseconds_per_element);
}

}  // namespace foothill
