#include "traces/words.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "traces/limits.hpp"

namespace subutai::traces {

bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, [](char letter, char lower) {
    return (letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter) == lower;
  });
}

std::string flaw_in_name(std::string_view name) {
  if (name.size() > limits::name_bytes) {
    return fmt::format("the name {} has {} bytes; the limit is {}", quote(name), name.size(),
                       limits::name_bytes);
  }
  for (std::string_view rest = name; !rest.empty();) {
    const auto character = io::take_character(rest);
    if (!character) {
      return fmt::format("the name {} is not UTF-8; save the file as UTF-8", quote(name));
    }
    if (io::is_invisible(*character)) {
      return fmt::format("the name {} holds an invisible character; remove it", quote(name));
    }
  }
  return {};
}

}  // namespace subutai::traces
