// The region of interest: what was counted between its two edges.

#include "platform/results/region.hpp"

#include "platform/results/sections.hpp"
#include "platform/results/summary.hpp"

namespace subutai::platform {
namespace {

/// A peak has no difference, so it is null.
template <class Group>
Json describe_growth(const Group& before, const Group& after, Clock clock) {
  Json json = Json::object();
  for (std::size_t position = 0; position < counters_of<Group>.size(); ++position) {
    const CounterInfo& counter = counters_of<Group>[position];
    const std::uint64_t growth = values_of(after)[position] - values_of(before)[position];
    json[counter.key] = counter.kind == CounterKind::Duration ? clock.to_ns(growth) : growth;
    if (counter.kind == CounterKind::Peak) json[counter.key] = nullptr;
  }
  return json;
}

Json describe_calls_between(const RegionMeter::Reading& begin, const RegionMeter::Reading& end,
                            Clock clock) {
  Json json;
  for (std::size_t number = 0; number < traces::op_count; ++number) {
    const auto op = static_cast<traces::Op>(number);
    if (!is_executed(op)) continue;
    const std::uint64_t count = end.operations[number].count - begin.operations[number].count;
    const auto cycles =
        static_cast<Cycles>(end.operations[number].cycles - begin.operations[number].cycles);
    json[keyword(op)] = {{"count", count}, {"mean_ns", rounded(share(clock.to_ns(cycles), count))}};
  }
  return json;
}

}  // namespace

RegionMeter::RegionMeter(guest::Guest& guest, const Wheel& wheel,
                         std::function<HardwareStats()> hardware)
    : guest_(guest), wheel_(wheel), hardware_(std::move(hardware)), begin_(read()) {
  guest.region().at_edge = [this](guest::Region::Edge edge) {
    (edge == guest::Region::Edge::Begin ? begin_ : end_) = read();
  };
}

RegionMeter::Reading RegionMeter::read() const {
  Reading reading;
  for (const guest::Process& process : guest_.processes()) {
    reading.instructions += process.workload().instructions();
    for (const guest::Process::Member& member : process.members()) {
      const auto accounts = process.thread_of(member).accounts_until(wheel_.now());
      std::ranges::transform(reading.accounts, accounts, reading.accounts.begin(), std::plus());
    }
  }
  for (std::size_t op = 0; op < traces::op_count; ++op) {
    const Histogram& calls = guest_.calls().operations[op];
    reading.operations[op] = {calls.count(), calls.sum()};
  }
  const HardwareStats chip = hardware_();
  reading.tiles = {.core = chip.total(&TileStats::core),
                   .l1d = chip.total(&TileStats::l1d),
                   .l1i = chip.total(&TileStats::l1i),
                   .l2 = chip.total(&TileStats::l2),
                   .memory = chip.total(&TileStats::memory),
                   .unit = chip.total(&TileStats::unit)};
  const noc::ClassStats packets = chip.mesh.of_program();
  add_counters<noc::PacketCounters>(reading.packets, packets);
  return reading;
}

std::uint64_t region_ns(const guest::Region& region, Cycles end, Clock clock) {
  return clock.to_ns(region.last_cycle(end)) - clock.to_ns(region.first_cycle());
}

Json describe_region(const FinishedRun& run) {
  const guest::Region& region = run.guest.region();
  if (!region.marked() || run.region_meter == nullptr) return nullptr;
  const Clock clock = run.config.clock;
  const RegionMeter::Reading& begin = run.region_meter->at_begin();
  const RegionMeter::Reading end = run.region_meter->at_end();
  Json json = {{"begin_ns", clock.to_ns(region.first_cycle())},
               {"end_ns", clock.to_ns(region.last_cycle(run.end))},
               {"instructions", end.instructions - begin.instructions}};
  for (std::size_t account = 0; account < time_accounts.size(); ++account)
    json[time_accounts[account].key] = clock.to_ns(end.accounts[account] - begin.accounts[account]);
  json["operations"] = describe_calls_between(begin, end, clock);
  json["cores"] = describe_growth(begin.tiles.core, end.tiles.core, clock);
  json["caches"] = {{"l1d", describe_growth(begin.tiles.l1d, end.tiles.l1d, clock)},
                    {"l1i", describe_growth(begin.tiles.l1i, end.tiles.l1i, clock)},
                    {"l2", describe_growth(begin.tiles.l2, end.tiles.l2, clock)},
                    {"memory", describe_growth(*begin.tiles.memory, *end.tiles.memory, clock)}};
  json["sync_units"] = {
      {"requests", end.tiles.unit->requests - begin.tiles.unit->requests},
      {"busy_ns", clock.to_ns(end.tiles.unit->busy_cycles - begin.tiles.unit->busy_cycles)}};
  json["noc"] = describe_growth(begin.packets, end.packets, clock);
  return json;
}

void warn_of_open_region(const FinishedRun& run, Json& warnings) {
  for (const guest::Process& process : run.guest.processes()) {
    if (!process.region().marked() || !process.region().left_open()) continue;
    warnings.push_back(
        fmt::format("{}: the region of interest has no end, so it lasts until the application ends",
                    application_name(process)));
  }
}

FieldTables document_region() {
  std::vector<std::string> calls;
  for (std::size_t number = 0; number < traces::op_count; ++number) {
    const auto op = static_cast<traces::Op>(number);
    if (is_executed(op)) calls.push_back("region.operations." + std::string(keyword(op)));
  }
  return {
      {"The region of interest",
       {"region"},
       "It lasts from the first `roi_begin` to the last `roi_end` of any application, and `region` "
       "is null without such marks. Its figures are what the whole chip counted in that time.",
       {{"begin_ns", "ns", "When it began"},
        {"end_ns", "ns", "When it ended"},
        {"instructions", "instructions", "What all programs executed in it"},
        {"compute_ns", "ns", "The sum over all [threads](#threads), like the next five"},
        {"memory_ns", "ns", "In memory accesses"},
        {"sync_ns", "ns", "In synchronization"},
        {"scheduler_ns", "ns", "Runnable but not running"},
        {"sleep_ns", "ns", "Asleep"},
        {"replay_stall_ns", "ns", "Held back by the replay"},
        {"sync_units.requests", "requests", "What all sync units served"},
        {"sync_units.busy_ns", "ns", "The time that they spent on that"}},
       "`region.cores`, `region.caches` and `region.noc` have the same counters as the whole run, "
       "except that a peak is null. A core that runs a program may be ahead of the chip by up to "
       "`core.quantum_cycles`, so the "
       "counts at each edge can be off by that much work for each core."},
      {"Calls in the region",
       std::move(calls),
       "A call counts if it returned inside the region.",
       {{"count", "calls", "The number of calls"}, {"mean_ns", "ns", "Their mean duration"}}}};
}

}  // namespace subutai::platform
