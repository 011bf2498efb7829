#include <algorithm>
#include <vector>

#include "traces/generators/list_scheduler.hpp"
#include "traces/generators/models.hpp"
#include "traces/generators/script.hpp"

namespace subutai::traces::models {
namespace {

/// Fork and join through two conditions and a mutex; a task queue per thread, with stealing.
/// No recording stands behind it: the numbers of tasks and probes are calibrated to the thesis's
/// lock counts, and the spread of the times is a guess. The default times are calibrated to its run
/// with 16 threads, in which a worker computes for 104 s and the main thread for 125 s.
class Facesim {
 public:
  explicit Facesim(Script& script)
      : script_(script),
        threads_(script.threads()),
        tasks_(script.parameter("tasks")),
        task_cycles_(script.parameter("parallel_cycles") / (tasks_ * threads_)),
        idle_probes_(std::clamp(threads_ / 8, 2U, 5U) - 2) {
    for (ThreadNumber thread = 0; thread < threads_; ++thread) {
      queues_.push_back(script_.mutex(fmt::format("queue{}", thread)));
    }
  }

  void write() {
    const std::uint64_t regions = script_.parameter("regions");
    script_.create(1, threads_);
    for (ThreadNumber worker = 1; worker < threads_; ++worker) {
      script_.thread(worker);
      script_.lock(pool_);
    }
    for (std::uint64_t region = 1; region <= regions; ++region) {
      fork(region);
      run_tasks();
      join(region);
    }
    for (ThreadNumber worker = 1; worker < threads_; ++worker) {
      script_.thread(worker);
      script_.unlock(pool_);
    }
    script_.thread(0);
    script_.join(1, threads_);
  }

 private:
  void fork(std::uint64_t region) {
    script_.thread(0);
    script_.compute(script_.vary(script_.parameter("serial_cycles"), 50));
    script_.lock(pool_);
    script_.add(regions_started_, 1);
    script_.broadcast(work_ready_);
    script_.unlock(pool_);
    for (ThreadNumber worker = 1; worker < threads_; ++worker) {
      script_.thread(worker);
      script_.wait(work_ready_, pool_, regions_started_, region);
      script_.unlock(pool_);
    }
  }

  /// A thread whose queue is empty takes from the next queue that is not.
  void run_tasks() {
    std::vector<std::uint64_t> queued(threads_, tasks_);
    ListScheduler scheduler;
    for (ThreadNumber thread = 0; thread < threads_; ++thread) scheduler.add_worker();
    for (std::uint64_t task = 0; task < tasks_ * threads_; ++task) {
      const std::uint64_t cycles = script_.vary(task_cycles_, 50);
      const ThreadNumber thread = scheduler.assign(cycles);
      ThreadNumber owner = thread;
      while (queued[owner] == 0) owner = (owner + 1) % threads_;
      --queued[owner];
      script_.thread(thread);
      visit_queue(owner);
      script_.touch_data();
      script_.compute(cycles);
    }
  }

  /// A worker keeps the pool's mutex from its report until it waits for the next region.
  void join(std::uint64_t region) {
    for (ThreadNumber thread = 0; thread < threads_; ++thread) {
      script_.thread(thread);
      for (std::uint32_t probe = 1; probe <= idle_probes_; ++probe) {
        visit_queue((thread + probe) % threads_);
      }
      script_.lock(pool_);
      if (thread == 0) {
        script_.wait(work_done_, pool_, reports_, region * (threads_ - 1));
        script_.unlock(pool_);
      } else {
        script_.add(reports_, 1);
        // Every worker signals, since a trace cannot know which one will be the last.
        script_.signal(work_done_);
      }
    }
  }

  void visit_queue(ThreadNumber owner) {
    script_.critical_section(queues_[owner], glue_cycles.draw(script_.random()));
  }

  Script& script_;
  std::uint32_t threads_;
  std::uint64_t tasks_, task_cycles_;
  std::uint32_t idle_probes_;  // Other queues that a thread finds empty before it gives up.
  std::vector<ObjectIndex> queues_;
  ObjectIndex pool_ = script_.mutex("pool");
  ObjectIndex work_ready_ = script_.condition("work_ready");
  ObjectIndex work_done_ = script_.condition("work_done");
  ObjectIndex regions_started_ = script_.variable("regions_started");
  ObjectIndex reports_ = script_.variable("reports");
};

}  // namespace

Generator facesim() {
  return {"facesim", "Fork and join through conditions; a task queue per thread, with stealing",
          with_data_parameters({
              {"regions", 1100, 1, 10'000'000, "Parallel regions"},
              {"tasks", 2, 1, 10'000, "Tasks in each thread's queue at a region's start"},
              {"parallel_cycles", 1'513'000'000, 0, 1'000'000'000'000,
               "A region's work, over all threads"},
              {"serial_cycles", 19'000'000, 0, 1'000'000'000'000,
               "The main thread's work before a region"},
          }),
          [](Script& script) { Facesim(script).write(); }};
}

}  // namespace subutai::traces::models
