#include "traces/thinning.hpp"

#include <fmt/core.h>

#include <charconv>

namespace subutai::traces {

std::string thinning_comment(ThinnedFor caches) {
  return fmt::format(
      "# Accesses: valid for L1 caches with a multiple of {} data sets and {} instruction sets",
      caches.data_sets, caches.instruction_sets);
}

std::optional<ThinnedFor> parse_thinning(std::string_view comment) {
  const auto number_before = [&](std::string_view words) {
    std::string_view text = comment.substr(0, comment.find(words));
    text.remove_prefix(text.rfind(' ') + 1);
    std::uint32_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
  };
  const ThinnedFor caches{number_before(" data sets"), number_before(" instruction sets")};
  if (caches.data_sets == 0 || caches.instruction_sets == 0 || comment != thinning_comment(caches))
    return std::nullopt;
  return caches;
}

}  // namespace subutai::traces
