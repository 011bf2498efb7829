#pragma once

#include <algorithm>
#include <boost/circular_buffer.hpp>
#include <vector>

#include "noc/mesh_params.hpp"

namespace subutai::noc {

/// Flits that leave in consecutive cycles.
struct Burst {
  Cycles start = 0;
  std::uint32_t flits = 0;
};

/// The sending end of a link: works out when flits leave, a burst at a time and ahead of time.
///
/// It keeps three invariants. At most one flit leaves in a cycle. No flit leaves without a credit,
/// so the buffer at the far end never overflows. A flit's cycle never changes once it is worked
/// out.
///
/// Credits are announced ahead of time too. Most come too early to hold any flit back and are
/// merely counted; the others are remembered as stalls.
///
/// If a buffer covers the credit round trip, a body flit is always there when its turn comes: the
/// flits ahead of it outlast any gap that credits opened upstream. Only with shallower buffers do
/// gaps travel downstream, and then flits go one by one, each with its time of arrival.
class Link {
 public:
  explicit Link(const MeshParams& params)
      : credits_(params.buffer_flits), shallow_(params.buffer_flits < params.credit_round_trip()) {}

  bool shallow() const { return shallow_; }
  bool has_credit() const { return credits_ > 0; }

  /// The cycle after the last flit sent.
  Cycles idle_from() const { return idle_from_; }

  /// The first cycle in which another flit may leave. Needs has_credit().
  Cycles next_slot() const {
    if (first_stalled_ != sent_) return idle_from_;
    return std::max(idle_from_, stalls_.front().until);
  }

  /// Adds credits that come too early to hold any flit back.
  void add_spare_credits(std::uint32_t credits) { credits_ += credits; }

  /// Adds credits that become usable one per cycle.
  void add_credits(Burst freed, Cycles now) {
    // The credits in hand are spent first, at one per cycle at best.
    if (freed.start > std::max(now, idle_from_) + credits_) add_stall(freed.start);
    credits_ += freed.flits;
  }

  /// Whether nothing holds back any of the next `flits` flits, so that send_whole() will do.
  bool is_clear_for(std::uint32_t flits) const {
    return !shallow_ && flits <= credits_ && sent_ + flits <= first_stalled_;
  }
  Burst send_whole(std::uint32_t flits, Cycles earliest) {
    return spend({std::max(earliest, idle_from_), flits});
  }

  /// Sends the longest burst it can of a packet's last `flits_left` flits, none before `earliest`.
  /// On a shallow link, moves that flit's entry in `arrivals` on by `latency`. Needs has_credit().
  Burst send(std::uint32_t flits_left, Cycles earliest, std::vector<Cycles>& arrivals,
             Cycles latency) {
    if (!shallow_) [[likely]] {
      return send_burst(flits_left, earliest);
    }
    Cycles& arrival = arrivals[arrivals.size() - flits_left];
    const Burst burst = send_burst(1, std::max(earliest, arrival));
    arrival = burst.start + latency;
    return burst;
  }

 private:
  /// The link's flit number `flit` has no credit before cycle `until`.
  struct Stall {
    std::uint64_t flit;
    Cycles until;
  };

  Burst send_burst(std::uint32_t flits, Cycles earliest) {
    Burst burst{std::max(earliest, idle_from_), std::min(flits, credits_)};
    if (first_stalled_ < sent_ + burst.flits) burst = stalled(burst);
    return spend(burst);
  }

  Burst spend(Burst burst) {
    sent_ += burst.flits;
    credits_ -= burst.flits;
    idle_from_ = burst.start + burst.flits;
    return burst;
  }

  Burst stalled(Burst burst);
  void add_stall(Cycles until);

  Cycles idle_from_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t first_stalled_ = never;  ///< The flit of the first stall.
  std::uint32_t credits_;
  bool shallow_;
  boost::circular_buffer<Stall> stalls_;
};

}  // namespace subutai::noc
