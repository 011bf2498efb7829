#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace subutai::platform {

struct Option {
  std::string name;   ///< "output", or "output,o" to allow -o too.
  std::string value;  ///< What the help calls its value. Empty for a switch.
  std::string help;
  bool repeatable = false;
};

/// A parsed command line. The accessors throw InputError.
struct Arguments {
  std::map<std::string, std::vector<std::string>> options;  ///< Only those that were given.
  std::vector<std::string> operands;
  std::optional<std::size_t> first_after_dashes;  ///< The operand that follows `--`.

  bool has(const std::string& name) const { return options.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  std::optional<std::string> text(const std::string& name) const;
  std::string required(const std::string& name) const;
  std::uint64_t whole(const std::string& name, std::uint64_t otherwise, std::uint64_t min,
                      std::uint64_t max) const;
  double number(const std::string& name, double otherwise, std::uint64_t min,
                std::uint64_t max) const;
};

/// A subcommand of subutai-vp. To add one, write a file that returns it and list it in main.cpp.
struct Command {
  static constexpr std::size_t many = ~std::size_t{0};

  std::string name;
  std::string usage;  ///< What follows the name.
  std::string summary;
  std::vector<Option> options;
  std::size_t min_operands = 0;
  std::size_t max_operands = 0;
  int (*run)(const Arguments&) = nullptr;  ///< Returns the exit status.

  /// Parses what follows the name, and runs the command or prints its help.
  int execute(const std::vector<std::string>& words) const;
};

Command run_command();
Command compare_command();
Command advise_command();
Command inspect_command();
Command record_command();
Command generate_command();
Command fit_command();
Command traffic_command();
Command latency_table_command();
Command config_command();
Command fields_command();
Command examples_command();

}  // namespace subutai::platform
