#pragma once

#include "models/memory/cache_array.hpp"
#include "models/memory/directory_protocol.hpp"
#include "models/memory/holders.hpp"
#include "models/memory/line_store.hpp"
#include "models/memory/request_queues.hpp"
#include "models/stats.hpp"
#include "sim/wheel.hpp"

namespace subutai::models {

/// One bank of the shared, inclusive L2, with the directory of its lines. Runs DirectoryProtocol.
///
/// The bank schedules no event. It serves messages in order, so it can act on each as it arrives
/// and delay the replies until the pipeline would have produced them.
class L2Bank {
 public:
  L2Bank(noc::Port& port, Wheel& wheel, const MemoryParams& params, std::uint32_t tile_count);

  void receive(const noc::Packet& packet);
  void expect(const noc::Packet& packet) const { array_.prefetch_set_of(Message::line_in(packet)); }

  // For the CacheWarmer.
  /// Takes a line, if it has an empty way and does not know the line.
  bool preload(Address address, bool dirty);
  /// Only in the cycle of preload(). An owner must be the only holder.
  void add_preloaded_holder(Address address, noc::Node cache, bool owns);

  const L2Stats& stats() const { return stats_; }
  const auto& transitions_taken() const { return table_.taken(); }

 private:
  using State = DirectoryProtocol::State;

  using Queue = RequestQueues::Queue;
  friend TransitionTable<DirectoryProtocol>;

  /// It is small because the lines of all banks together are far more than the host's caches hold.
  struct alignas(32) Line {
    Address address = 0;
    std::uint64_t last_use = 0;
    Holders holders;
    Queue waiting{};  ///< Requests that wait for this way's transition to end.
    LineStore::Room data{};
    State state = State::Absent;
    bool dirty = false;
    bool just_fetched = false;  ///< If so, its next use is the miss that fetched it, not a hit.
    bool unconfirmed = false;

    bool present() const { return state != State::Absent; }
    bool in_transition() const { return state >= State::Fetching || unconfirmed; }
  };

  void serve(const Message& request);
  void start(Line& line, const Message& request);
  void allocate(std::span<Line> set, const Message& request);
  void complete(const Message& reply, noc::Node sender);
  void enqueue(Line& line, const Message& request);
  DirectoryProtocol::Event classify_request(const Line& line, const Message& request) const;

  void apply(Line& line, DirectoryProtocol::Event event, const Message& cause);
  template <DirectoryProtocol::Action Action>
  void act(Line& line, const Message& cause);
  void add_holder(Line& line, const Message& request);
  void count_use(Line& line);
  void operate(Line& line, const Message& request);
  void drop(Line& line);
  void demand_for_bank(MessageType demand, const Line& line, const Message& cause);
  void send_to_holders(const Line& line, const Message& message);
  void send_to_memory(const Message& message);
  void send(noc::Node destination, const Message& message);

  noc::Port& port_;
  Wheel& wheel_;
  Cycles hit_cycles_;
  Cycles occupancy_cycles_;
  Cycles atomic_cycles_;
  Confirmation confirmation_;
  bool forwards_;
  CacheArray<Line> array_;
  TransitionTable<DirectoryProtocol> table_;

  Cycles free_at_ = 0;      ///< When the pipeline can start on another message.
  Cycles reply_delay_ = 0;  ///< From now until the current transition's messages leave.
  L2Stats stats_;
  LineStore store_;
  HolderTable holders_;
  RequestQueues queues_;
  std::vector<TileId> controller_tiles_;
};

}  // namespace subutai::models
