// Three threads on the real kernel, driver, back end and state machine, under every order in which
// the mesh may deliver their packets. Memory is flat and software is instant, so that order is all
// that varies; a thread at a `read` waits for its turn among the packets. The shim's ledger throws
// if there are two owners.

#include <gmock/gmock.h>

#include <deque>
#include <map>

#include "platform/replays.hpp"
#include "sw_stack/guest.hpp"
#include "sync_unit/sync_unit.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

/// Packets from one tile to another stay in order; all others may overtake.
using Channels = std::map<std::pair<TileId, TileId>, std::deque<noc::Packet>>;

class HoldingPort final : public noc::Port {
 public:
  HoldingPort(noc::Node node, Channels& channels) : Port(node), channels_(channels) {}

 private:
  noc::Packet& allocate() override { return draft_; }
  void submit(noc::Packet& packet, Cycles /*delay*/) override {
    channels_[{packet.source.tile, packet.destination.tile}].push_back(packet);
  }

  Channels& channels_;
  noc::Packet draft_;
};

struct FlatMemory {
  std::map<Address, models::Word> words;
  std::vector<models::Core*> cores;
  std::vector<models::Core*> held;  ///< At the trace's `read 0`.
};

class FlatCache final : public models::CachePort {
 public:
  FlatCache(FlatMemory& memory, models::Core& core) : memory_(memory), core_(core) {}

  bool start(models::MemoryAccess& access) override {
    using enum models::AccessKind;
    if (access.address == guest::Heap::application_base(0)) {
      memory_.held.push_back(&core_);
      return false;
    }
    models::Word& word = memory_.words[access.address];
    access.old_value = word;
    if (access.kind == FetchAndAdd) word += access.operand;
    if (access.kind == Store || access.kind == Swap ||
        (access.kind == CompareAndSwap && word == access.expected))
      word = access.operand;
    if (word == access.old_value) return true;
    for (models::Core* core : memory_.cores) core->line_lost(models::line_of(access.address));
    return true;
  }

 private:
  FlatMemory& memory_;
  models::Core& core_;
};

/// Walks the tree of choices depth first, one leaf for each run.
class Choices {
 public:
  std::size_t choose(std::size_t options) {
    if (depth_ == path_.size()) path_.emplace_back(0, options);
    return path_[depth_++].first;
  }

  bool next_run() {
    depth_ = 0;
    while (!path_.empty() && ++path_.back().first == path_.back().second) path_.pop_back();
    return !path_.empty();
  }

 private:
  std::vector<std::pair<std::size_t, std::size_t>> path_;
  std::size_t depth_ = 0;
};

struct Findings {
  std::string flaw;
  // Over all orders.
  std::uint64_t orders = 0, refusals = 0, moves_back = 0;
};

class SmallChip final : sync_unit::Observer {
 public:
  explicit SmallChip(const platform::Config& config)
      : unit_port_({TileId{3}, noc::Endpoint::SyncUnit}, channels_),
        unit_(unit_port_, wheel_, config.unit, config.mesh) {
    unit_.observe(this);
    for (std::uint16_t tile = 0; tile < 4; ++tile) {
      models::Core& core = cores_.emplace_back(
          ports_.emplace_back(noc::Node{TileId{tile}, noc::Endpoint::Core}, channels_), wheel_);
      FlatCache& cache = caches_.emplace_back(memory_, core);
      core.connect({&cache, 1}, {&cache, 1});
      memory_.cores.push_back(&core);
    }
  }

  /// Returns what went wrong, if anything did.
  std::string run(const platform::Config& config, const traces::Trace& trace, Choices& choices,
                  Findings& found) {
    const guest::Guest guest(config.guest,
                             {config.clock, memory_.cores, config.memory.l1d.lines(), config.unit,
                              config.tiles_with_units},
                             platform::make_replays(config, {&trace, 1}), nullptr, [] {});
    for (int step = 0; step < 500; ++step) {
      wheel_.run(wheel_.now() + settling_cycles);
      std::erase_if(channels_, [](const auto& channel) { return channel.second.empty(); });
      if (const std::size_t options = channels_.size() + memory_.held.size(); options > 0) {
        proceed(static_cast<long>(choices.choose(options)));
      } else {
        found.refusals += unit_.stats().refused_locks + unit_.stats().refused_waits +
                          unit_.stats().refused_allocations;
        found.moves_back += guest.placement_stats().moves_to_software;
        if (!guest.finished()) return "a wake-up was lost:" + guest.describe_waiting_threads();
        return entries_held_ == 0 ? "" : "an entry leaked";
      }
    }
    return "the run does not end";
  }

 private:
  static constexpr Cycles settling_cycles = 1000;

  void proceed(long option) {
    if (option < std::ssize(channels_))
      return deliver(std::next(channels_.begin(), option)->second);
    const auto core = memory_.held.begin() + (option - std::ssize(channels_));
    (*core)->miss_served();
    memory_.held.erase(core);
  }

  void deliver(std::deque<noc::Packet>& channel) {
    noc::Packet packet = channel.front();
    channel.pop_front();
    packet.created = wheel_.now();
    if (packet.destination.endpoint == noc::Endpoint::SyncUnit) return unit_.receive(packet);
    cores_[index(packet.destination.tile)].receive(packet);
  }

  void served(const sync_unit::ServedRequest& request) override {
    entries_held_ = request.control_entries + request.queue_entries;
  }

