#pragma once

#include <array>

#include "models/riscv/handlers.hpp"

namespace subutai::riscv {

/// Has a handler for every pair of these kinds. Fusing changes the host's time and nothing else.
template <class... Kinds>
struct Fusion {
  static constexpr std::uint8_t count = sizeof...(Kinds);

  /// `count` for a kind that is not among them.
  template <class K>
  static constexpr std::uint8_t place_of() {
    constexpr std::array is_it{std::is_same_v<K, Kinds>...};
    return static_cast<std::uint8_t>(std::ranges::find(is_it, true) - is_it.begin());
  }

  /// By whether the first is dependent, and then the second. What cannot be is not compiled.
  using Variants = std::array<std::array<Handler, 2>, 2>;
  template <class First, class Second, bool Dependent>
  static constexpr std::array<Handler, 2> seconds{
      execute<First, Dependent, execute<Second, false>>,
      execute<First, Dependent,
              execute<Second, passes_result(First::role) && takes_result(Second::role)>>};
  template <class First>
  static constexpr std::array<Variants, count> after{
      Variants{seconds<First, Kinds, false>, seconds<First, Kinds, takes_result(First::role)>}...};
  static constexpr std::array<std::array<Variants, count>, count> pairs{after<Kinds>...};
};

/// The instructions that compiled programs execute most.
using Common =
    Fusion<Immediate<integer::add>, Immediate<integer::addw>, Immediate<integer::sll>,
           Immediate<integer::srl>, Register<integer::add>, Register<integer::bit_and>,
           Register<integer::bit_xor>, Load<std::uint64_t>, Load<std::int32_t>, Load<std::uint8_t>,
           Store<std::uint64_t>, Branch<integer::eq>, Branch<integer::ne>>;

}  // namespace subutai::riscv
