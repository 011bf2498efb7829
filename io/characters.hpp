#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace subutai::io {

/// Removes the first UTF-8 character from a text that is not empty, and returns its code point.
/// If the text does not start with valid UTF-8, it removes one byte and returns nothing.
std::optional<char32_t> take_character(std::string_view& text);

/// Control characters, and the spaces that come with text from a web page or a word processor.
bool is_invisible(char32_t character);

/// A word of the input for a message: in quotes, shortened, with what cannot be seen spelt out.
std::string quote(std::string_view word);

}  // namespace subutai::io