  Wheel wheel_;
  Channels channels_;
  FlatMemory memory_;
  HoldingPort unit_port_;
  sync_unit::SyncUnit unit_;
  std::deque<HoldingPort> ports_;
  std::deque<models::Core> cores_;
  std::deque<FlatCache> caches_;
  std::uint64_t entries_held_ = 0;
};

/// Stops at the first flaw.
Findings explore(const std::string& events, const Settings& settings = {}) {
  Settings all = {"mesh.width=4", "mesh.height=1", "sync_unit.tiles=[3]", "driver.spin_cycles=0"};
  for (const char* cost : {"library_call", "system_call", "switch", "interrupt", "wakeup"})
    all.push_back(fmt::format("os.costs.{}_cycles=0", cost));
  const platform::Config config = platform::load_config({}, all + settings);
  const traces::Trace trace = trace_of(events);
  Findings found;
  Choices choices;
  do {
    ++found.orders;
    found.flaw = std::make_unique<SmallChip>(config)->run(config, trace, choices, found);
  } while (found.flaw.empty() && choices.next_run());
  fmt::print("{} orders\n", found.orders);
  return found;
}

constexpr const char* one_lock_each = "thread 0-2\nlock m\nunlock m\ndestroy m";
constexpr const char* two_waiters =
    "thread 0-1\nlock m\ncond_wait c m until go >= 1\nunlock m\ndestroy m\nthread 2\nlock m\nadd "
    "go 1\ncond_broadcast c\nunlock m\ndestroy c";

TEST(EveryInterleaving, OfAMutex) { EXPECT_EQ(explore(one_lock_each).flaw, ""); }

TEST(EveryInterleaving, OfAMutexWithOneQueueEntry) {
  const Findings found = explore(one_lock_each, {"sync_unit.queue_entries=1"});
  EXPECT_EQ(found.flaw, "");
  EXPECT_GT(found.refusals, 0U);
}

// The barrier reserves the only entry.
TEST(EveryInterleaving, OfAMutexWhoseUnitHasNoEntryLeft) {
  const Findings found = explore(
      "thread 0\nbarrier_init b 2\nlock m\ncreate 1-2\nunlock m\n"
      "thread 1-2\nlock m\nunlock m\ndestroy m\ndestroy b",
      {"sync_unit.queue_entries=1", "os.costs.create_cycles=0"});
  EXPECT_EQ(found.flaw, "");
  EXPECT_GT(found.refusals, found.orders) << "some orders refuse both waiters";
}

TEST(EveryInterleaving, OfANeoconditionWhoseUnitHasNoEntryLeft) {
  const Findings found = explore(
      "thread 0\nbarrier_init b 2\ncreate 1\nlock m\ncond_wait c m until go >= 1\nunlock m\n"
      "destroy b\ndestroy c\nthread 1\nread 0 8\nlock m\nadd go 1\ncond_signal c\nunlock "
      "m\ndestroy c",
      {"sync_unit.queue_entries=1", "os.costs.create_cycles=0", R"(sync.neoconditions=["c"])"});
  EXPECT_EQ(found.flaw, "");
  EXPECT_GT(found.refusals, found.orders) << "some orders go on to sleep in software";
}

TEST(EveryInterleaving, OfABarrier) {
  EXPECT_EQ(explore("thread 0-2\nbarrier_init b 3\nrepeat 2\nbarrier_wait b\nend\ndestroy b").flaw,
            "");
}

// Each thread starts the next while it owns the mutex, which keeps the orders few enough to try.
TEST(EveryInterleaving, OfAConditionWithOneQueueEntry) {
  const Findings found = explore(
      "thread 0\nlock m\ncreate 1\nthread 1\nlock m\ncreate 2\n"
      "thread 0-1\ncond_wait c m until go >= 1\nunlock m\ndestroy m\n"
      "thread 2\nlock m\nadd go 1\ncond_broadcast c\nunlock m\ndestroy c",
      {"sync_unit.queue_entries=1", "os.costs.create_cycles=0"});
  EXPECT_EQ(found.flaw, "");
  EXPECT_GT(found.refusals, 0U);
}

TEST(EveryInterleaving, OfAConditionWithoutAControlEntry) {
  const Findings found = explore(two_waiters, {"sync_unit.control_entries=1"});
  EXPECT_EQ(found.flaw, "");
  EXPECT_GT(found.refusals, 0U);
}

TEST(EveryInterleaving, OfAConditionThatHandsItsMutexOver) {
  EXPECT_EQ(explore(two_waiters).flaw, "");
}

TEST(EveryInterleaving, OfAMutexThatMovesToTheUnitAndBack) {
  const Findings found = explore(
      "thread 0-2\nread 0 8\nlock m\nread 0 8\nunlock m\nthread 0\nread 0 8\nlock m\nunlock "
      "m\nthread 0-2\ndestroy m",
      {"sync.placement=on_contention", "sync.contended_locks=1"});
  EXPECT_EQ(found.flaw, "");
  EXPECT_GT(found.moves_back, 0U);
}

TEST(EveryInterleaving, FindsADeadlockThatTheFirstOrderMisses) {
  const Findings found = explore(
      "thread 0\nlock a\nlock b\nunlock b\nunlock a\ndestroy a\ndestroy b\nthread 1\nread 0 "
      "8\nlock b\nlock a\nunlock a\nunlock b");
  EXPECT_THAT(found.flaw, testing::HasSubstr("waits for mutex"));
  EXPECT_GT(found.orders, 1U);
}

}  // namespace
}  // namespace subutai::test
