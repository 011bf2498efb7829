#include <algorithm>
#include <array>
#include <cmath>

#include "traces/generators/models.hpp"
#include "traces/generators/script.hpp"

namespace subutai::traces::models {
namespace {

/// A worker's median time is `fixed` plus its share of `divided`.
struct ClusteringPhase {
  std::uint64_t fixed, divided;
};

struct ClusteringTimes {
  std::uint64_t points;  ///< The times are for so many.
  std::uint64_t input_cycles, output_cycles;
  ClusteringPhase distances;
  std::array<ClusteringPhase, 8> bookkeeping;
  /// How a whole distance phase differs from the mean one, in 1/1000.
  Distribution level;
  /// How one worker differs from the median: in a distance phase, in square roots of the median.
  Distribution distance_spread, bookkeeping_spread;
  Distribution leader_distance_extra, leader_bookkeeping_extra;
  Distribution glue_cycles;
};

/// From the recordings with 16 and 64 threads.
constexpr ClusteringTimes recorded_streamcluster{
    .points = 8192,
    .input_cycles = 8'600'000,
    .output_cycles = 1'600'000,
    .distances = {2100, 961'000},
    .bookkeeping = {{{248, 4780},
                     {134, 700},
                     {153, 330},
                     {154, 1120},
                     {136, 600},
                     {306, 7330},
                     {137, 560},
                     {205, 11'130}}},
    .level = {{646, 713, 761, 829, 1140, 1510, 1630, 1750, 2220, 2650, 2800, 2820}},
    .distance_spread = {{-117, -27, -11, 0, 18, 70, 144, 209, 278, 339, 475, 571}},
    .bookkeeping_spread = {{-615, -70, -20, 0, 24, 141, 385, 716, 1310, 11'300, 23'200, 30'900}},
    .leader_distance_extra = {{-27'200, 8240, 14'200, 17'700, 23'300, 41'800, 60'000, 77'200,
                               100'000, 132'000, 191'000, 229'000}},
    .leader_bookkeeping_extra = {{-513, 90, 191, 371, 738, 1350, 1910, 2640, 3850, 19'500, 29'500,
                                  34'400}},
    .glue_cycles = glue_cycles};

/// The medians are from the suite's traces with 16 and 64 threads, and the spreads from the latter.
constexpr ClusteringTimes emitted_streamcluster{
    .points = 8192,
    .input_cycles = 54'400'000,
    .output_cycles = 11'900'000,
    .distances = {0, 7'800'000},
    .bookkeeping = {{{1085, 49'400},
                     {6, 0},
                     {520, 0},
                     {680, 0},
                     {465, 0},
                     {1210, 28'300},
                     {6, 0},
                     {1140, 43'900}}},
    .level = {{890, 944, 955, 980, 1040, 1080, 1100, 1110, 1130, 1130, 1130, 1130}},
    .distance_spread = {{-36, -12, -5, 0, 4, 13, 19, 23, 26, 28, 29, 30}},
    .bookkeeping_spread = {{-885, -428, -107, 0, 103, 414, 559, 1020, 6990, 8500, 9710, 10'000}},
    .leader_distance_extra = {{-9120, -4670, -1620, 1990, 2910, 3840, 4590, 5030, 5450, 6240, 6900,
                               7180}},
    .leader_bookkeeping_extra = {{-1200, -940, 42, 445, 1000, 6130, 11'900, 11'900, 11'900, 11'900,
                                  11'900, 11'900}},
    .glue_cycles = glue_cycles};

/// Workers meet at one barrier between very short phases. The first worker leads: it does the
/// serial part of each phase and opens the centres.
class Streamcluster {
 public:
  Streamcluster(Script& script, const ClusteringTimes& times)
      : script_(script),
        times_(times),
        workers_(Workers::of(script.threads())),
        points_(script.parameter("points")),
        centres_(script.parameter("centres")),
        candidates_(script.parameter("candidates")),
        levels_seed_(script.random().next()) {}

  void write() {
    script_.compute(scaled(times_.input_cycles));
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
    script_.compute(scaled(times_.output_cycles));
  }

 private:
  void open_centre(std::uint64_t centre) {
    if (leads_) compute_near(0, times_.leader_distance_extra.draw(script_.random()));
    script_.lock(centre_lock_);
    if (leads_) {
      script_.add(centres_open_, 1);
    } else {
      script_.wait(centre_opened_, centre_lock_, centres_open_, centre);
    }
    script_.compute(times_.glue_cycles);
    script_.unlock(centre_lock_);
    if (leads_) script_.broadcast(centre_opened_);
    measure_distances(false);
    keep_books(times_.bookkeeping[1]);
  }

  void try_candidate() {
    measure_distances(leads_);
    for (const ClusteringPhase phase : times_.bookkeeping) keep_books(phase);
  }

  void measure_distances(bool with_serial_part) {
    const std::int64_t median = median_of(times_.distances) * times_.level.draw(levels_) / 1000;
    const auto root = static_cast<std::int64_t>(std::sqrt(static_cast<double>(median)));
    script_.touch_data();
    compute_near(median, with_serial_part ? times_.leader_distance_extra.draw(script_.random())
                                          : times_.distance_spread.draw(script_.random()) * root);
    script_.barrier_wait(phase_end_);
  }

  void keep_books(ClusteringPhase phase) {
    const Distribution& spread =
        leads_ ? times_.leader_bookkeeping_extra : times_.bookkeeping_spread;
    compute_near(median_of(phase), spread.draw(script_.random()));
    script_.barrier_wait(phase_end_);
  }

  void compute_near(std::int64_t median, std::int64_t difference) {
    script_.compute(std::max(median + difference, median / 2));
  }

  std::int64_t median_of(ClusteringPhase phase) const {
    return static_cast<std::int64_t>(phase.fixed + scaled(phase.divided) / workers_.size);
  }
  std::uint64_t scaled(std::uint64_t cycles) const { return cycles * points_ / times_.points; }

  Script& script_;
  const ClusteringTimes& times_;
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

std::vector<Parameter> streamcluster_parameters(std::uint64_t candidates, std::uint64_t centres,
                                                std::uint64_t points, std::uint64_t access_bytes) {
  return with_data_parameters(
      {
          {"candidates", candidates, 0, 100'000'000,
           "Candidate centres tried, at nine barriers each"},
          {"centres", centres, 0, 100'000'000, "Centres opened at the start, by a broadcast each"},
          {"points", points, 1, 1'000'000'000, "Points, which set the work between barriers"},
      },
      access_bytes);
}

}  // namespace

Generator streamcluster() {
  return {"streamcluster", "Workers meet at one barrier between very short phases",
          streamcluster_parameters(1437, 34, recorded_streamcluster.points, 256),
          [](Script& script) { Streamcluster(script, recorded_streamcluster).write(); }};
}

Generator streamcluster_preset() {
  return {"streamcluster-suite",
          "The model of streamcluster, with the input and the times of the suite's traces",
          streamcluster_parameters(1437, 34, emitted_streamcluster.points, 0),
          [](Script& script) { Streamcluster(script, emitted_streamcluster).write(); }};
}

}  // namespace subutai::traces::models
