#include "sw_stack/backends/registry.hpp"

#include "sim/errors.hpp"
#include "sw_stack/backends/names.hpp"

namespace subutai::guest {
namespace {

struct RegistryEntry {
  std::string_view name;
  std::unique_ptr<Backend> (*make)(Backends&);
};

constexpr auto registry = std::to_array<RegistryEntry>({
    {"ideal", make_ideal_backend},
    {"subutai", make_subutai_backend},
    {"futex", make_futex_backend},
    {"spin", make_spin_backend},
    {"ticket", make_ticket_backend},
    {"clh", make_clh_backend},
    {"mcs", make_mcs_backend},
    {"mcs-tp", make_mcs_tp_backend},
    {"flat-combining", make_flat_combining_backend},
    {"cc-synch", make_cc_synch_backend},
    {"dsm-synch", make_dsm_synch_backend},
    {"rcl", make_rcl_backend},
    {"backoff", make_backoff_backend},
});

}  // namespace

std::vector<std::string_view> backend_names() {
  std::vector<std::string_view> names(registry.size());
  std::ranges::transform(registry, names.begin(), &RegistryEntry::name);
  return names;
}

Backends::Backends(Kernel& kernel, const GuestParams& params)
    : kernel_(kernel),
      params_(params),
      futex_(kernel, params.costs_of("futex")),
      placement_stats_{std::vector<TileDemand>(kernel.core_count())} {}

Backend& Backends::named(std::string_view name) {
  const auto* entry = std::ranges::find(registry, name, &RegistryEntry::name);
  if (entry == registry.end()) throw InputError("there is no back end '{}'", name);
  std::unique_ptr<Backend>& backend = made_[entry->name];
  if (!backend) backend = entry->make(*this);
  return *backend;
}

std::string_view Backends::name_for(const traces::Object& object) const {
  if (const auto chosen = params_.overrides.find(object.name); chosen != params_.overrides.end())
    return chosen->second;
  if (object.kind != traces::ObjectKind::Location || params_.orwl == OrwlKind::ByBackend)
    return params_.backend;
  return params_.orwl == OrwlKind::Unit ? "subutai" : "futex";
}

}  // namespace subutai::guest
