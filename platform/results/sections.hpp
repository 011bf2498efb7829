#pragma once

// The parts of a run's results. Every count is written, zeros too, so that scripts can rely on it.

#include "platform/results/results.hpp"

namespace subutai::platform {

/// Three decimals are all that a mean can claim.
double rounded(double value);
/// 0 if `whole` is.
double share(std::uint64_t part, std::uint64_t whole);
Json describe_latencies(const Histogram& cycles, Clock clock);

Json describe_applications(const FinishedRun& run);
Json describe_operations(const guest::CallStats& stats, Clock clock);
Json describe_objects(const FinishedRun& run, std::size_t max_objects);
Json describe_replay(const FinishedRun& run);
/// Adds what the traces warn of, and a line if the replay's own rules shaped the run.
void warn_about_replay(const FinishedRun& run, Json& warnings);
/// Adds a line to `warnings` for each cause that put a large share of the calls in software.
Json describe_fallbacks(const FinishedRun& run, Json& warnings);

/// Null unless the slowdowns were measured.
Json unfairness_of(const Json& applications);
Json describe_histograms(const guest::Histograms& histograms, Clock clock);
Json describe_scheduler(const FinishedRun& run);
Json describe_placement(const FinishedRun& run);
Json describe_neoconditions(const FinishedRun& run);
Json describe_marks(const FinishedRun& run);
Json describe_undelegated(const FinishedRun& run);
Json describe_servers(const FinishedRun& run);
Json describe_area(const Config& config);
Json describe_energy(const FinishedRun& run);

/// Adds a line to `warnings` for queues and caches that the program outgrew.
void warn_of_small_hardware(const FinishedRun& run, Json& warnings);
Json describe_sync_units(const FinishedRun& run);
Json describe_noc(const noc::MeshStats& stats, Cycles duration, Clock clock);
Json describe_caches(const HardwareStats& stats, Clock clock);

}  // namespace subutai::platform
