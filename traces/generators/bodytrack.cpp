#include "traces/generators/list_scheduler.hpp"
#include "traces/generators/models.hpp"
#include "traces/generators/script.hpp"

namespace subutai::traces::models {
namespace {

/// Those of the particles are for 2,000 of them.
struct TrackingTimes {
  std::uint64_t startup_cycles, load_cycles, first_particles_cycles, resample_cycles;
  std::uint64_t output_cycles, dispatch_cycles;
  Distribution setup_cycles, filter_cycles, weigh_cycles, scatter_cycles, glue_cycles;
};

/// From the recordings with 16 and 64 threads.
constexpr TrackingTimes recorded_bodytrack{
    .startup_cycles = 600'000,
    .load_cycles = 5'900'000,
    .first_particles_cycles = 3'250'000,
    .resample_cycles = 550'000,
    .output_cycles = 16'000'000,
    .dispatch_cycles = 5000,
    .setup_cycles = {{320, 360, 1120, 30'800, 38'900, 162'000, 169'000, 170'000, 170'000, 170'000,
                      170'000, 170'000}},
    .filter_cycles = {{8650, 33'700, 34'000, 34'400, 39'000, 41'000, 55'700, 61'400, 64'500, 66'500,
                       75'000, 79'200}},
    .weigh_cycles = {{52'000, 69'300, 70'100, 70'700, 71'300, 86'300, 94'300, 113'000, 136'000,
                      155'000, 189'000, 222'000}},
    .scatter_cycles = {{17'600, 33'300, 34'400, 35'300, 36'000, 37'700, 39'000, 40'100, 41'700,
                        43'300, 44'600, 45'000}},
    .glue_cycles = glue_cycles};

/// From the suite's trace with 64 threads.
constexpr TrackingTimes emitted_bodytrack{
    .startup_cycles = 6'300'000,
    .load_cycles = 53'300'000,
    .first_particles_cycles = 16'000'000,
    .resample_cycles = 4'460'000,
    .output_cycles = 142'000'000,
    .dispatch_cycles = 3800,
    .setup_cycles = {{0, 0, 0, 0, 0, 116'000, 122'000, 122'000, 122'000, 122'000, 122'000,
                      122'000}},
    .filter_cycles = {{85'900, 224'000, 238'000, 328'000, 332'000, 337'000, 339'000, 556'000,
                       1'360'000, 1'360'000, 1'360'000, 1'360'000}},
    .weigh_cycles = {{778'000, 938'000, 953'000, 963'000, 971'000, 992'000, 1'040'000, 1'080'000,
                      1'100'000, 1'110'000, 1'120'000, 1'120'000}},
    .scatter_cycles = {{53'000, 190'000, 194'000, 198'000, 201'000, 204'000, 207'000, 208'000,
                        210'000, 210'000, 210'000, 210'000}},
    .glue_cycles = {{18, 20, 46, 220, 289, 407, 748, 925, 990, 1130, 1340, 1340}}};

/// A master hands out commands; workers take each command's tasks by ticket.
class Bodytrack {
 public:
  Bodytrack(Script& script, const TrackingTimes& times)
      : script_(script),
        times_(times),
        workers_(Workers::of(script.threads() - (script.threads() > 2 ? 1 : 0))),
        loader_(script.threads() > 2 ? script.threads() - 1 : 0) {}

  void write() {
    script_.compute(times_.startup_cycles);
    script_.create(1, script_.threads());
    for (std::uint64_t frame = 0; frame < script_.parameter("frames"); ++frame) {
      load_images(frame);
      track(frame);
    }
    start_command();  // To quit.
    finish_command();
    script_.join(1, script_.threads());
  }

 private:
  static constexpr int filters_per_frame = 12;
  static constexpr int tasks_per_filter = 60;
  static constexpr int annealing_layers = 5;

  struct Job {
    ObjectIndex tickets, acknowledged;
  };

  void load_images(std::uint64_t frame) {
    script_.thread(loader_);
    script_.compute(script_.vary(times_.load_cycles, 10));
    script_.lock(images_);
    script_.add(frames_loaded_, 1);
    script_.unlock(images_);
    script_.signal(image_ready_);
    script_.thread(0);
    script_.lock(images_);
    script_.wait(image_ready_, images_, frames_loaded_, frame + 1);
    script_.unlock(images_);
  }

  void track(std::uint64_t frame) {
    const std::uint64_t particles = script_.parameter("particles");
    const auto weigh = [&] {
      run_command(particle_job_, (particles + 3) / 4, times_.weigh_cycles, 0);
    };
    for (int filter = 0; filter < filters_per_frame; ++filter) {
      run_command(filter_job_, tasks_per_filter, times_.filter_cycles,
                  times_.setup_cycles.draw(script_.random()));
    }
    if (frame == 0) {
      script_.compute(times_.first_particles_cycles * particles / 2000);
      weigh();
    }
    for (int layer = 0; layer < annealing_layers; ++layer) {
      script_.compute(script_.vary(times_.resample_cycles * particles / 2000, 10));
      run_command(particle_job_, (particles + 31) / 32, times_.scatter_cycles, 0);
      weigh();
    }
    script_.compute(script_.vary(times_.output_cycles, 10));
  }

  /// Like the other steps, this expects the master to be the current thread and leaves it so.
  void run_command(Job job, std::uint64_t tasks, const Distribution& task_cycles,
                   std::uint64_t setup) {
    start_command();
    script_.thread(any_worker());
    script_.compute(setup);
    take_ticket(job);
    ListScheduler scheduler;
    for (ThreadNumber worker = workers_.first; worker < workers_.end(); ++worker) {
      script_.thread(worker);
      script_.barrier_wait(job.acknowledged);
      take_ticket(job);
      scheduler.add_worker();
    }
    for (std::uint64_t task = 0; task < tasks; ++task) {
      const std::uint64_t cycles = task_cycles.draw(script_.random());
      script_.thread(workers_.first + scheduler.assign(cycles));
      script_.touch_data();
      script_.compute(cycles);
      take_ticket(job);
    }
    finish_command();
  }

  void start_command() {
    ++commands_;
    script_.compute(script_.vary(times_.dispatch_cycles, 50));
    script_.lock(dispatch_);
    script_.add(commands_given_, 1);
    script_.broadcast(command_ready_);
    script_.unlock(dispatch_);
    for (ThreadNumber worker = workers_.first; worker < workers_.end(); ++worker) {
      script_.thread(worker);
      if (commands_ == 1) script_.critical_section(dispatch_, 0);  // It takes its number.
      script_.compute(times_.glue_cycles);
      script_.lock(dispatch_);
      script_.wait(command_ready_, dispatch_, commands_given_, commands_);
      script_.compute(times_.glue_cycles);
      script_.unlock(dispatch_);
    }
  }

  void finish_command() {
    const ThreadNumber resetter = any_worker();
    for (ThreadNumber worker = workers_.first; worker < workers_.end(); ++worker) {
      script_.thread(worker);
      script_.compute(times_.glue_cycles);
      script_.barrier_wait(work_done_);
      if (worker == resetter) script_.critical_section(dispatch_, 0);
      script_.compute(times_.glue_cycles);
      if (worker != 0) script_.barrier_wait(pool_ready_);
    }
    script_.thread(0);
    script_.barrier_wait(pool_ready_);
  }

  void take_ticket(Job job) {
    script_.critical_section(job.tickets, times_.glue_cycles.draw(script_.random()));
  }

  ThreadNumber any_worker() {
    return workers_.first + static_cast<ThreadNumber>(script_.random().below(workers_.size));
  }

  Script& script_;
  const TrackingTimes& times_;
  Workers workers_;
  ThreadNumber loader_;
  std::uint64_t commands_ = 0;
  ObjectIndex work_done_ = script_.barrier("work_done", workers_.size);
  ObjectIndex pool_ready_ = script_.barrier("pool_ready", workers_.end());
  ObjectIndex dispatch_ = script_.mutex("dispatch");
  ObjectIndex command_ready_ = script_.condition("command_ready");
  ObjectIndex commands_given_ = script_.variable("commands_given");
  ObjectIndex images_ = script_.mutex("images");
  ObjectIndex image_ready_ = script_.condition("image_ready");
  ObjectIndex frames_loaded_ = script_.variable("frames_loaded");
  Job filter_job_{script_.mutex("filter_tickets"), script_.barrier("filter_start", workers_.size)};
  Job particle_job_{script_.mutex("particle_tickets"),
                    script_.barrier("particle_start", workers_.size)};
};

std::vector<Parameter> bodytrack_parameters(std::uint64_t frames, std::uint64_t particles,
                                            std::uint64_t access_bytes) {
  return with_data_parameters(
      {
          {"frames", frames, 1, 100'000, "Video frames"},
          {"particles", particles, 1, 10'000'000, "Particles; a task weighs 4 or scatters 32"},
      },
      access_bytes);
}

}  // namespace

Generator bodytrack() {
  return {"bodytrack",
          "A master broadcasts commands; workers take tickets under a mutex between barriers",
          bodytrack_parameters(2, 2000, 256),
          [](Script& script) { Bodytrack(script, recorded_bodytrack).write(); }};
}

Generator bodytrack_preset() {
  return {"bodytrack-suite",
          "The model of bodytrack, with the input and the times of the suite's traces",
          bodytrack_parameters(1, 1000, 0),
          [](Script& script) { Bodytrack(script, emitted_bodytrack).write(); }};
}

}  // namespace subutai::traces::models
