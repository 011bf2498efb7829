#include "platform/cli/command.hpp"

#include <algorithm>
#include <boost/program_options.hpp>
#include <cstdlib>
#include <iostream>

#include "platform/config/value_type.hpp"
#include "sim/errors.hpp"
#include "sim/spelling.hpp"

namespace subutai::platform {
namespace {

namespace po = boost::program_options;

std::string long_name(const Option& option) { return option.name.substr(0, option.name.find(',')); }

po::options_description describe_options(const Command& command) {
  po::options_description description("Options", 100);
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      description.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(),
                                po::value<std::string>()->value_name(option.value),
                                option.help.c_str());
    }
  }
  description.add_options()("help,h", "Print this help");
  return description;
}

Arguments parse_arguments(const Command& command, const po::options_description& description,
                          const std::vector<std::string>& words) {
  // Options cannot be abbreviated, because an abbreviation could break when an option is added.
  constexpr int style =
      po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  Arguments arguments;
  try {
    for (const po::option& given :
         po::command_line_parser(words).options(description).style(style).run().options) {
      const std::string value = given.value.empty() ? "" : given.value.front();
      (given.position_key >= 0 ? arguments.operands : arguments.options[given.string_key])
          .push_back(value);
    }
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names = {"--help"};
    for (const Option& option : command.options) names.push_back("--" + long_name(option));
    throw UnknownName("{} has no option {}; did you mean {}?", command.name,
                      error.get_option_name(), nearest(error.get_option_name(), names));
  } catch (const po::error& error) {
    throw InputError("{}: {}", command.name, error.what());
  }
  const auto from_dashes = static_cast<std::size_t>(words.end() - std::ranges::find(words, "--"));
  if (from_dashes > 1 && from_dashes - 1 <= arguments.operands.size())
    arguments.first_after_dashes = arguments.operands.size() - (from_dashes - 1);
  return arguments;
}

Json checked_number(const std::string& name, const std::string& text, const ValueType& type) {
  if (Json::accept(text)) return type.check(parse_json(text, "--" + name), "--" + name);
  // Numbers that JSON does not allow, such as .5, are accepted too.
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return type.check(
      !text.empty() && *end == '\0' && std::isfinite(number) ? Json(number) : Json(text),
      "--" + name);
}

}  // namespace

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>();
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(options.at(name).back()) : std::nullopt;
}

std::string Arguments::required(const std::string& name) const {
  if (!has(name)) throw InputError("the option --{} is required", name);
  return options.at(name).back();
}

std::uint64_t Arguments::whole(const std::string& name, std::uint64_t otherwise, std::uint64_t min,
                               std::uint64_t max) const {
  return has(name) ? checked_number(name, required(name), ValueType::integer(min, max))
                         .get<std::uint64_t>()
                   : otherwise;
}

double Arguments::number(const std::string& name, double otherwise, std::uint64_t min,
                         std::uint64_t max) const {
  return has(name) ? checked_number(name, required(name), ValueType::number(min, max)).get<double>()
                   : otherwise;
}

int Command::execute(const std::vector<std::string>& words) const {
  const po::options_description description = describe_options(*this);
  const Arguments arguments = parse_arguments(*this, description, words);
  const std::string usage_line = fmt::format("Usage: subutai-vp {} {}", name, usage);
  if (arguments.has("help")) {
    std::cout << usage_line << "\n\n" << summary << ".\n\n" << description;
    return 0;
  }
  for (const Option& option : options) {
    if (!option.repeatable && arguments.all(long_name(option)).size() > 1) {
      throw InputError("{}: --{} may be given only once", name, long_name(option));
    }
  }
  if (arguments.operands.size() < min_operands)
    throw InputError("{}: an argument is missing\n{}", name, usage_line);
  if (arguments.operands.size() > max_operands) {
    throw InputError("{}: unexpected argument '{}'\n{}", name, arguments.operands[max_operands],
                     usage_line);
  }
  return run(arguments);
}

}  // namespace subutai::platform
