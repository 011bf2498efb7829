#include "sw_stack/backends/table.hpp"

#include "sim/errors.hpp"
#include "sw_stack/backends/locks/backoff.hpp"
#include "sw_stack/backends/locks/combining.hpp"
#include "sw_stack/backends/locks/mcs.hpp"
#include "sw_stack/backends/locks/simple.hpp"

namespace subutai::guest {

std::span<const BackendRow> backend_table() {
  static constexpr auto rows = std::to_array<BackendRow>({
      {"ideal", make_ideal_backend, {.is_free = true}},
      {"subutai", make_subutai_backend, {.uses_sync_units = true}},
      {"futex", make_futex_backend},
      {"spin", make_lock_backend<CasLock>, {.spins = true}},
      {"ticket", make_lock_backend<TicketLock>, {.spins = true}},
      {"clh", make_lock_backend<ClhLock>, {.spins = true}},
      {"mcs", make_lock_backend<McsLock>, {.spins = true}},
      {"mcs-tp", make_lock_backend<TimePublishedLock>},
      {"flat-combining", make_lock_backend<FlatCombiningLock>, {.delegates = true, .spins = true}},
      {"cc-synch", make_lock_backend<CcSynchLock>, {.delegates = true, .spins = true}},
      {"dsm-synch", make_lock_backend<DsmSynchLock>, {.delegates = true, .spins = true}},
      {"rcl", make_rcl_backend, {.delegates = true, .has_servers = true}},
      {"backoff", make_lock_backend<BackoffLock>, {.spins = true}},
  });
  return rows;
}

std::vector<std::string_view> backend_names() {
  std::vector<std::string_view> names;
  for (const BackendRow& row : backend_table()) names.push_back(row.name);
  return names;
}

const BackendRow& backend_named(std::string_view name) {
  const auto row = std::ranges::find(backend_table(), name, &BackendRow::name);
  if (row == backend_table().end()) throw InputError("there is no back end '{}'", name);
  return *row;
}

}  // namespace subutai::guest
