#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace subutai::guest {

class Backend;
class Backends;

/// What the rest of the program may ask about a back end. It must not ask for its name.
struct BackendTraits {
  /// Its calls cost nothing and, if it is `sync.backend`, neither does the kernel.
  bool is_free = false;
  bool uses_sync_units = false;
  /// It runs critical sections on other threads, and so needs ObjectHints::sections.
  bool delegates = false;
  /// It takes cores away from the applications.
  bool has_servers = false;
  /// A thread that waits for its mutex keeps the core, unless `locks.yield_while_spinning` is set.
  bool spins = false;
};

struct BackendRow {
  std::string_view name;
  std::unique_ptr<Backend> (*make)(Backends& backends, std::string_view name);
  BackendTraits traits{};
};

/// One row for each value that `sync.backend` accepts.
std::span<const BackendRow> backend_table();
std::vector<std::string_view> backend_names();
/// Throws InputError if there is none.
const BackendRow& backend_named(std::string_view name);

}  // namespace subutai::guest
