#pragma once

#include <vector>

#include "sw_stack/backends/object_spec.hpp"
#include "traces/trace.hpp"

namespace subutai::guest {

/// For each object, the worst that its critical sections do to a thread that runs them for another.
std::vector<SectionShape> find_section_shapes(const traces::Trace& trace);

}  // namespace subutai::guest
