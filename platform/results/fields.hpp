#pragma once

// The terms in which each section of the results describes itself for the reference page.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/counter.hpp"

namespace subutai::platform {

struct Field {
  std::string_view key;      ///< With dots if it is nested, and "[]" for each element of an array.
  std::string_view unit;     ///< Empty for a name, a flag or a ratio.
  std::string_view meaning;  ///< Markdown.
};

/// Fields that stand together in one JSON object, or in each of several.
struct FieldTable {
  std::string_view heading;
  std::vector<std::string> places;  ///< The paths of those objects. None means the top level.
  std::string_view introduction{};
  std::vector<Field> fields{};
  std::string_view remarks{};  ///< Follows the table.
};

using FieldTables = std::vector<FieldTable>;

/// `before`, then a field for each of the counters, then `after`.
inline std::vector<Field> fields_around(std::vector<Field> before,
                                        std::span<const CounterInfo> counters,
                                        const std::vector<Field>& after = {}) {
  for (const CounterInfo& counter : counters)
    before.push_back({counter.key, counter.unit, counter.meaning});
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

template <class Group>
std::vector<Field> fields_of() {
  return fields_around({}, counters_of<Group>);
}

}  // namespace subutai::platform
