#pragma once

#include <array>
#include <bitset>
#include <string_view>
#include <utility>

#include "sim/errors.hpp"
#include "sim/types.hpp"

namespace subutai::models {

/// One row of a protocol. The line enters `next`, then the actions run from left to right.
template <class State, class Event, class Action>
struct Transition {
  State state;
  Event event;
  State next;
  std::array<Action, 4> actions;  ///< Unused places hold Action::None, which is zero.
};

/// Finds the rows of a `Protocol`, which has `rows`, `state_names` and `event_names`, and remembers
/// which were taken, so that a test can show it reached them all.
template <class Protocol>
class TransitionTable {
 public:
  using Coverage = std::bitset<Protocol::rows.size()>;

  /// A pair without a row cannot occur in a correct protocol, and throws.
  const auto& take(typename Protocol::State state, typename Protocol::Event event) {
    return Protocol::rows[find(state, event)];
  }

  /// Moves `line` to its next state, and calls `cache.act<action>(line, cause)` for each action.
  /// Each row is compiled into a function of its own, so a transition costs the host one jump.
  template <class Cache, class Line, class Cause>
  void apply(Cache& cache, Line& line, typename Protocol::Event event, const Cause& cause) {
    static constexpr auto functions = []<std::size_t... Row>(std::index_sequence<Row...>) {
      return std::array{&run<Row, Cache, Line, Cause>...};
    }(std::make_index_sequence<Protocol::rows.size()>());
    functions[find(line.state, event)](cache, line, cause);
  }

  const Coverage& taken() const { return taken_; }

 private:
  static constexpr std::uint8_t no_row = 0xff;
  static constexpr auto row_of = [] {
    std::array<std::array<std::uint8_t, Protocol::event_names.size()>, Protocol::state_names.size()>
        table{};
    for (auto& events : table) events.fill(no_row);
    std::uint8_t number = 0;
    for (const auto& row : Protocol::rows) table[index(row.state)][index(row.event)] = number++;
    return table;
  }();

  std::size_t find(typename Protocol::State state, typename Protocol::Event event) {
    const std::size_t row = row_of[index(state)][index(event)];
    if (row == no_row) [[unlikely]] {
      reject(state, event);
    }
    taken_[row] = true;
    return row;
  }

  template <std::size_t Row, class Cache, class Line, class Cause>
  static void run(Cache& cache, Line& line, const Cause& cause) {
    constexpr auto row = Protocol::rows[Row];
    line.state = row.next;
    [&]<std::size_t... Step>(std::index_sequence<Step...>) {
      (cache.template act<row.actions[Step]>(line, cause), ...);
    }(std::make_index_sequence<row.actions.size()>());
  }

  [[noreturn, gnu::noinline]] static void reject(typename Protocol::State state,
                                                 typename Protocol::Event event) {
    throw Failure("internal error: the {} has no transition for {} in state {}", Protocol::name,
                  Protocol::event_names[index(event)], Protocol::state_names[index(state)]);
  }

  Coverage taken_;
};

}  // namespace subutai::models
