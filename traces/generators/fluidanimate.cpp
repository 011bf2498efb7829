#include <algorithm>
#include <array>

#include "traces/generators/models.hpp"
#include "traces/generators/script.hpp"

namespace subutai::traces::models {
namespace {

/// Each worker owns a slice of a grid, and locks a cell on a border for every update that it makes
/// there. Times are cycles, from a recording with 16 workers and 15,000 particles.
class Fluidanimate {
 public:
  explicit Fluidanimate(Script& script)
      : script_(script),
        workers_(Workers::of(script.threads())),
        particles_(script.parameter("particles")),
        cells_per_border_(
            std::max<std::uint64_t>(script.parameter("border_cells") / workers_.size, 1)) {}

  void write() {
    script_.create(workers_.first, workers_.end());
    for (std::uint32_t worker = 0; worker < workers_.size; ++worker) {
      script_.thread(workers_.first + worker);
      for (std::uint64_t frame = 0; frame < script_.parameter("frames"); ++frame) {
        for (const Phase phase : phases) run(phase, worker);
      }
    }
    script_.thread(0);
    script_.join(workers_.first, workers_.end());
  }

 private:
  /// Totals over all workers.
  struct Phase {
    std::uint64_t cycles, updates;
  };
  static constexpr std::uint64_t recorded_particles = 15'000;
  static constexpr std::array<Phase, 10> phases{{{5900, 0},
                                                 {311'000, 0},
                                                 {0, 7044},
                                                 {264'000, 0},
                                                 {0, 164'988},
                                                 {228'000, 0},
                                                 {0, 164'988},
                                                 {437'000, 0},
                                                 {284'000, 0},
                                                 {180'000, 0}}};
  static constexpr Distribution pair_cycles{
      {1, 10, 30, 50, 80, 220, 550, 1110, 2960, 19'100, 31'400, 41'000}};
  static constexpr Distribution update_cycles{
      {1, 9, 10, 20, 30, 80, 220, 501, 1040, 6680, 24'800, 31'000}};
  static constexpr std::uint64_t updates_per_visit = 32;

  void run(Phase phase, std::uint32_t worker) {
    script_.touch_data();
    script_.compute(script_.vary(share(phase.cycles, worker), 20));
    ObjectIndex visited = 0;
    for (std::uint64_t update = 0; update < share(phase.updates, worker); ++update) {
      // A pair of particles updates the cell being visited, then one near it.
      if (update % updates_per_visit == 0) visited = border_cell(worker);
      const ObjectIndex cell = update % 2 == 0 ? visited : border_cell(worker);
      script_.compute(pair_cycles);
      script_.critical_section(cell, update_cycles.draw(script_.random()));
    }
    script_.barrier_wait(phase_end_);
  }

  std::uint64_t share(std::uint64_t total, std::uint32_t worker) const {
    return (total * particles_ / recorded_particles + worker) / workers_.size;
  }

  /// The slices form a ring, so a worker shares one border with each of two neighbours.
  ObjectIndex border_cell(std::uint32_t worker) {
    const std::uint64_t cell =
        worker * cells_per_border_ + script_.random().below(2 * cells_per_border_);
    return script_.mutex(fmt::format("cell{}", cell % (workers_.size * cells_per_border_)));
  }

  Script& script_;
  Workers workers_;
  std::uint64_t particles_, cells_per_border_;
  ObjectIndex phase_end_ = script_.barrier("phase_end", workers_.size);
};

}  // namespace

Generator fluidanimate() {
  return {
      "fluidanimate", "Thousands of mutexes, each held very briefly, between barriers",
      with_data_parameters({
          {"frames", 2, 1, 100'000, "Time steps"},
          {"particles", 15'000, 1, 100'000'000, "Particles; each causes about 22 locks in a step"},
          {"border_cells", 7095, 1, 10'000'000, "Mutexes, shared out among the borders"},
      }),
      [](Script& script) { Fluidanimate(script).write(); }};
}

}  // namespace subutai::traces::models
