#include <algorithm>
#include <array>
#include <vector>

#include "traces/generators/models.hpp"
#include "traces/generators/script.hpp"

namespace subutai::traces::models {
namespace {

/// Six steps joined by bounded queues: one thread loads, one writes, and the rest share the four
/// steps between. Times are cycles, from the recording with 64 threads.
class Ferret {
 public:
  explicit Ferret(Script& script)
      : script_(script),
        queries_(script.parameter("queries")),
        stages_(std::min<std::uint32_t>(script.threads(), steps.size())) {}

  void write() {
    for (std::uint32_t stage = 0; stage + 1 < stages_; ++stage) {
      const std::string_view name = steps[first_step(stage + 1)].name;
      queues_.push_back({script_.mutex(fmt::format("{}_queue", name)),
                         {script_.condition(fmt::format("{}_not_empty", name)),
                          script_.variable(fmt::format("{}_items", name))},
                         {script_.condition(fmt::format("{}_not_full", name)),
                          script_.variable(fmt::format("{}_slots", name))}});
      script_.add(queues_.back().slots.count,
                  static_cast<std::int64_t>(script_.parameter("queue_slots")));
    }
    script_.create(1, script_.threads());
    ThreadNumber thread = 0;
    for (std::uint32_t stage = 0; stage < stages_; ++stage) {
      const std::uint32_t team = threads_in(stage);
      for (std::uint32_t member = 0; member < team; ++member) {
        script_.thread(thread++);
        for (std::uint64_t query = member; query < queries_; query += team) process(stage);
      }
    }
    script_.thread(0);
    script_.join(1, script_.threads());
  }

 private:
  struct Step {
    std::string_view name;
    Distribution cycles;
  };
  static constexpr std::array<Step, 6> steps{{
      {"load",
       {{78'800, 989'000, 1'000'000, 1'030'000, 1'060'000, 1'130'000, 1'170'000, 1'210'000,
         1'220'000, 1'220'000, 1'220'000, 1'220'000}}},
      {"segment",
       {{2'230'000, 2'450'000, 2'750'000, 2'920'000, 3'380'000, 3'600'000, 3'680'000, 4'390'000,
         5'190'000, 5'420'000, 5'500'000, 5'520'000}}},
      {"extract",
       {{330'000, 336'000, 340'000, 352'000, 365'000, 412'000, 481'000, 485'000, 488'000, 489'000,
         489'000, 489'000}}},
      {"index",
       {{221'000, 253'000, 428'000, 513'000, 603'000, 779'000, 805'000, 825'000, 830'000, 831'000,
         832'000, 832'000}}},
      {"rank",
       {{486'000, 500'000, 1'910'000, 2'170'000, 2'410'000, 4'080'000, 4'160'000, 4'250'000,
         4'290'000, 4'300'000, 4'310'000, 4'310'000}}},
      {"output",
       {{8140, 9430, 20'400, 22'000, 23'000, 27'700, 58'500, 62'700, 63'100, 63'200, 63'300,
         63'300}}},
  }};

  struct Resource {
    ObjectIndex available, count;
  };
  struct Queue {
    ObjectIndex mutex;
    Resource items, slots;
  };

  /// With fewer than six threads, a stage does several steps.
  std::size_t first_step(std::uint32_t stage) const { return stage * steps.size() / stages_; }

  std::uint32_t threads_in(std::uint32_t stage) const {
    if (stages_ < steps.size() || stage == 0 || stage + 1 == stages_) return 1;
    return (script_.threads() - 2 + 4 - stage) / 4;
  }

  void process(std::uint32_t stage) {
    if (stage > 0) {
      const Queue& input = queues_[stage - 1];
      exchange(input.mutex, input.items, input.slots);
    }
    for (std::size_t step = first_step(stage); step < first_step(stage + 1); ++step) {
      script_.touch_data();
      script_.compute(steps[step].cycles);
    }
    if (stage + 1 < stages_) {
      const Queue& output = queues_[stage];
      exchange(output.mutex, output.slots, output.items);
    }
  }

  /// Taking from a queue turns an item into a free slot, and putting does the reverse.
  void exchange(ObjectIndex mutex, Resource taken, Resource given) {
    script_.lock(mutex);
    script_.wait(taken.available, mutex, taken.count, 1);
    script_.touch_guarded(mutex);
    script_.compute(glue_cycles);
    script_.add(taken.count, -1);
    script_.add(given.count, 1);
    script_.signal(given.available);
    script_.unlock(mutex);
  }

  Script& script_;
  std::uint64_t queries_;
  std::uint32_t stages_;
  std::vector<Queue> queues_;
};

}  // namespace

Generator ferret() {
  return {"ferret", "A six-stage pipeline with bounded queues",
          with_data_parameters({
              {"queries", 64, 1, 100'000'000, "Items that pass through the pipeline"},
              {"queue_slots", 20, 1, 1'000'000, "Capacity of each queue"},
          }),
          [](Script& script) { Ferret(script).write(); }};
}

}  // namespace subutai::traces::models
