#pragma once

#include <deque>

#include "sw_stack/backends/registry.hpp"
#include "sw_stack/shim/sync_object.hpp"

namespace subutai::guest {

/// The objects of one process, in the order in which they were made. It may grow while the process
/// runs, and an object never moves.
class ObjectTable {
 public:
  explicit ObjectTable(Backends& backends) : backends_(backends) {}

  /// Whether programs are to run their own library, and so add no object.
  bool is_native() const { return backends_.chosen().traits.is_native; }
  /// Whether add() needs ObjectHints::sections for a mutex of this name.
  bool needs_section_shape(const std::string& name) const;
  /// Makes an object on the back end that the settings name, in no simulated time. Throws
  /// InputError if that back end needs a hint that `spec` lacks.
  SyncObject& add(const ObjectSpec& spec);
  /// Destroys the object, which takes simulated time. Other threads may still be inside calls on
  /// it, and then the last of them to return does the work. Nobody may use the reference again.
  void remove(Thread& self, SyncObject& object);

  auto begin() const { return objects_.begin(); }
  auto end() const { return objects_.end(); }

 private:
  Backends& backends_;
  std::deque<SyncObject> objects_;
};

}  // namespace subutai::guest
