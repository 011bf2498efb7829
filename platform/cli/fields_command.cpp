#include <iostream>

#include "platform/cli/command.hpp"
#include "platform/results/reference.hpp"

namespace subutai::platform {
namespace {

int print_fields(const Arguments& /*arguments*/) {
  std::cout << results_reference();
  return 0;
}

}  // namespace

Command fields_command() {
  return {.name = "fields",
          .usage = "",
          .summary = "Describe every field of the results, in Markdown",
          .options = {},
          .run = print_fields};
}

}  // namespace subutai::platform
