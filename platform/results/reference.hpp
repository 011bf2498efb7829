#pragma once

#include <string>

#include "platform/results/fields.hpp"

namespace subutai::platform {

/// Every field that the results of a run can have.
FieldTables result_fields();

/// The page docs/reference/results.md.
std::string results_reference();

}  // namespace subutai::platform
