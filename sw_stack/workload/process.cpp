#include "sw_stack/workload/process.hpp"

#include "sim/errors.hpp"

namespace subutai::guest {

Process::Process(std::unique_ptr<Workload> workload, std::uint32_t number, Kernel& kernel,
                 const WorkloadParams& params, CallStats& calls, Region& chip_region)
    : number_(number),
      kernel_(kernel),
      params_(params),
      calls_(calls),
      region_(&chip_region),
      workload_(std::move(workload)) {}

void Process::link(Backends& backends, Pthreads& pthreads) {
  pthreads_ = &pthreads;
  futex_ = &backends.futex();
  objects_.emplace(backends);
}

Thread& Process::add_thread(std::uint32_t number, std::function<void(Thread&)> body) {
  // A sync unit's requester word has 22 bits for the thread, and half are for external models.
  constexpr std::size_t max_threads = 1'000'000;
  if (kernel_.thread_count() >= max_threads) {
    throw InputError("{}: the applications together have more than {} threads", workload_->source(),
                     max_threads);
  }
  std::optional<TileId> core;
  if (!params_.thread_cores.empty()) {
    for (const std::string& key : pin_keys(number_, number)) {
      if (!core && params_.thread_cores.contains(key)) core = params_.thread_cores.at(key);
    }
  }
  Thread& thread = kernel_.add_thread(number_, core, std::move(body));
  members_.push_back({thread.identity(), number});
  if (Observer* observer = kernel_.observer())
    observer->thread_added(thread.identity(), number_, number);
  return thread;
}

std::uint32_t Process::number_of(ThreadId identity) const {
  return std::ranges::lower_bound(members_, identity, {}, &Member::identity)->number;
}

std::array<std::string, 2> Process::pin_keys(std::size_t application, std::uint32_t thread) {
  return {fmt::format("{}:{}", application, thread), fmt::format("{}", thread)};
}

}  // namespace subutai::guest
