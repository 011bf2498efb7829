#include <gmock/gmock.h>

#include "tests/models/mesh_network.hpp"
#include "tests/models/random_tester.hpp"

namespace subutai::models {
namespace {

/// Caches of 16 or 48 lines, with every latency down to zero.
MemoryParams tiny_params(Random& random, std::uint32_t tiles) {
  const auto below = [&random](std::uint32_t bound) {
    return static_cast<std::uint32_t>(random.below(bound));
  };
  MemoryParams params;
  for (CacheParams* cache : {&params.l1d, &params.l1i, &params.l2}) {
    *cache = {1 + 2 * below(2), 1U << below(3), below(4)};
  }
  params.directory_occupancy_cycles = below(4);
  params.memory_latency_cycles = below(30);
  params.memory_bytes_per_cycle = 8U << below(4);
  params.controller_tiles = default_controller_tiles(tiles, 1);
  return params;
}

/// Each of the mechanisms that the default chip lacks, at random.
MemoryParams with_options(MemoryParams params, Random& random) {
  params.confirmation = static_cast<Confirmation>(random.below(3));
  params.home_forwards = random.chance(0.7);
  params.atomic_placement = static_cast<AtomicPlacement>(random.below(3));
  params.far_atomic_cycles = static_cast<std::uint32_t>(random.below(4));
  if (random.chance(0.4)) params.private_l2 = {3, 1U << random.below(3), 5};
  if (random.chance(0.4)) params.store_buffer_entries = 1U << random.below(4);
  if (random.chance(0.4)) params.prefetch_lines = 1U << random.below(3);
  return params;
}

/// Lines that crowd into one or two sets of one or two banks, some at the top of the 58 bits.
std::vector<Address> crowded_lines(Random& random, std::uint32_t tiles, std::size_t count) {
  const Address same_set_and_bank = 48 * tiles * line_bytes;
  const Address high = ((Address{1} << 58) / same_set_and_bank - 100) * same_set_and_bank;
  const std::uint64_t groups = 1 + random.below(2);
  std::vector<Address> lines(count);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lines[i] = i % 2 * high + i / 2 * same_set_and_bank + random.below(groups) * line_bytes;
  }
  return lines;
}

template <class Protocol>
class TransitionsSeen {
 public:
  template <class Model>
  void add(const std::vector<Model*>& models) {
    for (const Model* model : models) seen_ |= model->transitions_taken();
  }

  std::vector<std::string> missing() const {
    std::vector<std::string> names;
    for (std::size_t row = 0; row < Protocol::rows.size(); ++row) {
      if (seen_[row]) continue;
      names.push_back(fmt::format("{} in state {}",
                                  Protocol::event_names[index(Protocol::rows[row].event)],
                                  Protocol::state_names[index(Protocol::rows[row].state)]));
    }
    return names;
  }

 private:
  typename TransitionTable<Protocol>::Coverage seen_;
};

void expect_counts_to_agree(const MemorySystem& system, std::uint64_t accesses,
                            bool buffers_stores = false) {
  L1Stats l1 = total_stats(system.l1d);
  add_counters(l1, total_stats(system.l1i));
  const L2Stats l2 = total_stats(system.banks);
  const MemoryStats memory = total_stats(system.controllers);
  EXPECT_EQ(l1.hits + l1.misses, accesses);
  // A miss may find its line on the way already, or arriving for a store that was ahead of it.
  const std::uint64_t most_requests = l1.misses - l1.private_l2_hits + l1.prefetches;
  EXPECT_LE(l2.hits + l2.misses, most_requests);
  if (l1.prefetches == 0 && !buffers_stores) {
    EXPECT_EQ(l2.hits + l2.misses, most_requests);
  }
  EXPECT_EQ(memory.reads, l2.misses);
  EXPECT_EQ(memory.writes, l2.writebacks);
}

TEST(Coherence, RandomRacesKeepMemoryCoherentAndReachEveryTransition) {
  constexpr std::array core_counts{2U, 3U, 4U, 5U, 8U, 16U, 33U, 64U};
  constexpr std::uint64_t accesses = 3000;
  TransitionsSeen<L1Protocol> l1_seen;
  TransitionsSeen<DirectoryProtocol> directory_seen;

  for (std::uint64_t seed = 0; seed < 800 && !HasFailure(); ++seed) {
    const std::uint32_t tiles = core_counts[seed % core_counts.size()];
    SCOPED_TRACE(fmt::format("seed {}, {} cores", seed, tiles));
    Random random = Random::keyed({seed});
    Wheel wheel;
    // Now and then a packet is very late, so that whole transactions overtake it.
    FakeNetwork network(wheel, tiles, [&] { return random.below(random.chance(0.05) ? 300 : 12); });
    MemoryParams params = tiny_params(random, tiles);
    if (seed >= 400) params = with_options(params, random);
    const MemorySystem system(network, params, tiles);

    const std::vector<Address> lines = crowded_lines(random, tiles, 2 + random.below(14));
    EXPECT_NO_THROW(
        RandomTester(wheel, system, lines, seed, params.store_buffer_entries).run(accesses));
    expect_counts_to_agree(system, accesses, params.store_buffer_entries > 0);
    l1_seen.add(system.l1d);
    directory_seen.add(system.banks);
  }
  EXPECT_THAT(l1_seen.missing(), testing::IsEmpty());
  EXPECT_THAT(directory_seen.missing(), testing::IsEmpty());
}

class CoherenceOnTheMesh : public testing::TestWithParam<noc::MeshParams> {};

TEST_P(CoherenceOnTheMesh, RandomRacesKeepMemoryCoherent) {
  constexpr std::uint64_t accesses = 50'000;
  const std::uint32_t tiles = GetParam().tile_count();
  Random random(tiles);
  Wheel wheel;
  MeshNetwork network(wheel, GetParam());
  const MemorySystem system(network, tiny_params(random, tiles), tiles);
  MeshNetwork::elaborate();

  RandomTester(wheel, system, crowded_lines(random, tiles, 16), tiles).run(accesses);
  expect_counts_to_agree(system, accesses);
  EXPECT_GT(total_stats(system.banks).recalls, 0);
  EXPECT_GT(total_stats(system.banks).forwards, 0);
}

INSTANTIATE_TEST_SUITE_P(
    Sizes, CoherenceOnTheMesh,
    testing::Values(
        noc::MeshParams{1, 1}, noc::MeshParams{2, 1},
        noc::MeshParams{.width = 5, .height = 3, .buffer_flits = 2}, noc::MeshParams{8, 8},
        noc::MeshParams{.width = 2, .height = 1, .model = noc::NetworkModel::Fast},
        noc::MeshParams{
            .width = 5, .height = 3, .buffer_flits = 2, .model = noc::NetworkModel::Fast},
        noc::MeshParams{.model = noc::NetworkModel::Fast},
        noc::MeshParams{.width = 6, .height = 2, .tiles_per_router = 2, .mhz = 2, .clients_mhz = 5},
        noc::MeshParams{
            .width = 3, .height = 3, .model = noc::NetworkModel::Fast, .mhz = 7, .clients_mhz = 3}),
    [](const auto& mesh) {
      return fmt::format("{}x{}{}", mesh.param.width, mesh.param.height,
                         mesh.param.model == noc::NetworkModel::Fast ? "_fast" : "");
    });

}  // namespace
}  // namespace subutai::models
