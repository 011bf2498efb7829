#pragma once

#include <memory>
#include <optional>

#include "models/memory/cache_array.hpp"
#include "models/memory/hit_table.hpp"
#include "models/memory/l1_protocol.hpp"
#include "models/memory/line_store.hpp"
#include "models/stats.hpp"
#include "sim/wheel.hpp"

namespace subutai::models {

/// A private, blocking, write-back cache that runs L1Protocol. The port's endpoint makes it a data
/// or an instruction cache.
///
/// The listener hears line_lost() for every line that leaves: for an eviction inside start(), and
/// for a line that another cache was already waiting for straight after miss_served().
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
  void count_hits(std::uint64_t hits) { stats_.hits += hits; }
  /// In HitTable::uses(), the latest use of any line that another cache has since demanded.
  std::uint64_t latest_contended_use() const { return latest_contended_use_; }

  /// Makes a demand for a line that is here wait until cycle `until`, release() or the next
  /// start().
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
    LineStore::Room data{};

    bool present() const { return state != State::Invalid; }
  };

  void look_up();
  void replace(Line& way, Address address, L1Protocol::Event event);
  Line& free_buffer_entry();

  void handle(const Message& message);
  void revoke(Line& line);
  L1Protocol::Event classify(const Message& message);
  void apply(Line& line, L1Protocol::Event event, const Message& cause);
  template <L1Protocol::Action Action>
  void act(Line& line, const Message& cause);
  void perform(Line& line, Cycles mesh_cycles);
  void finish_miss();
  void request(MessageType type, const Line& line);
  noc::Node home_of(const Line& line) const;

  noc::Port& port_;
  Wheel& wheel_;
  Divisor tile_count_;
  Cycles hit_cycles_;
  CacheListener* listener_ = nullptr;
  CacheArray<Line> array_;
  LineStore store_;
  std::vector<Line> write_back_buffer_;
  TransitionTable<L1Protocol> table_;

  MemoryAccess* access_ = nullptr;  ///< The core's access, until it takes effect.
  int acks_missing_ = 0;  ///< Negative if some came before the reply that gives their number.
  L1Stats stats_;

  std::unique_ptr<HitTable> hit_table_;  ///< Made at first use, since traces need none.
  std::uint64_t latest_contended_use_ = 0;
  Address reserved_line_ = no_line;
  Address held_line_ = no_line;
  Cycles held_until_ = 0;
  std::optional<Message> held_demand_;
  std::optional<Message> deferred_;  ///< A demand for the line that the current miss waits for.
  Event hold_ends_ = Event::calling<&L1Cache::release>(this);
};

}  // namespace subutai::models
