#include "io/characters.hpp"

#include <fmt/core.h>

#include <boost/locale/utf.hpp>
#include <cstdint>

namespace subutai::io {

namespace utf = boost::locale::utf;

bool is_invisible(char32_t character) {
  return character <= ' ' || (character >= 0x7f && character <= 0xa0) ||
         (character >= 0x2000 && character <= 0x200b) || character == 0x2028 ||
         character == 0x2029 || character == 0x202f || character == 0x3000 || character == 0xfeff;
}

std::optional<char32_t> take_character(std::string_view& text) {
  const auto* next = text.begin();
  const utf::code_point character = utf::utf_traits<char>::decode(next, text.end());
  const bool valid = character != utf::illegal && character != utf::incomplete;
  text.remove_prefix(valid ? next - text.begin() : 1);
  return valid ? std::optional<char32_t>(character) : std::nullopt;
}

std::string quote(std::string_view word) {
  std::string shown;
  while (!word.empty() && shown.size() < 60) {
    const std::string_view before = word;
    const auto character = take_character(word);
    if (!character) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(before[0]));
    } else if (is_invisible(*character)) {
      shown += fmt::format("<U+{:04X}>", std::uint32_t{*character});
    } else {
      shown += before.substr(0, before.size() - word.size());
    }
  }
  return fmt::format("'{}{}'", shown, word.empty() ? "" : "...");
}

}  // namespace subutai::io
