#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <optional>

#include "models/memory/cache_array.hpp"
#include "models/memory/hit_table.hpp"
#include "models/memory/l1_protocol.hpp"
#include "models/memory/line_store.hpp"
#include "models/stats.hpp"
#include "sim/wheel.hpp"

namespace subutai::models {

/// A private write-back cache that runs L1Protocol. The port's endpoint makes it a data or an
/// instruction cache. Beside the core's miss, it can have a store buffer's and prefetches in
/// flight.
///
/// With a private L2, the protocol runs on that cache's lines. The L1 is then a subset of them, and
/// decides only how long a hit takes.
///
/// The listener hears line_lost() for every line that leaves: for an eviction inside start(), and
/// for a line that another cache was already waiting for straight after miss_served(). It hears the
/// same after a far atomic, which leaves no copy to spin on.
class L1Cache final : public CachePort {
 public:
  using State = L1Protocol::State;

  L1Cache(noc::Port& port, Wheel& wheel, const MemoryParams& params, std::uint32_t tile_count);

  /// Needed before the first access.
  void set_listener(CacheListener& listener) { listener_ = &listener; }

  bool start(MemoryAccess& access) override;
  L1Cache* direct() override { return this; }
  void receive(const noc::Packet& packet);
  void expect(const noc::Packet& packet) const { array_.prefetch_set_of(Message::line_in(packet)); }

  // For a core that executes instructions. Its data is on the host, so it needs only permission.
  HitTable& hit_table();
  /// Enters a line in the hit table, unless the access would miss. `host` is the line's first byte.
  bool enter(Address virtual_line, Address line, std::byte* host, bool is_store, bool writable);
  bool has_far_atomics() const { return atomic_placement_ != AtomicPlacement::AllNear; }
  void count_hits(std::uint64_t hits) { stats_.hits += hits; }
  /// In HitTable::uses(), the latest use of any line that another cache has since demanded.
  std::uint64_t latest_contended_use() const { return latest_contended_use_; }

  /// Makes a demand for a line that is here wait until cycle `until`, release() or the core's
  /// next start().
  void hold(Address line, Cycles until);
  void release();
  /// A reservation lasts while the line stays here and may be written.
  void reserve(Address line) { reserved_line_ = line; }
  bool is_reserved(Address line) const { return reserved_line_ == line; }

  /// For the CacheWarmer: takes a line of zeros in a stable state, if it has an empty way and does
  /// not know the line.
  bool preload(Address address, State state);
  noc::Node node() const { return port_.node(); }

  const L1Stats& stats() const { return stats_; }
  /// Invalid for a line in the write-back buffer, which the core cannot use.
  State state_of(Address address) const;
  const auto& transitions_taken() const { return table_.taken(); }

 private:
  static constexpr Address no_line = 1;

  friend TransitionTable<L1Protocol>;

  struct alignas(32) Line : HitTable::Link {
    Address address = 0;
    State state = State::Invalid;
    bool outside_l1 = false;  ///< It is in the private L2 alone.
    bool prefetched = false;  ///< And not used since.
    LineStore::Room data{};

    bool present() const { return state != State::Invalid; }
    bool is_awaited() const { return state >= State::AwaitRead; }
    bool is_writable() const { return state == State::Exclusive || state == State::Modified; }
  };

  /// A way of the L1 inside a private L2. It empties by itself when its line goes.
  struct InnerWay {
    Address address = 0;
    Line* line = nullptr;

    bool present() const {
      return line != nullptr && line->address == address && line->present() && !line->outside_l1;
    }
  };

  struct Miss {
    Address line = no_line;
    MemoryAccess* access = nullptr;  ///< Null for a prefetch.
    int acks_missing = 0;  ///< Negative if some came before the reply that gives their number.
    std::optional<Message> deferred{};  ///< A demand for the line.
  };

  /// Returns whether the access has taken effect.
  bool look_up(MemoryAccess& access);
  bool block(MemoryAccess& access);
  void retry_blocked();
  Line* victim_in(std::span<Line> set) const;
  Miss& miss_on(Address line);
  void begin_miss(Address line, MemoryAccess* access);
  CacheListener& listener_of(const MemoryAccess& access) const {
    return access.listener != nullptr ? *access.listener : *listener_;
  }
  void replace(Line& way, Address address, L1Protocol::Event event);
  Line& free_buffer_entry();

  void handle(const Message& message);
  void revoke(Line& line);
  L1Protocol::Event classify(const Message& message);
  void apply(Line& line, L1Protocol::Event event, const Message& cause);
  template <L1Protocol::Action Action>
  void act(Line& line, const Message& cause);
  void perform(Line& line, Cycles mesh_cycles);
  void finish_miss(const Message& last_reply);
  void request(MessageType type, const Line& line);
  noc::Node home_of(Address line) const;

  // What the default chip lacks, in l1_options.cpp.
  void bring_into_l1(Line& line);
  void prefetch_after(Address line);
  bool goes_far(const MemoryAccess& access, const Line* line) const;
  void begin_far_atomic(MemoryAccess& access);
  void end_far_atomic(const Message& reply);

  noc::Port& port_;
  Wheel& wheel_;
  Divisor tile_count_;
  Cycles private_l2_cycles_;  ///< 0 without one.
  Cycles reply_cycles_;
  std::uint32_t prefetch_lines_;
  AtomicPlacement atomic_placement_;
  CacheListener* listener_ = nullptr;
  CacheArray<Line> array_;
  LineStore store_;
  std::vector<Line> write_back_buffer_;
  TransitionTable<L1Protocol> table_;

  MemoryAccess* performing_ = nullptr;  ///< The access of the transition in progress.
  boost::container::small_vector<Miss, 1> misses_;
  /// Accesses that wait for a line to arrive or to leave, or for a way.
  boost::container::small_vector<MemoryAccess*, 2> blocked_;
  L1Stats stats_;

  std::unique_ptr<HitTable> hit_table_;  ///< Made at first use, since traces need none.
  std::uint64_t latest_contended_use_ = 0;
  Address reserved_line_ = no_line;
  Address held_line_ = no_line;
  Cycles held_until_ = 0;
  std::optional<Message> held_demand_;
  std::optional<CacheArray<InnerWay>> inner_;
  Event hold_ends_ = Event::calling<&L1Cache::release>(this);
};

}  // namespace subutai::models
