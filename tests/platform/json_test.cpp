#include "platform/json.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>

#include "sim/errors.hpp"

namespace subutai::platform {
namespace {

std::string refusal_of_json(const std::string& text) {
  try {
    parse_json(text, "f");
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Json, ReadsEveryShapeInTheOrderWritten) {
  for (const std::string text :
       {"null", "-1", "18446744073709551615", "[]", "{}",
        R"([[],{},[[1.5]],{"":[{"a":null}]},"x"])",
        R"({"z":1,"y":{"z":{},"a":[true,{"z":[]}]},"a":[2,3],"b":{"c":4}})"}) {
    EXPECT_EQ(parse_json(text, "f").dump(), text);
  }
}

TEST(Json, ReadsVeryWideObjectsAndVeryLongArrays) {
  std::string object = "{", array = "[";
  for (int item = 0; item < 100'000; ++item) {
    object += fmt::format("\"{}\":{{}},", item);
    array += "{},";
  }
  EXPECT_EQ(parse_json(object + "\"last\":0}", "f").size(), 100'001);
  EXPECT_EQ(parse_json(array + "0]", "f").size(), 100'001);
}

TEST(Json, NamesWhatItRefuses) {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(refusal_of_json(nested(32)), "no error");
  EXPECT_EQ(refusal_of_json(nested(33)), "f: nested more than 32 deep");
  EXPECT_EQ(refusal_of_json(R"({"a": [{"b": 1}, {"b": {}, "b": 2}]})"),
            "f: the key 'a.b' stands twice in one object; keep one");
  EXPECT_EQ(refusal_of_json("[1e999]"), "f: not valid JSON: number overflow parsing '1e999'");
  EXPECT_THAT(refusal_of_json("{} {}"), testing::HasSubstr("expected end of input"));
}

}  // namespace
}  // namespace subutai::platform
