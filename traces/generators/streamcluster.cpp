#include <algorithm>
#include <array>
#include <cmath>

#include "traces/generators/models.hpp"
#include "traces/generators/script.hpp"

namespace subutai::traces::models {
namespace {

/// Workers meet at one barrier between very short phases. The first worker leads: it does the
/// serial part of each phase and opens the centres. Times are cycles, from the recordings with 16
/// and 64 threads.
class Streamcluster {
 public:
  explicit Streamcluster(Script& script)
      : script_(script),
        workers_(Workers::of(script.threads())),
        points_(script.parameter("points")),
        centres_(script.parameter("centres")),
        candidates_(script.parameter("candidates")),
        levels_seed_(script.random().next()) {}

  void write() {
    script_.compute(scaled(input_cycles));
    script_.create(workers_.first, workers_.end());
    for (ThreadNumber worker = workers_.first; worker < workers_.end(); ++worker) {
      script_.thread(worker);
      leads_ = worker == workers_.first;
      levels_ = Random(levels_seed_);
      for (std::uint64_t centre = 1; centre <= centres_; ++centre) open_centre(centre);
      for (std::uint64_t candidate = 0; candidate < candidates_; ++candidate) try_candidate();
    }
    script_.thread(0);
    script_.join(workers_.first, workers_.end());
    script_.compute(scaled(output_cycles));
  }

 private:
  /// A worker's median time is `fixed` plus its share of `divided`.
  struct Phase {
    std::uint64_t fixed, divided;
  };
  static constexpr std::uint64_t recorded_points = 8192;
  static constexpr std::uint64_t input_cycles = 8'600'000;
  static constexpr std::uint64_t output_cycles = 1'600'000;
  static constexpr Phase distances{2100, 961'000};
  static constexpr std::array<Phase, 8> bookkeeping{{{248, 4780},
                                                     {134, 700},
                                                     {153, 330},
                                                     {154, 1120},
                                                     {136, 600},
                                                     {306, 7330},
                                                     {137, 560},
                                                     {205, 11'130}}};
  /// How a whole distance phase differs from the mean one, in 1/1000.
  static constexpr Distribution level{
      {646, 713, 761, 829, 1140, 1510, 1630, 1750, 2220, 2650, 2800, 2820}};
  /// How one worker differs from the median: in a distance phase, in square roots of the median.
  static constexpr Distribution distance_spread{
      {-117, -27, -11, 0, 18, 70, 144, 209, 278, 339, 475, 571}};
  static constexpr Distribution bookkeeping_spread{
      {-615, -70, -20, 0, 24, 141, 385, 716, 1310, 11'300, 23'200, 30'900}};
  static constexpr Distribution leader_distance_extra{{-27'200, 8240, 14'200, 17'700, 23'300,
                                                       41'800, 60'000, 77'200, 100'000, 132'000,
                                                       191'000, 229'000}};
  static constexpr Distribution leader_bookkeeping_extra{
      {-513, 90, 191, 371, 738, 1350, 1910, 2640, 3850, 19'500, 29'500, 34'400}};

  void open_centre(std::uint64_t centre) {
    if (leads_) compute_near(0, leader_distance_extra.draw(script_.random()));
    script_.lock(centre_lock_);
    if (leads_) {
      script_.add(centres_open_, 1);
    } else {
      script_.wait(centre_opened_, centre_lock_, centres_open_, centre);
    }
    script_.compute(glue_cycles);
    script_.unlock(centre_lock_);
    if (leads_) script_.broadcast(centre_opened_);
    measure_distances(false);
    keep_books(bookkeeping[1]);
  }

  void try_candidate() {
    measure_distances(leads_);
    for (const Phase phase : bookkeeping) keep_books(phase);
  }

  void measure_distances(bool with_serial_part) {
    const std::int64_t median = median_of(distances) * level.draw(levels_) / 1000;
    const auto root = static_cast<std::int64_t>(std::sqrt(static_cast<double>(median)));
    script_.touch_data();
    compute_near(median, with_serial_part ? leader_distance_extra.draw(script_.random())
                                          : distance_spread.draw(script_.random()) * root);
    script_.barrier_wait(phase_end_);
  }

  void keep_books(Phase phase) {
    const Distribution& spread = leads_ ? leader_bookkeeping_extra : bookkeeping_spread;
    compute_near(median_of(phase), spread.draw(script_.random()));
    script_.barrier_wait(phase_end_);
  }

  void compute_near(std::int64_t median, std::int64_t difference) {
    script_.compute(std::max(median + difference, median / 2));
  }

  std::int64_t median_of(Phase phase) const {
    return static_cast<std::int64_t>(phase.fixed + scaled(phase.divided) / workers_.size);
  }
  std::uint64_t scaled(std::uint64_t cycles) const { return cycles * points_ / recorded_points; }

  Script& script_;
  Workers workers_;
  std::uint64_t points_, centres_, candidates_;
  std::uint64_t levels_seed_;
  // Starts from the same seed for each worker, so that all see the same level in a phase.
  Random levels_{0};
  bool leads_ = false;
  ObjectIndex phase_end_ = script_.barrier("phase_end", workers_.size);
  ObjectIndex centre_lock_ = script_.mutex("centre_lock");
  ObjectIndex centre_opened_ = script_.condition("centre_opened");
  ObjectIndex centres_open_ = script_.variable("centres_open");
};

}  // namespace

Generator streamcluster() {
  return {
      "streamcluster", "Workers meet at one barrier between very short phases",
      with_data_parameters({
          {"candidates", 1437, 0, 100'000'000, "Candidate centres tried, at nine barriers each"},
          {"centres", 34, 0, 100'000'000, "Centres opened at the start, by a broadcast each"},
          {"points", 8192, 1, 1'000'000'000, "Points, which set the work between barriers"},
      }),
      [](Script& script) { Streamcluster(script).write(); }};
}

}  // namespace subutai::traces::models
