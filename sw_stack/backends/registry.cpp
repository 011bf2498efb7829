#include "sw_stack/backends/registry.hpp"

#include "sw_stack/kernel/instant_futex.hpp"
#include "sw_stack/kernel/memory_futex.hpp"

namespace subutai::guest {

Backends::Backends(Kernel& kernel, const LibraryParams& params)
    : kernel_(kernel),
      params_(params),
      chosen_(backend_named(params.backend)),
      futex_(make_futex()),
      memory_(kernel.heap()),
      placement_stats_{{}, std::vector<TileDemand>(kernel.core_count())},
      made_(backend_table().size()) {}

std::unique_ptr<Futex> Backends::make_futex() {
  if (params_.kernel == free_kernel) return std::make_unique<InstantFutex>(kernel_);
  return std::make_unique<MemoryFutex>(kernel_, software_costs());
}

const BackendRow& Backends::row_for(const std::string& object, ObjectKind kind) const {
  if (const auto own = params_.overrides.find(object); own != params_.overrides.end())
    return backend_named(own->second);
  if (kind != ObjectKind::Location || params_.orwl == OrwlKind::ByBackend) return chosen_;
  return params_.orwl == OrwlKind::Unit ? backend_named("subutai") : software_row();
}

Backend& Backends::of(const BackendRow& row) {
  std::unique_ptr<Backend>& backend = made_[&row - backend_table().data()];
  if (!backend) backend = row.make(*this, row.name);
  return *backend;
}

}  // namespace subutai::guest
