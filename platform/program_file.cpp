#include "platform/program_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/characters.hpp"
#include "platform/results/formats.hpp"
#include "sim/errors.hpp"
#include "sim/spelling.hpp"

namespace subutai::platform {
namespace {

constexpr auto program_keys =
    std::to_array<std::string_view>({"format", "program", "arguments", "environment", "sysroot",
                                     "folder", "root", "stdin", "stdout", "stderr"});

class ProgramFile {
 public:
  ProgramFile(const Json& json, const std::filesystem::path& path)
      : json_(json), name_(path.string()), folder_(path.parent_path()) {}

  ProgramDescription read() const {
    check_format();
    check_keys();
    const auto program = path_at("program");
    if (!program) throw InputError("{}: the key \"program\" must name the program's file", name_);
    ProgramDescription description{
        {.program = *program}, path_at("stdin"), path_at("stdout"), path_at("stderr")};
    guest::Invocation& invocation = description.invocation;
    invocation.sysroot = path_at("sysroot").value_or(invocation.sysroot);
    invocation.folder = path_at("folder").value_or(folder_.empty() ? "." : folder_.string());
    invocation.root = path_at("root").value_or("");
    read_arguments(invocation);
    read_environment(invocation);
    return description;
  }

 private:
  void check_format() const {
    const Json format = json_.is_object() ? json_.value("format", Json()) : Json();
    if (format == program_format) return;
    throw InputError("{}: its \"format\" is {}, but a program file has \"{}\"", name_,
                     format.is_null() ? "missing" : excerpt(format), program_format);
  }

  void check_keys() const {
    for (const auto& entry : json_.items()) {
      if (std::ranges::count(program_keys, entry.key()) > 0) continue;
      // Only the start of a long key is compared, since the search takes time for each letter.
      throw UnknownName("{}: unknown key {}; did you mean '{}'? The keys are {}", name_,
                        io::quote(entry.key()), nearest(entry.key().substr(0, 100), program_keys),
                        fmt::join(program_keys, ", "));
    }
  }

  [[noreturn]] void refuse(std::string_view key, const Json& found, std::string_view right) const {
    throw InputError("{}: {}: found {}, but it must be {}", name_, key, excerpt(found), right);
  }

  /// A zero character is refused, because it would end the program's string early.
  std::string word(const std::string& key, const Json& value) const {
    if (value.is_number_integer()) return value.dump();
    if (!value.is_string()) refuse(key, value, "text in quotes, or a whole number");
    if (value.get<std::string>().find('\0') != std::string::npos)
      refuse(key, value, "text without a zero character");
    return value;
  }

  std::optional<std::string> path_at(const std::string& key) const {
    const Json value = json_.value(key, Json());
    if (value.is_null()) return std::nullopt;
    if (!value.is_string() || word(key, value).empty()) refuse(key, value, "a path in quotes");
    return folder_ / value.get<std::string>();
  }

  void read_arguments(guest::Invocation& invocation) const {
    const Json arguments = json_.value("arguments", Json::array());
    if (!arguments.is_array()) refuse("arguments", arguments, R"(a list such as ["-n", "64"])");
    for (std::size_t position = 0; position < arguments.size(); ++position)
      invocation.arguments.push_back(
          word(fmt::format("arguments[{}]", position), arguments[position]));
  }

  void read_environment(guest::Invocation& invocation) const {
    const Json environment = json_.value("environment", Json::object());
    if (!environment.is_object())
      refuse("environment", environment, R"(an object such as {"OMP_NUM_THREADS": "64"})");
    for (const auto& [name, value] : environment.items()) {
      if (name.empty() || word("environment", name).find('=') != std::string::npos)
        refuse("environment", name, "the name of a variable, without '='");
      invocation.environment.push_back(name + "=" + word("environment." + name, value));
    }
    // The order of an object's keys means nothing in JSON, so it must not change the run.
    std::ranges::sort(invocation.environment);
  }

  const Json& json_;
  std::string name_;
  std::filesystem::path folder_;
};

}  // namespace

bool is_program_file(const Json& json) {
  if (!json.is_object()) return false;
  const Json format = json.value("format", Json());
  return json.contains("program") ||
         (format.is_string() && format.get<std::string>().starts_with("subutai-program"));
}

ProgramDescription parse_program_file(const Json& json, const std::filesystem::path& path) {
  return ProgramFile(json, path).read();
}

void set_variable(guest::Invocation& invocation, const std::string& assignment,
                  std::string_view place) {
  const std::size_t equals = assignment.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw InputError("{} {}: expected NAME=VALUE, as in OMP_NUM_THREADS=64", place, assignment);
  std::erase_if(invocation.environment, [&](const std::string& earlier) {
    return earlier.starts_with(std::string_view(assignment).substr(0, equals + 1));
  });
  invocation.environment.push_back(assignment);
}

}  // namespace subutai::platform
