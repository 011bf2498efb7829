#include "platform/config/value_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "sim/errors.hpp"
#include "sim/spelling.hpp"

namespace subutai::platform {
namespace {

std::optional<std::uint64_t> whole_number(const Json& value) {
  if (value.is_number_unsigned()) return value.get<std::uint64_t>();
  if (!value.is_number()) return std::nullopt;
  const auto number = value.get<double>();
  if (number < 0 || number > 0x1p53 || number != std::floor(number)) return std::nullopt;
  return static_cast<std::uint64_t>(number);
}

Json check_elements(const ValueType& element, Json values, const std::string& place) {
  for (const auto& [key, value] : values.items()) {
    value = element.check(value, values.is_array() ? fmt::format("{}[{}]", place, key)
                                                   : fmt::format("{}.{}", place, key));
  }
  return values;
}

}  // namespace

ValueType ValueType::or_null() const {
  ValueType type = *this;
  type.nullable = true;
  return type;
}

Json ValueType::check(const Json& value, const std::string& place) const {
  if (value.is_null() && nullable) return value;
  switch (kind) {
    case Kind::Integer:
      if (const auto number = whole_number(value); number && *number >= min && *number <= max)
        return *number;
      break;
    case Kind::Number:
      if (value.is_number() && value >= min && value <= max) return value.get<double>();
      break;
    case Kind::Boolean:
      if (value.is_boolean()) return value;
      break;
    case Kind::Text:
      if (value.is_string()) return value;
      break;
    case Kind::Choice:
      if (!value.is_string()) break;
      if (std::ranges::count(choices, value.get<std::string>()) > 0) return value;
      throw UnknownName("{}: unknown value {}; did you mean \"{}\"? It must be {}", place,
                        excerpt(value), nearest(value.get<std::string>(), choices), describe());
    case Kind::List:
      if (value.is_array()) return check_elements(*element, value, place);
      break;
    case Kind::Map:
      if (value.is_object()) return check_elements(element->or_null(), value, place);
      break;
  }
  throw InputError("{}: found {}, but it must be {}", place, excerpt(value), describe());
}

Json ValueType::schema() const {
  Json schema;
  switch (kind) {
    case Kind::Integer:
    case Kind::Number:
      schema = {{"type", kind == Kind::Integer ? "integer" : "number"},
                {"minimum", min},
                {"maximum", max}};
      break;
    case Kind::Boolean:
      schema = {{"type", "boolean"}};
      break;
    case Kind::Text:
      schema = {{"type", "string"}};
      break;
    case Kind::Choice:
      schema = {{"type", "string"}, {"enum", choices}};
      if (nullable) schema["enum"].push_back(nullptr);
      break;
    case Kind::List:
      schema = {{"type", "array"}, {"items", element->schema()}};
      break;
    case Kind::Map:
      schema = {{"type", "object"}, {"additionalProperties", element->or_null().schema()}};
      break;
  }
  if (nullable) schema["type"] = Json::array({schema["type"], "null"});
  return schema;
}

std::string ValueType::describe() const {
  const std::string_view or_null = nullable ? ", or null" : "";
  switch (kind) {
    case Kind::Integer:
      return fmt::format("a whole number from {} to {}{}", min, max, or_null);
    case Kind::Number:
      return fmt::format("a number from {} to {}{}", min, max, or_null);
    case Kind::Boolean:
      return fmt::format("true or false{}", or_null);
    case Kind::Text:
      return fmt::format("a name in quotes{}", or_null);
    case Kind::Choice:
      return fmt::format("one of {}{}", fmt::join(choices, ", "), or_null);
    case Kind::List:
      return fmt::format("a list, each item {}{}", element->describe(), or_null);
    case Kind::Map:
      break;
  }
  return fmt::format("an object, each value {}", element->describe());
}

}  // namespace subutai::platform
