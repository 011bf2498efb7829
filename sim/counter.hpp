#pragma once

// A counter is declared once, with the key that it has in the results, its unit and its meaning:
//
//   struct DeviceStats {
//     Counter<"requests", "requests", "Requests that the device served"> requests;
//     Duration<"busy_ns", "Time that it spent on them"> busy_cycles;
//   };
//
// A struct of nothing but counters, and of such structs, is a *group*. A group's sums, its JSON
// and its rows in the reference page all follow from the declarations. The texts are part of each
// counter's type, so a counter takes eight bytes and an increment costs one add.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace subutai {

enum class CounterKind : std::uint8_t { Count, Duration, Peak };

struct CounterInfo {
  CounterKind kind{};
  std::string_view key, unit, meaning;
};

/// A string literal as a template argument.
template <std::size_t Size>
struct FixedString {
  constexpr FixedString(const char (&text)[Size]) : letters(std::to_array(text)) {}
  constexpr std::string_view view() const { return {letters.data(), Size - 1}; }

  std::array<char, Size> letters;
};

/// Reads and counts as an integer. Declare it as a Counter, a Duration or a Peak.
template <CounterKind Kind, FixedString Key, FixedString Unit, FixedString Meaning>
class BasicCounter {
 public:
  static constexpr CounterInfo info{Kind, Key.view(), Unit.view(), Meaning.view()};

  constexpr std::uint64_t value() const { return value_; }
  constexpr operator std::uint64_t() const { return value_; }

  constexpr BasicCounter& operator=(std::uint64_t amount) {
    value_ = amount;
    return *this;
  }
  constexpr BasicCounter& operator+=(std::uint64_t amount) { return *this = value_ + amount; }
  constexpr BasicCounter& operator++() { return *this += 1; }
  /// Raises a peak to `level`, if that is higher.
  constexpr void observe(std::uint64_t level)
    requires(Kind == CounterKind::Peak)
  {
    if (level > value_) value_ = level;
  }

 private:
  std::uint64_t value_ = 0;
};

/// Counts events.
template <FixedString Key, FixedString Unit, FixedString Meaning>
using Counter = BasicCounter<CounterKind::Count, Key, Unit, Meaning>;

/// Counts cycles. The results give it in nanoseconds, so its key ends in "_ns".
template <FixedString Key, FixedString Meaning>
using Duration = BasicCounter<CounterKind::Duration, Key, "ns", Meaning>;

/// The highest level that something reached. The total of several peaks is the highest of them.
template <FixedString Key, FixedString Unit, FixedString Meaning>
using Peak = BasicCounter<CounterKind::Peak, Key, Unit, Meaning>;

/// The values of a group's counters, in the order of declaration.
template <class Group>
using CounterValues = std::array<std::uint64_t, sizeof(Group) / sizeof(std::uint64_t)>;

template <class Group>
constexpr CounterValues<Group> values_of(const Group& group) {
  return std::bit_cast<CounterValues<Group>>(group);
}

namespace detail {

/// Converts to a counter of any type, and notes which type was asked for.
struct CounterProbe {
  CounterInfo& found;

  template <class Member>
    requires requires { Member::info; }
  constexpr operator Member() const {
    found = Member::info;
    return {};
  }
};

// C++20 cannot list a struct's members, but initializing each from a probe reveals their types.
// Leaving out the inner braces lets the probes reach into nested groups.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
template <class Group, std::size_t... Position>
constexpr auto probe_counters(std::index_sequence<Position...> /*positions*/) {
  std::array<CounterInfo, sizeof...(Position)> found{};
  // An error here means that the group has a member that is no counter.
  [[maybe_unused]] const Group group{CounterProbe{found[Position]}...};
  return found;
}
#pragma GCC diagnostic pop

}  // namespace detail

/// What each of a group's counters is, in the order of declaration.
template <class Group>
inline constexpr auto counters_of = detail::probe_counters<Group>(
    std::make_index_sequence<std::tuple_size_v<CounterValues<Group>>>());

/// Adds each counter of `part` to the same counter of `total`.
template <class Group>
constexpr void add_counters(Group& total, const Group& part) {
  CounterValues<Group> sums = values_of(total);
  const CounterValues<Group> added = values_of(part);
  for (std::size_t position = 0; position < sums.size(); ++position) {
    if (counters_of<Group>[position].kind != CounterKind::Peak) {
      sums[position] += added[position];
    } else if (added[position] > sums[position]) {
      sums[position] = added[position];
    }
  }
  total = std::bit_cast<Group>(sums);
}

}  // namespace subutai
