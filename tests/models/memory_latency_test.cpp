#include <gmock/gmock.h>

#include <fstream>

#include "tests/models/memory_system.hpp"
#include "tests/models/mesh_network.hpp"

namespace subutai::models {
namespace {

/// The formulas of docs/model/hardware.md, for the default chip.
namespace formula {

constexpr Cycles l1 = 1;
constexpr Cycles l2 = 10;
constexpr Cycles occupancy = 2;
constexpr Cycles memory = 100;

Cycles hops(int from, int to) { return std::abs(from % 8 - to % 8) + std::abs(from / 8 - to / 8); }
Cycles control(int from, int to) { return from == to ? 0 : 3 * hops(from, to) + 7; }
Cycles data(int from, int to) { return from == to ? 0 : 3 * hops(from, to) + 22; }

/// The mesh time of tile 0's invalidating tiles 1 to `sharers`.
Cycles invalidation(int sharers) {
  std::vector<Cycles> alone;
  for (int tile = 1; tile <= sharers; ++tile)
    alone.push_back(3 * (tile - 1) + 2 * control(0, tile));
  std::ranges::sort(alone);
  Cycles last = 0;
  for (const Cycles arrival : alone) last = std::max(arrival, last + 3);
  return last;
}

}  // namespace formula

/// Measures tile 0's accesses on an idle default chip, each on a line of its own.
class MemoryLatency : public testing::Test {
 protected:
  MemoryLatency() {
    for (L1Cache* cache : system_.l1d) cores_.emplace_back(*cache, wheel_);
    for (L1Cache* cache : system_.l1i) fetches_.emplace_back(*cache, wheel_);
    MeshNetwork::elaborate();
  }

  void l1_hit() {
    const Address line = fresh_line(9);
    cores_[0].load(line);
    measure("l1_hit", {.address = line}, 0, 0);
  }

  void l2_hit(int home) {
    const Address line = fresh_line(home);
    fetches_[home].load(line);
    measure(fmt::format("l2_hit_{}_hops", formula::hops(0, home)), {.address = line}, formula::l2,
            formula::control(0, home) + formula::data(home, 0));
  }

  void dirty_line(AccessKind kind, int home, int owner) {
    const Address line = fresh_line(home);
    cores_[owner].store(line, 1);
    measure(fmt::format("dirty_{}_home_{}_owner_{}", kind == AccessKind::Load ? "read" : "write",
                        home, owner),
            {kind, line}, formula::l2 + formula::l1,
            formula::control(0, home) + formula::control(home, owner) + formula::data(owner, 0));
  }

  void invalidation(int sharers) {
    const Address line = fresh_line(0);
    for (int tile = 0; tile <= sharers; ++tile) cores_[tile].load(line);
    measure(fmt::format("invalidate_{}_sharers", sharers), {AccessKind::Store, line},
            formula::l2 + formula::l1, formula::invalidation(sharers));
  }

  void memory_access(int home) {
    const int controller = std::array{4, 24, 39, 59}[home % 4];
    measure(fmt::format("memory_home_{}_controller_{}", home, controller),
            {.address = fresh_line(home)}, 2 * formula::l2 + formula::occupancy + formula::memory,
            formula::control(0, home) + formula::control(home, controller) +
                formula::data(controller, home) + formula::data(home, 0));
  }

  std::vector<std::string> measured_rows{"scenario,latency_cycles,mesh_cycles"};
  std::vector<std::string> formula_rows = measured_rows;

 private:
  Address fresh_line(int home) { return (64 * lines_used_++ + home) * line_bytes; }

  void measure(const std::string& scenario, const MemoryAccess& access, Cycles service_cycles,
               Cycles mesh_cycles) {
    wheel_.advance_to(wheel_.now() + 100);  // Lets the bank and the links fall idle.
    Probe& core = cores_[0];
    core.run(access);
    measured_rows.push_back(fmt::format(
        "{},{},{}", scenario, core.miss_cycles + params_.l1d.hit_cycles, core.access.mesh_cycles));
    formula_rows.push_back(
        fmt::format("{},{},{}", scenario, formula::l1 + service_cycles + mesh_cycles, mesh_cycles));
  }

  Wheel wheel_;
  MemoryParams params_{.controller_tiles = default_controller_tiles(8, 8)};
  MeshNetwork network_{wheel_, {}};
  MemorySystem system_{network_, params_, 64};
  std::deque<Probe> cores_;
  std::deque<Probe> fetches_;
  Address lines_used_ = 0;
};

std::vector<std::string> golden_latency_rows() {
  std::ifstream file(SUBUTAI_SOURCE_DIR "/tests/golden/memory_latency.csv");
  std::vector<std::string> rows;
  for (std::string row; std::getline(file, row);) rows.push_back(row);
  return rows;
}

void expect_same_rows(std::string_view source, const std::vector<std::string>& expected,
                      const std::vector<std::string>& measured) {
  std::string difference;
  for (std::size_t row = 0; row < std::max(expected.size(), measured.size()); ++row) {
    const std::string wanted = row < expected.size() ? expected[row] : "(no row)";
    const std::string found = row < measured.size() ? measured[row] : "(no row)";
    if (wanted != found) difference += fmt::format("-{}\n+{}\n", wanted, found);
  }
  EXPECT_TRUE(difference.empty()) << fmt::format("--- {}\n+++ measured\n {}\n{}", source,
                                                 measured.front(), difference);
}

TEST_F(MemoryLatency, MatchesTheFormulasAndTheGoldenTable) {
  l1_hit();
  for (const int home : {0, 1, 2, 3, 4, 5, 6, 7, 15, 23, 31, 39, 47, 55, 63}) l2_hit(home);
  for (const AccessKind kind : {AccessKind::Load, AccessKind::Store}) {
    for (const auto& [home, owner] : {std::pair{0, 1}, {1, 1}, {1, 8}, {27, 63}, {63, 7}}) {
      dirty_line(kind, home, owner);
    }
  }
  for (int sharers = 1; sharers <= 63; ++sharers) invalidation(sharers);
  for (const int home : {0, 4, 9, 18, 27, 63}) memory_access(home);

  expect_same_rows("the formulas of docs/model/hardware.md", formula_rows, measured_rows);
  expect_same_rows("tests/golden/memory_latency.csv", golden_latency_rows(), measured_rows);
}

}  // namespace
}  // namespace subutai::models
