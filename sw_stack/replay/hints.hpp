#pragma once

#include "sw_stack/replay/neoconditions.hpp"
#include "sw_stack/shim/object_table.hpp"

namespace subutai::guest {

/// None for a variable, a handle and a mark, which no back end implements.
std::optional<ObjectKind> library_kind(traces::ObjectKind kind);

/// Adds the trace's objects to `table`, each with what the whole trace tells of its future. Returns
/// them by their index in the trace, with null for those that no back end implements.
std::vector<SyncObject*> add_objects_with_hints(const traces::Trace& trace,
                                                const NeoconditionPlan& neoconditions,
                                                ObjectTable& table);

}  // namespace subutai::guest
