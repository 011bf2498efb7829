#pragma once

#include <map>
#include <ranges>
#include <utility>

#include "sw_stack/backends/registry.hpp"
#include "sw_stack/shim/sync_object.hpp"

namespace subutai::guest {

/// The objects of one process, in the order in which they were made. It may grow and shrink while
/// the process runs, and an object never moves.
///
/// A removed object leaves a record of its statistics, which the next object of that name and kind
/// takes over. The records are bounded: those with the least waiting are summed under `others`.
class ObjectTable {
 public:
  static constexpr std::size_t max_records = 1024;
  static constexpr const char* others = "(others)";

  explicit ObjectTable(Backends& backends) : backends_(backends) {}
  ObjectTable(const ObjectTable&) = delete;
  ObjectTable& operator=(const ObjectTable&) = delete;

  const LibraryParams& params() const { return backends_.params(); }
  /// Whether programs are to run their own library, and so add no object.
  bool is_native() const { return backends_.chosen().traits.is_native; }
  bool ignores_overrides() const { return is_native() && !params().overrides.empty(); }
  /// Whether add() needs ObjectHints::sections for a mutex of this name.
  bool needs_section_shape(const std::string& name) const;

  /// Makes an object on the back end that the settings name, in no simulated time. Throws
  /// InputError if that back end needs a hint that `spec` lacks.
  SyncObject& add(const ObjectSpec& spec);
  /// Destroys the object, which takes simulated time. Other threads may still be inside calls on
  /// it, and then the last of them to return does the work. Nobody may use the reference again.
  void remove(Thread& self, SyncObject& object);

  /// Over the live objects and the records.
  auto begin() const { return std::views::values(objects_).begin(); }
  auto end() const { return std::views::values(objects_).end(); }

 private:
  using Key = std::pair<std::string, ObjectKind>;

  SyncObject& new_row(const std::string& name, ObjectKind kind);
  void keep_record(SyncObject& object);
  void shorten_records();
  /// Adds the statistics of `record` to those of `heir`, and drops it.
  void fold(SyncObject& record, SyncObject& heir);

  Backends& backends_;
  std::uint64_t rows_made_ = 0;
  std::map<std::uint64_t, SyncObject> objects_;  // By SyncObject::serial.
  std::map<Key, SyncObject*> records_;
  std::map<ObjectKind, SyncObject*> others_;
};

}  // namespace subutai::guest
