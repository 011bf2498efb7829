#include "io/text_input.hpp"

#include <gtest/gtest.h>

#include <string>

#include "sim/errors.hpp"

namespace subutai::io {
namespace {

using namespace std::string_literals;

std::string text_of(std::string_view bytes, std::size_t piece_bytes = 4096) {
  const auto source = open_text(bytes, "t");
  std::string text, piece(piece_bytes, '\0');
  while (const std::size_t size = source->read(piece.data(), piece.size()))
    text.append(piece, 0, size);
  return text;
}

TEST(TextInput, DropsTheByteOrderMarkOfEachEncoding) {
  EXPECT_EQ(text_of("\xef\xbb\xbfhi"), "hi");
  EXPECT_EQ(text_of("\xff\xfeh\0i\0"s), "hi");
  EXPECT_EQ(text_of("\xfe\xff\0h\0i"s), "hi");
}

TEST(TextInput, JoinsSurrogatePairsWhereverAPieceEnds) {
  // After the one letter, every piece that is a multiple of four bytes ends inside a pair.
  std::string utf16 = "\xff\xfex\0"s, utf8 = "x";
  for (int pair = 0; pair < 10'000; ++pair) {
    utf16 += "\x3d\xd8\x12\xdd";
    utf8 += "\U0001F512";
  }
  for (const std::size_t piece_bytes : {1, 3, 100'000})
    EXPECT_EQ(text_of(utf16, piece_bytes), utf8);
}

TEST(TextInput, RefusesUtf16ThatIsCutShortOrHasALoneSurrogate) {
  const std::string start = "\xff\xfeh\0i\0"s;
  for (const std::string& rest : {"x"s, "\x3d\xd8"s, "\x3d\xd8x\0"s, "\x12\xddx\0"s})
    EXPECT_THROW(text_of(start + rest), InputError);
}

}  // namespace
}  // namespace subutai::io
