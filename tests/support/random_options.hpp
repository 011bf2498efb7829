#pragma once

#include "sim/random.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {

/// Half the time, a random choice among the mechanisms that the default chip lacks.
inline Settings random_options(Random random) {
  Settings settings;
  if (random.chance(0.5)) return settings;
  const auto choose = [&](const char* key, std::initializer_list<const char*> values) {
    settings.push_back(fmt::format("{}={}", key, values.begin()[random.below(values.size())]));
  };
  choose("cache.atomics", {"all_near", "all_near", "unique_near", "present_near"});
  choose("cache.l1d.prefetch_lines", {"0", "0", "2"});
  choose("cache.l2.confirmation", {"never", "on_transfer", "always"});
  choose("cache.l2.forwards", {"true", "true", "false"});
  choose("cache.private_l2.size_kib", {"0", "64"});
  choose("core.store_buffer_entries", {"0", "1", "8"});
  choose("locks.broadcast", {"wake_all", "requeue"});
  choose("noc.clock_mhz", {"null", "null", "700"});
  choose("os.idle_exit_cycles", {"0", "900"});
  choose("os.kernel", {"by_backend", "by_backend", "free"});
  return settings;
}

}  // namespace subutai::test
