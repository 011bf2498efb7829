// The times of the mechanisms that the default chip lacks, worked out by hand.

#include <gtest/gtest.h>

#include "models/memory/store_buffer.hpp"
#include "tests/models/memory_system.hpp"

namespace subutai::models {
namespace {

/// Every packet takes `trip` cycles, and a bank `bank`.
struct ThreeCores {
  static constexpr Cycles trip = 20, bank = 10, occupancy = 2;
  static constexpr Cycles from_bank = trip + bank + trip;
  static constexpr Cycles from_memory = from_bank + trip + 100 + trip + occupancy + bank;

  explicit ThreeCores(MemoryParams params) : system(network, on_tile_0(std::move(params)), 3) {
    for (L1Cache* cache : system.l1d) cores.emplace_back(*cache, wheel);
  }

  static MemoryParams on_tile_0(MemoryParams params) {
    params.controller_tiles = {TileId{0}};
    return params;
  }

  Cycles time_of(std::size_t core, const MemoryAccess& access) {
    cores[core].run(access);
    return cores[core].miss_cycles + cores[core].access.extra_cycles;
  }

  Wheel wheel;
  FakeNetwork network{wheel, 3, [] { return trip; }};
  MemorySystem system;
  std::deque<Probe> cores;
};

using Trio = ThreeCores;
constexpr MemoryAccess load_0{AccessKind::Load, 0}, store_0{AccessKind::Store, 0, 7};
constexpr MemoryAccess add_0{AccessKind::FetchAndAdd, 0, 1};

MemoryParams params_with(const auto& change) {
  MemoryParams params;
  change(params);
  return params;
}

TEST(Confirmation, TheSecondOfTwoRequestsWaitsUntilTheFirstHasConfirmed) {
  constexpr Cycles pipelined = Trio::from_bank + Trio::occupancy;
  constexpr Cycles confirmed = 2 * Trio::from_bank + Trio::occupancy;
  for (const auto& [kind, cycles] : {std::pair{Confirmation::Never, pipelined},
                                     {Confirmation::OnTransfer, pipelined},
                                     {Confirmation::Always, confirmed}}) {
    Trio chip(params_with([confirmation = kind](auto& p) { p.confirmation = confirmation; }));
    Probe code(*chip.system.l1i[0], chip.wheel);
    code.load(0);
    chip.cores[1].start(load_0);
    EXPECT_EQ(chip.time_of(2, load_0), cycles) << index(kind);
  }
}

TEST(Confirmation, AWriteWaitsForThatOfTheWriteBeforeIt) {
  Trio chip(params_with([](auto& p) { p.confirmation = Confirmation::OnTransfer; }));
  chip.cores[0].store(0, 1);
  chip.cores[1].start(store_0);
  constexpr Cycles from_owner = Trio::from_bank + 1 + Trio::trip;
  EXPECT_EQ(chip.time_of(2, store_0), 2 * from_owner + Trio::occupancy);
}

TEST(HomeThatDoesNotForward, TakesTheLineBackAndThenServesIt) {
  Trio chip(params_with([](auto& p) { p.home_forwards = false; }));
  chip.cores[0].store(0, 5);
  EXPECT_EQ(chip.time_of(1, load_0), 2 * Trio::from_bank + 1 + Trio::occupancy);
  EXPECT_EQ(chip.cores[1].access.old_value, 5);
}

TEST(FarAtomic, TakesTheLineFromItsHoldersAndLeavesNoCopy) {
  Trio chip(params_with([](auto& p) {
    p.atomic_placement = AtomicPlacement::UniqueNear;
    p.far_atomic_cycles = 3;
  }));
  chip.cores[0].store(0, 5);
  EXPECT_EQ(chip.time_of(0, add_0), 0) << "its owner stays near";
  EXPECT_EQ(chip.time_of(1, add_0), 2 * Trio::from_bank + 1 + Trio::occupancy + 3);
  EXPECT_EQ(chip.time_of(1, add_0), Trio::from_bank + 3);
  EXPECT_EQ(chip.cores[1].access.old_value, 7);
  EXPECT_EQ(chip.system.l1d[1]->state_of(0), L1Cache::State::Invalid);
  EXPECT_EQ(chip.cores[1].lost, (std::vector<Address>{0, 0})) << "so that a spinner tries again";
}

TEST(FarAtomic, OnASharedCopyDependsOnThePlacement) {
  for (const auto& [kind, far] : {std::pair{AtomicPlacement::AllNear, 0},
                                  {AtomicPlacement::PresentNear, 1},
                                  {AtomicPlacement::UniqueNear, 2}}) {
    Trio chip(params_with([placement = kind](auto& p) { p.atomic_placement = placement; }));
    for (Probe& core : chip.cores) core.load(0);
    chip.cores[0].run(add_0);
    chip.cores[0].run({AccessKind::Swap, line_bytes, 1});
    EXPECT_EQ(chip.system.l1d[0]->stats().far_atomics, far) << index(kind);
  }
}

TEST(PrivateL2, ServesWhatTheL1HasDroppedAndDelaysEveryMissAndAnswer) {
  constexpr Cycles private_l2 = 8;
  Trio chip(params_with([](auto& p) {
    p.l1d = {1, 1, 1};
    p.private_l2 = {4, 4, private_l2};
  }));
  EXPECT_EQ(chip.time_of(0, store_0), private_l2 + Trio::from_memory);
  EXPECT_EQ(chip.time_of(0, load_0), 0);
  chip.cores[0].load(1024);
  EXPECT_EQ(chip.time_of(0, load_0), private_l2);
  EXPECT_EQ(chip.time_of(0, load_0), 0);
  EXPECT_EQ(chip.system.l1d[0]->stats().private_l2_hits, 1);
  EXPECT_EQ(chip.time_of(1, load_0), 2 * private_l2 + Trio::from_bank + 1 + Trio::trip);
}

TEST(Prefetcher, KeepsAheadOfAStreamUpToTheEndOfThePage) {
  Trio chip(params_with([](auto& p) { p.prefetch_lines = 2; }));
  for (Address line = 0; line < 65; ++line) chip.cores[0].load(line * line_bytes);
  EXPECT_EQ(chip.system.l1d[0]->stats().misses, 2);
  EXPECT_EQ(chip.system.l1d[0]->stats().prefetches, 63 + 2);
}

TEST(StoreBuffer, HidesStoresUntilItIsFullAndAFenceWaitsForThemAll) {
  Trio chip(params_with([](auto& p) { p.store_buffer_entries = 2; }));
  struct : CacheListener {
    void miss_served() override { served.push_back(wheel->now()); }
    void line_lost(Address /*line*/) override {}
    Wheel* wheel = nullptr;
    std::vector<Cycles> served;
  } core;
  core.wheel = &chip.wheel;
  chip.system.l1d[0]->set_listener(core);
  StoreBuffer buffer(*chip.system.l1d[0], core, chip.wheel, 2);

  MemoryAccess store = store_0;
  for (const bool goes_on : {true, true, false}) {
    store.address += line_bytes;
    EXPECT_EQ(buffer.start(store), goes_on);
  }
  chip.wheel.run(Trio::from_memory);
  MemoryAccess fence{AccessKind::Fence};
  EXPECT_FALSE(buffer.start(fence));
  chip.wheel.run();
  EXPECT_EQ(core.served, (std::vector{Trio::from_memory, 3 * Trio::from_memory}));
}

}  // namespace
}  // namespace subutai::models
