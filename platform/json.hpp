#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <ostream>

namespace subutai::platform {

/// Keeps keys in the order they were written, so that output reads from the general to the detail.
using Json = nlohmann::ordered_json;

/// Allows comments; refuses duplicate keys, which would hide a setting. Throws InputError.
Json read_json(const std::filesystem::path& path);
Json parse_json(const std::string& text, const std::string& source);

/// Indented, but with each array element that holds no array on one line, so that a list of
/// records reads as a table.
void write_json(std::ostream& out, const Json& json);

std::string on_one_line(const Json& json);
/// On one line and cut short, for a message.
std::string excerpt(const Json& json);

}  // namespace subutai::platform
