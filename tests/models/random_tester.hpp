#pragma once

#include <map>
#include <set>

#include "models/memory/store_buffer.hpp"
#include "sim/random.hpp"
#include "tests/models/memory_system.hpp"

namespace subutai::models {

/// Drives every L1 of a chip with random accesses to a few lines, and throws Failure when
/// - an access sees another value than a flat memory, updated as accesses take effect, would give;
/// - a line is writable in one cache and valid in another;
/// - a line is written while another core, not told line_lost(), would still sleep on it;
/// - stores leave a store buffer out of order, or an access passes one that it must wait for;
/// - a miss claims more mesh time than it took, or never ends.
class RandomTester {
 public:
  RandomTester(Wheel& wheel, const MemorySystem& system, std::vector<Address> lines,
               std::uint64_t seed, std::uint32_t store_buffer_entries = 0);

  /// Makes this many accesses in all, until the chip is at rest.
  void run(std::uint64_t accesses);

 private:
  struct Agent : CacheListener, AccessEffect {
    Agent(RandomTester& owner, L1Cache& l1, bool loads_only, std::string agent_name);

    void issue();
    void miss_served() override;
    void happen() override;
    void take_oldest_store();
    void line_lost(Address line) override { held.erase(line); }

    RandomTester& tester;
    L1Cache& cache;
    bool read_only;
    std::string name;
    MemoryAccess access;
    Cycles started = never;  ///< `never` between accesses.
    std::set<Address> held;
    std::optional<StoreBuffer> buffer;
    std::deque<MemoryAccess> buffered;
    EffectOf<std::function<void()>> store_effect{[this] { take_oldest_store(); }};
    Event next = Event::calling<&Agent::issue>(this);
  };

  MemoryAccess random_access(bool read_only);
  void take_effect(Agent& agent, const MemoryAccess& access);
  void check_single_writer(const Agent& agent, const MemoryAccess& access) const;
  [[noreturn]] void fail(const Agent& agent, const std::string& problem) const;

  Wheel& wheel_;
  std::vector<Address> lines_;
  std::uint64_t seed_;
  Random random_;
  double write_share_;
  Cycles longest_pause_;
  std::uint64_t accesses_left_ = 0;
  std::deque<Agent> agents_;
  std::map<Address, Word> flat_memory_;
};

}  // namespace subutai::models
