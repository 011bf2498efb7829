#include "tests/support/golden.hpp"

#include "platform/config/reference.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

TEST(Golden, Schema) {
  std::ostringstream schema;
  platform::write_json(schema, platform::config_schema());
  expect_golden("configs/schema.json", schema.str());
}

TEST(Golden, ConfigurationReference) {
  const std::string page = read_file(source_file("docs/reference/settings.md"));
  expect_golden("docs/reference/settings.md",
                page.substr(0, page.find("| Key | Default |")) + platform::config_reference());
}

}  // namespace
}  // namespace subutai::test
