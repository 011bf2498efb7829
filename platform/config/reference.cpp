#include "platform/config/reference.hpp"

#include <fmt/core.h>

#include "platform/config/settings.hpp"

namespace subutai::platform {
namespace {

/// Adds to `patterns` the dotted key of everything below `inner`.
/// `pattern` matches the key that leads there, and `pointer` is where `inner` stands in the schema.
void allow_dotted_keys(Json& patterns, const Json& inner, const std::string& pattern,
                       const std::string& pointer) {
  if (inner.contains("properties")) {
    for (const auto& [name, member] : inner["properties"].items()) {
      const std::string longer = fmt::format("{}\\.{}", pattern, name);
      const std::string place = fmt::format("{}/properties/{}", pointer, name);
      patterns[longer + "$"] = {{"$ref", place}};
      allow_dotted_keys(patterns, member, longer, place);
    }
  } else if (inner.contains("additionalProperties")) {  // A map, whose names may hold dots too.
    patterns[pattern + "\\."] = {{"$ref", pointer + "/additionalProperties"}};
  }
}

/// Dotted keys are patterns, so that `properties` lists each setting once.
void add_dotted_keys(Json& group, const std::string& pointer) {
  Json patterns = Json::object();
  for (const auto& [name, member] : group["properties"].items()) {
    const std::string place = fmt::format("{}/properties/{}", pointer, name);
    allow_dotted_keys(patterns, member, "^" + name, place);
    if (member.contains("properties")) add_dotted_keys(member, place);
  }
  if (!patterns.empty()) group["patternProperties"] = std::move(patterns);
}

}  // namespace

Json config_schema() {
  const Json group = {{"type", "object"}, {"additionalProperties", false}};
  Json schema = {{"$schema", "https://json-schema.org/draft/2020-12/schema"},
                 {"title", "subutai-vp configuration"}};
  schema.update(group);
  schema["properties"]["$schema"] = {{"type", "string"}};

  Config defaults;
  for (const Setting& setting : settings_of(defaults)) {
    Json* node = &schema;
    std::string rest = setting.key;
    for (auto dot = rest.find('.'); dot != std::string::npos;
         rest.erase(0, dot + 1), dot = rest.find('.')) {
      node = &(*node)["properties"][rest.substr(0, dot)];
      if (node->is_null()) *node = group;
    }
    Json& leaf = (*node)["properties"][rest] = {{"description", setting.description},
                                                {"default", setting.get()}};
    leaf.update(setting.type.schema());
  }
  add_dotted_keys(schema, "#");
  return schema;
}

std::string config_reference() {
  std::string table = "| Key | Default | Meaning | Values |\n|---|---|---|---|\n";
  Config defaults;
  for (Setting& setting : settings_of(defaults)) {
    // One set of rows stands for all back ends.
    if (setting.key.starts_with("os.backend_costs.")) {
      if (!setting.key.starts_with("os.backend_costs.futex.")) continue;
      setting.key.replace(setting.key.find("futex"), 5, "BACKEND");
    }
    table += fmt::format("| `{}` | `{}` | {} | {} |\n", setting.key, setting.get().dump(),
                         setting.description, setting.type.describe());
  }
  return table;
}

}  // namespace subutai::platform
